"""The encodings of an event in a Kafka record: JSON, Avro and Protobuf."""
