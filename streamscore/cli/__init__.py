"""Arguments and terminal output, no logic."""
