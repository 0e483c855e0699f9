{{- $serve := list "serve" "-m" "/models" }}
{{- if .Values.serve.shadow }}{{ $serve = append $serve "--shadow" }}{{ end }}
{{- $workers := dict "serve" (dict "args" $serve "models" "read" "resources" .Values.serve.resources) }}
{{- if .Values.incidents.enabled }}
{{- $_ := set $workers "incidents" (dict "args" (list "incidents") "resources" .Values.incidents.resources) }}
{{- end }}
{{- range $component, $pod := $workers }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "streamscore.name" $ }}-{{ $component }}
  labels: {{- include "streamscore.labels" $ | nindent 4 }}
spec:
  {{- if and (eq $component "serve") (not $.Values.keda.enabled) }}
  replicas: {{ $.Values.serve.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- include "streamscore.labels" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $component }}
  template:
    metadata:
      labels: {{- include "streamscore.labels" $ | nindent 8 }}
        app.kubernetes.io/component: {{ $component }}
      annotations:
        checksum/config: {{ toYaml $.Values.config | sha256sum | quote }}
    spec: {{- include "streamscore.pod" (merge (dict "root" $ "probes" true) $pod) | nindent 6 }}
{{- end }}
