apiVersion: 1
providers:
  - name: teamskill
    type: file
    options:
      path: /etc/grafana/dashboards
