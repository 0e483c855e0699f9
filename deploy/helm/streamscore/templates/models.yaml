{{- if not .Values.models.existingClaim }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "streamscore.name" . }}-models
  labels: {{- include "streamscore.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [{{ .Values.models.accessMode }}]
  {{- with .Values.models.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ .Values.models.size }}}
{{- end }}
