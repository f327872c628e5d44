# promtool test rules deploy/monitoring/alerts.test.yaml
rule_files: [alerts.yaml]
tests:
  - name: a healthy replica that works off a backlog raises nothing
    interval: 1m
    input_series:
      - {series: 'fner_model_info{job="fner"}', values: 1x30}
      - {series: 'fner_ready{job="fner"}', values: 1x30}
      - {series: 'fner_lag_messages{job="fner"}', values: 900000-1000x30}
      - {series: 'fner_messages_total{job="fner"}', values: 0+1000x30}
      - {series: 'fner_rejects_total{job="fner",reason="superseded"}', values: 0+500x30}
      - {series: 'fner_rejects_total{job="fner",reason="internal_error"}', values: 0x30}
      - {series: 'fner_rebalances_total{job="fner"}', values: 1x30}
      - {series: 'fner_table_rebuilds_total{job="fner"}', values: 0x30}
    promql_expr_test:
      - {expr: count(ALERTS), eval_time: 30m, exp_samples: []}
  - name: a replica with every trouble raises every alert
    interval: 1m
    input_series:
      - {series: 'fner_ready{job="fner"}', values: 0x30}
      - {series: 'fner_lag_messages{job="fner"}', values: 20000+1000x30}
      - {series: 'fner_messages_total{job="fner"}', values: 0+1000x30}
      - {series: 'fner_rejects_total{job="fner",reason="internal_error"}', values: 0+100x30}
      - {series: 'fner_rebalances_total{job="fner"}', values: 0+2x30}
      - {series: 'fner_table_rebuilds_total{job="fner"}', values: 0 1x29}
    promql_expr_test:
      - {expr: 'count(ALERTS{alertstate="firing"})', eval_time: 30m, exp_samples: [{labels: "{}", value: 7}]}
