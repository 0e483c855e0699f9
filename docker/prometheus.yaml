global:
  scrape_interval: 5s
rule_files: [rules*.yaml]
alerting:
  alertmanagers:
    - static_configs: [{targets: ["alertmanager:9093"]}]
scrape_configs:
  - job_name: streamscore
    static_configs: [{targets: ["serve:9464", "incidents:9464"]}]
