"""Streaming anomaly scoring with replicator neural networks."""
