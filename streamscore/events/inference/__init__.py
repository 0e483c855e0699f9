"""A proposal for the `events` config, made from a sample."""
