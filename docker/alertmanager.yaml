# Alerts show on Alertmanager's own page. Add a receiver to be paged.
route:
  receiver: nobody
  group_by: [alertname, key]
receivers:
  - name: nobody
