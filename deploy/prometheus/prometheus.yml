global:
  scrape_interval: 2s
  evaluation_interval: 2s

rule_files: [alerts.yml]

scrape_configs:
  # The coordinator speaks for its workers too.
  - job_name: motewatch
    static_configs:
      - targets: ["coordinator:9464"]
