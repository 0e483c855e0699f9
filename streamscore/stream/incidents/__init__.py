"""The incident loop: alerts in, incidents out, to Kafka and to Alertmanager."""
