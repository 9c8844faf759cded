# Put ADMIN_TOKEN, METRICS_TOKEN and GRAFANA_PASSWORD in deploy/.env. See docs/operators.md.
name: docket

services:
  docket:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    # The port is published on the host's loopback only. Put a TLS proxy in front of that.
    command: ["--insecure"]
    ports: ["127.0.0.1:8780:8780"]
    environment:
      ADMIN_TOKEN: ${ADMIN_TOKEN:?Set ADMIN_TOKEN}
      METRICS_TOKEN: ${METRICS_TOKEN:?Set METRICS_TOKEN}
      PUBLIC_URL: ${PUBLIC_URL:-}
      PROXY_SECRET: ${PROXY_SECRET:-}
      ALLOWED_HOSTS: docket
    volumes: ["docket:/data"]
    init: true
    # Each workspace in use holds three files open, and workerd crashes when it runs out.
    ulimits:
      nofile: 65536
    restart: unless-stopped
    cpus: 2
    mem_limit: 1g

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    secrets: [metrics_token]
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    restart: unless-stopped
    cpus: 0.5
    mem_limit: 512m

  grafana:
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?Set GRAFANA_PASSWORD}
    volumes:
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/docket.yml:ro
      - ./grafana/provider.yml:/etc/grafana/provisioning/dashboards/docket.yml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/docket.json:ro
      - grafana:/var/lib/grafana
    restart: unless-stopped
    cpus: 0.5
    mem_limit: 512m

secrets:
  metrics_token:
    environment: METRICS_TOKEN

volumes:
  docket:
  prometheus:
  grafana:
