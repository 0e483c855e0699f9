# Alerts about streamscore itself. docs/runbook.md has a section for each.
groups:
  - name: streamscore
    rules:
      - alert: StreamscoreDown
        expr: (sum(streamscore_joined and on (instance) streamscore_tombstones_total) or vector(0)) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No worker is scoring events.

      - alert: StreamscoreIncidentsDown
        # Only where a worker has been seen, since `incidents` is optional.
        expr: >-
          (sum(streamscore_joined and on (instance) streamscore_incidents_open)
          or 0 * count(last_over_time(streamscore_incidents_open[1d]))) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No worker is grouping alerts, so no incident pages anyone.

      - alert: StreamscoreBrokerUnreachable
        expr: streamscore_broker_reachable == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} can't reach Kafka."

      - alert: StreamscoreRegistryUnreachable
        expr: streamscore_registry_reachable == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is waiting for the schema registry."

      - alert: StreamscoreFallingBehind
        expr: >-
          histogram_quantile(0.9,
          sum by (job, le) (rate(streamscore_end_to_end_latency_seconds_bucket[5m]))) > 30
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Events are scored more than 30 s after they were written.

      - alert: StreamscoreOffsetsLost
        # Not increase(): offsets are mostly lost before a new worker's first scrape.
        expr: >-
          streamscore_offsets_lost_total
          - (streamscore_offsets_lost_total offset 1h or 0 * streamscore_offsets_lost_total) > 0
        labels: {severity: critical}
        annotations:
          summary: Retention deleted records before {{ $labels.instance }} read them.

      - alert: StreamscoreDeadLetters
        expr: >-
          sum by (job) (rate(streamscore_dead_letters_total[5m]))
          / (sum by (job) (rate(streamscore_dead_letters_total[5m]))
          + sum by (job) (rate(streamscore_events_total[5m]))) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the events can't be read."

      - alert: StreamscoreFieldVanished
        expr: max by (job, feature) (streamscore_feature_vanished) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Events have stopped carrying {{ $labels.feature }}.

      - alert: StreamscoreAlertRateHigh
        # The added 10 keeps a quiet key's few alerts from counting as a flood.
        expr: >-
          sum by (job, model) (increase(streamscore_alerts_total[1h]))
          / (sum by (job, model) (increase(streamscore_expected_alerts_total[1h])) + 10) > 5
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.model }} has alerted far above its calibrated rate for hours."

      - alert: StreamscoreDrift
        expr: max by (job) (streamscore_drift_shifted_models) > 0
        for: 6h
        labels: {severity: info}
        annotations:
          summary: Some keys no longer look like their history.

      - alert: StreamscoreKeysSilent
        expr: max by (job) (streamscore_drift_silent_models) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Some keys have stopped sending events.

      - alert: StreamscoreModelRefused
        expr: max by (job) (streamscore_bundle_stale) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The promoted version was refused, and an older one is still scoring.

      - alert: StreamscoreAlertmanagerUnreachable
        expr: streamscore_alertmanager_reachable == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: Incidents are not reaching Alertmanager.
