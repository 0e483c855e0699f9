image:
  repository: streamscore # build docker/Dockerfile and push it to your registry
  tag: "" # the chart's appVersion
  pullSecrets: []

# The streamscore config. Add the `events` section that `streamscore init` proposes.
config:
  kafka:
    bootstrap_servers: kafka:9092
    group: streamscore
    topics: {events: events, alerts: alerts, dead_letters: dead-letters, incidents: incidents}
  metrics: {host: 0.0.0.0, port: 9464}

# An existing Secret. The config reads its entries as ${NAME} or ${file:/etc/secrets/NAME}.
secret: ""

# The folder of model versions, which every scorer and the retraining job mount.
models:
  existingClaim: ""
  accessMode: ReadWriteMany
  storageClass: ""
  size: 5Gi

serve:
  replicas: 1
  shadow: false
  resources:
    requests: {cpu: 500m, memory: 512Mi}
    limits: {memory: 1536Mi}

incidents:
  enabled: true
  resources:
    requests: {cpu: 50m, memory: 256Mi}
    limits: {memory: 1Gi}

retraining:
  enabled: true
  schedule: 17 3 * * *
  since: 7d
  resources:
    requests: {cpu: "1", memory: 1Gi}
    limits: {memory: 2Gi}

# Needs the Prometheus operator.
serviceMonitor:
  enabled: false
  labels: {}
  rules: "" # --set-file serviceMonitor.rules=deploy/prometheus/rules.yaml

# Needs KEDA. Scales `serve` on its consumer group's lag.
keda:
  enabled: false
  maxReplicas: 6
  lagThreshold: 500000
  authentication: "" # an existing TriggerAuthentication

nodeSelector: {}
tolerations: []
