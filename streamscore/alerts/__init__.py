"""Alerts and incidents, made from scores without any I/O."""
