"""Bytes, files, topics, frames and dicts to `Batch`, plus the rows refused and why."""
