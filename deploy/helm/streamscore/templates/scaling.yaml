{{- if .Values.keda.enabled }}
{{- $kafka := .Values.config.kafka }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ include "streamscore.name" . }}-serve
  labels: {{- include "streamscore.labels" . | nindent 4 }}
spec:
  scaleTargetRef:
    name: {{ include "streamscore.name" . }}-serve
  minReplicaCount: {{ .Values.serve.replicas }}
  maxReplicaCount: {{ .Values.keda.maxReplicas }}
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: {{ quote $kafka.bootstrap_servers }}
        consumerGroup: {{ quote $kafka.group }}
        topic: {{ quote $kafka.topics.events }}
        lagThreshold: {{ .Values.keda.lagThreshold | int64 | quote }}
        offsetResetPolicy: earliest
      {{- with .Values.keda.authentication }}
      authenticationRef:
        name: {{ quote . }}
      {{- end }}
{{- end }}
