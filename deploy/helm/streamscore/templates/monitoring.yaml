apiVersion: v1
kind: Service
metadata:
  name: {{ include "streamscore.name" . }}-metrics
  labels: {{- include "streamscore.labels" . | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true # an unready worker's metrics say why
  selector: {{- include "streamscore.labels" . | nindent 4 }}
  ports:
    - {name: metrics, port: {{ .Values.config.metrics.port }}, targetPort: metrics}
{{- with .Values.serviceMonitor }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "streamscore.name" $ | quote }}
  labels: {{ toJson .labels }}
spec:
  selector:
    matchLabels: {{- include "streamscore.labels" $ | nindent 6 }}
  endpoints:
    - {port: metrics, interval: 15s}
{{- if .rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "streamscore.name" $ | quote }}
  labels: {{ toJson .labels }}
spec: {{- .rules | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}
