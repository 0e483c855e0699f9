apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "streamscore.name" . | quote }}
  labels: {{- include "streamscore.labels" . | nindent 4 }}
data:
  config.yaml: | {{- toYaml .Values.config | nindent 4 }}
