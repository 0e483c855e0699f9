"""One thin adapter for each Kafka client library, behind one narrow interface."""
