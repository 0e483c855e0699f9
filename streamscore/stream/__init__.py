"""The long-running loops, with their delivery, metrics and health."""
