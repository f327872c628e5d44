# Prometheus rules. docs/runbook.md has a section for each alert.
groups:
  - name: fner
    rules:
      - alert: FnerAbsent
        expr: absent(fner_model_info)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No enrichment replica is reporting
          runbook: docs/runbook.md#fnerabsent
      - alert: FnerNotReady
        expr: fner_ready == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is making no progress"
          runbook: docs/runbook.md#fnernotready
      - alert: FnerFallingBehind
        expr: sum by (job) (fner_lag_messages) > 10000 and deriv(sum by (job) (fner_lag_messages)[10m:1m]) >= 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanize }} messages are waiting, and the number is not falling"
          runbook: docs/runbook.md#fnerfallingbehind
      - alert: FnerManyRejects
        expr: >
          sum by (job) (rate(fner_rejects_total{reason!="superseded"}[10m]))
          > 0.05 * sum by (job) (rate(fner_messages_total[10m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of the input is rejected
          runbook: docs/runbook.md#fnermanyrejects
      - alert: FnerInternalErrors
        expr: sum by (job) (increase(fner_rejects_total{reason="internal_error"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: An article crashed enrichment
          runbook: docs/runbook.md#fnerinternalerrors
      - alert: FnerRebalancingOften
        expr: increase(fner_rebalances_total[15m]) > 15
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps rejoining its group"
          runbook: docs/runbook.md#fnerrebalancingoften
      - alert: FnerTableRebuilt
        expr: sum by (job) (increase(fner_table_rebuilds_total[1h])) > 0
        labels: {severity: info}
        annotations:
          summary: Redis lacked counts, and its table was rebuilt
          runbook: docs/runbook.md#fnertablerebuilt
