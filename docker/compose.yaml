# Generated traffic, scored and monitored: docker compose -f docker/compose.yaml up --build
name: streamscore

x-streamscore: &streamscore
  build: {context: .., dockerfile: docker/Dockerfile}
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  restart: on-failure
  stop_grace_period: 30s
  volumes:
    - ./streamscore.yaml:/etc/streamscore/config.yaml:ro
    - models:/models
  depends_on:
    kafka: {condition: service_healthy}
    train: {condition: service_completed_successfully}

services:
  kafka:
    image: apache/kafka:4.2.1
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_LOG_RETENTION_HOURS: 6
    healthcheck:
      test: /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:9092 --list
      interval: 10s
      timeout: 20s
      retries: 12

  history:
    <<: *streamscore
    command: demo --history /models/history.jsonl
    depends_on: {}

  train:
    <<: *streamscore
    command: train /models/history.jsonl -c /etc/streamscore/config.yaml -o /models
    depends_on:
      history: {condition: service_completed_successfully}

  serve:
    <<: *streamscore

  incidents:
    <<: *streamscore
    command: incidents -c /etc/streamscore/config.yaml

  traffic:
    <<: *streamscore
    command: demo --send /etc/streamscore/config.yaml --rate 200

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../deploy/prometheus/rules.yaml:/etc/prometheus/rules.yaml:ro

  alertmanager:
    image: prom/alertmanager:v0.28.1
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      - ./alertmanager.yaml:/etc/alertmanager/alertmanager.yml:ro

  grafana:
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/streamscore.json
    volumes:
      - ./grafana-datasource.yaml:/etc/grafana/provisioning/datasources/prometheus.yaml:ro
      - ../deploy/grafana/dashboard.json:/etc/grafana/streamscore.json:ro

volumes:
  models:
