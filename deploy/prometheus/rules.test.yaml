# `promtool test rules`: each alert is quiet at 55 minutes, and fires later.
rule_files: [rules.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'streamscore_joined{instance="a"}', values: 1x60 0x600}
      - {series: 'streamscore_tombstones_total{instance="a"}', values: 0x660}
      - {series: 'streamscore_joined{instance="incidents"}', values: 1x660}
    alert_rule_test:
      - {alertname: StreamscoreDown, eval_time: 55m}
      - alertname: StreamscoreDown
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No worker is scoring events."}
      - {alertname: StreamscoreIncidentsDown, eval_time: 70m}

  - interval: 1m
    input_series:
      - {series: 'streamscore_joined{instance="a"}', values: 1x660}
      - {series: 'streamscore_joined{instance="incidents"}', values: 1x60 stale}
      - {series: 'streamscore_incidents_open{instance="incidents"}', values: 0x60 stale}
    alert_rule_test:
      - {alertname: StreamscoreIncidentsDown, eval_time: 55m}
      - alertname: StreamscoreIncidentsDown
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No worker is grouping alerts, so no incident pages anyone."}

  - interval: 1m
    input_series:
      - {series: 'streamscore_broker_reachable{instance="a"}', values: 1x30 0 1x29 0x60}
    alert_rule_test:
      - {alertname: StreamscoreBrokerUnreachable, eval_time: 55m}
      - alertname: StreamscoreBrokerUnreachable
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "a can't reach Kafka."}

  - interval: 1m
    input_series:
      - {series: 'streamscore_registry_reachable{instance="a"}', values: 1x60 0x60}
    alert_rule_test:
      - {alertname: StreamscoreRegistryUnreachable, eval_time: 55m}
      - alertname: StreamscoreRegistryUnreachable
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "a is waiting for the schema registry."}

  - interval: 1m
    input_series:
      - {series: 'streamscore_end_to_end_latency_seconds_bucket{le="1"}', values: 0+10x60 600x60}
      - {series: 'streamscore_end_to_end_latency_seconds_bucket{le="60"}', values: 0+10x120}
      - {series: 'streamscore_end_to_end_latency_seconds_bucket{le="+Inf"}', values: 0+10x120}
    alert_rule_test:
      - {alertname: StreamscoreFallingBehind, eval_time: 55m}
      - alertname: StreamscoreFallingBehind
        eval_time: 90m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Events are scored more than 30 s after they were written."}

  - interval: 1m
    input_series:
      - {series: 'streamscore_offsets_lost_total{instance="a"}', values: 0x120}
      - {series: 'streamscore_offsets_lost_total{instance="b"}', values: _x60 500x60}
    alert_rule_test:
      - {alertname: StreamscoreOffsetsLost, eval_time: 55m}
      - alertname: StreamscoreOffsetsLost
        eval_time: 65m
        exp_alerts:
          - exp_labels: {severity: critical, instance: b}
            exp_annotations: {summary: "Retention deleted records before b read them."}

  - interval: 1m
    input_series:
      - {series: 'streamscore_events_total', values: 0+900x120}
      - {series: 'streamscore_dead_letters_total', values: 0+1x60 160+100x60}
    alert_rule_test:
      - {alertname: StreamscoreDeadLetters, eval_time: 55m}
      - alertname: StreamscoreDeadLetters
        eval_time: 80m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "10% of the events can't be read."}

  - interval: 1m
    input_series:
      - {series: 'streamscore_feature_vanished{feature="bytes"}', values: 0x60 1x60}
    alert_rule_test:
      - {alertname: StreamscoreFieldVanished, eval_time: 55m}
      - alertname: StreamscoreFieldVanished
        eval_time: 80m
        exp_alerts:
          - exp_labels: {severity: warning, feature: bytes}
            exp_annotations: {summary: "Events have stopped carrying bytes."}

  - interval: 1m
    input_series:
      - {series: 'streamscore_alerts_total{model="web"}', values: 0+5x60 400+100x240}
      - {series: 'streamscore_expected_alerts_total{model="web"}', values: 0+5x300}
      - {series: 'streamscore_alerts_total{model="quiet"}', values: 0+0.2x300}
      - {series: 'streamscore_expected_alerts_total{model="quiet"}', values: 0+0.001x300}
    alert_rule_test:
      - {alertname: StreamscoreAlertRateHigh, eval_time: 55m}
      - alertname: StreamscoreAlertRateHigh
        eval_time: 4h
        exp_alerts:
          - exp_labels: {severity: warning, model: web}
            exp_annotations: {summary: "web has alerted far above its calibrated rate for hours."}

  - interval: 1m
    input_series:
      - {series: 'streamscore_drift_shifted_models', values: 1x480}
    alert_rule_test:
      - {alertname: StreamscoreDrift, eval_time: 55m}
      - alertname: StreamscoreDrift
        eval_time: 7h
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations: {summary: "Some keys no longer look like their history."}

  - interval: 1m
    input_series:
      - {series: 'streamscore_drift_silent_models', values: 0x60 2x60}
    alert_rule_test:
      - {alertname: StreamscoreKeysSilent, eval_time: 55m}
      - alertname: StreamscoreKeysSilent
        eval_time: 80m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Some keys have stopped sending events."}

  - interval: 1m
    input_series:
      - {series: 'streamscore_bundle_stale', values: 0x60 1x60}
    alert_rule_test:
      - {alertname: StreamscoreModelRefused, eval_time: 55m}
      - alertname: StreamscoreModelRefused
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "The promoted version was refused, and an older one is still scoring."}

  - interval: 1m
    input_series:
      - {series: 'streamscore_alertmanager_reachable', values: 1x60 0x60}
    alert_rule_test:
      - {alertname: StreamscoreAlertmanagerUnreachable, eval_time: 55m}
      - alertname: StreamscoreAlertmanagerUnreachable
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "Incidents are not reaching Alertmanager."}
