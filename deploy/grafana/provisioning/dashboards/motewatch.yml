apiVersion: 1
providers:
  - name: Motewatch
    type: file
    options:
      path: /etc/grafana/dashboards
