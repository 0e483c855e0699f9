# The compose stack's config, for the demo's generated events.
events:
  key: service
  features: [duration_ms, bytes_in, bytes_out]
  categorical: [region]
  time: ts
kafka:
  bootstrap_servers: kafka:9092
  create_topics: true
incidents:
  alertmanager: {url: "http://alertmanager:9093"}
metrics:
  host: 0.0.0.0
