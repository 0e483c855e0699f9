apiVersion: v2
name: streamscore
description: Streaming anomaly scoring for Kafka
type: application
version: 0.1.0
appVersion: 0.1.0
