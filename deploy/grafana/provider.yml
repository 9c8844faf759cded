apiVersion: 1
providers:
  - name: Docket
    type: file
    options:
      path: /etc/grafana/dashboards
