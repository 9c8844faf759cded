groups:
  - name: docket
    rules:
      - alert: DocketDown
        expr: up{job="docket"} == 0
        for: 2m
        labels: { severity: page }
        annotations:
          summary: Docket does not answer Prometheus.
      - alert: DocketCallsFailing
        expr: >
          sum(rate(docket_tool_calls_total{outcome=~"internal|unavailable"}[5m]))
          / sum(rate(docket_tool_calls_total[5m])) > 0.01
        for: 5m
        labels: { severity: page }
        annotations:
          summary: Over 1% of tool calls fail through a fault of the server.
      - alert: DocketSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(docket_tool_duration_seconds_bucket[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The slowest 1% of tool calls take over a second.
      - alert: DocketAuthFailures
        expr: rate(docket_auth_failures_total[5m]) > 5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over five requests a second have a bad credential.
      - alert: DocketRateLimiting
        expr: rate(docket_rate_limited_total[5m]) > 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Callers keep reaching a rate limit.
