"""What the loops count, and how Prometheus reads it."""
