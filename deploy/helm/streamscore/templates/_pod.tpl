{{- define "streamscore.name" -}}
{{ .Release.Name | trunc 40 | trimSuffix "-" }}
{{- end }}

{{- define "streamscore.labels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* A pod that runs one command. `models` is how it mounts them: "read", "write" or not at all. */}}
{{- define "streamscore.pod" -}}
{{- $values := .root.Values -}}
{{- $name := include "streamscore.name" .root -}}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile: {type: RuntimeDefault}
imagePullSecrets: {{ toJson $values.image.pullSecrets }}
nodeSelector: {{ toJson $values.nodeSelector }}
tolerations: {{ toJson $values.tolerations }}
volumes:
  - {name: tmp, emptyDir: {}}
  - {name: config, configMap: {name: {{ quote $name }}}}
  {{- if .models }}
  - name: models
    persistentVolumeClaim:
      claimName: {{ $values.models.existingClaim | default (print $name "-models") | quote }}
  {{- end }}
  {{- with $values.secret }}
  - {name: secrets, secret: {secretName: {{ quote . }}}}
  {{- end }}
containers:
  - name: streamscore
    image: "{{ $values.image.repository }}:{{ $values.image.tag | default .root.Chart.AppVersion }}"
    args: {{ concat .args (list "-c" "/etc/streamscore/config.yaml") | toJson }}
    resources: {{ toJson .resources }}
    securityContext:
      readOnlyRootFilesystem: true
      allowPrivilegeEscalation: false
      capabilities: {drop: [ALL]}
    volumeMounts:
      - {name: tmp, mountPath: /tmp}
      - {name: config, mountPath: /etc/streamscore, readOnly: true}
      {{- if .models }}
      - {name: models, mountPath: /models, readOnly: {{ eq .models "read" }}}
      {{- end }}
      {{- with $values.secret }}
      - {name: secrets, mountPath: /etc/secrets, readOnly: true}
    envFrom:
      - secretRef: {name: {{ quote . }}}
      {{- end }}
    {{- if .probes }}
    ports:
      - {name: metrics, containerPort: {{ $values.config.metrics.port }}}
    startupProbe:
      httpGet: {path: /healthz, port: metrics}
      periodSeconds: 2
      failureThreshold: 60
    livenessProbe:
      httpGet: {path: /healthz, port: metrics}
      timeoutSeconds: 5
    readinessProbe:
      httpGet: {path: /readyz, port: metrics}
      timeoutSeconds: 5
    {{- end }}
{{- end }}
