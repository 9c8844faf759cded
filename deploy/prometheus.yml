global:
  scrape_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: docket
    authorization:
      credentials_file: /run/secrets/metrics_token
    static_configs:
      - targets: ["docket:8780"]
