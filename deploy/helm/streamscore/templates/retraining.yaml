{{- with .Values.retraining }}
{{- if .enabled }}
{{- $_ := required "Retraining needs config.events; `streamscore init` proposes it." $.Values.config.events }}
{{- $args := list "train" (print "kafka:" $.Values.config.kafka.topics.events) "--since" .since "--allow-refused" "-o" "/models" }}
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ include "streamscore.name" $ }}-retraining
  labels: {{- include "streamscore.labels" $ | nindent 4 }}
spec:
  schedule: {{ quote .schedule }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 1
      activeDeadlineSeconds: 21600
      template:
        spec:
          restartPolicy: Never
          {{- include "streamscore.pod" (dict "root" $ "args" $args "models" "write" "resources" .resources) | nindent 10 }}
{{- end }}
{{- end }}
