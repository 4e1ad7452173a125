# For `promtool test rules`: each alert fires for a run in trouble, and none for a sound one.
rule_files: [../../../deploy/prometheus/alerts.yml]
evaluation_interval: 10s

tests:
  - name: a run in every kind of trouble, which dies after two minutes
    interval: 10s
    input_series:
      - {series: 'up{job="motewatch"}', values: 1x12 0x6}
      - {series: 'motewatch_complete{job="motewatch"}', values: 0x12 stale}
      - {series: 'motewatch_duration_seconds{job="motewatch"}', values: 1800x12 stale}
      - {series: 'motewatch_pace_ratio{job="motewatch"}', values: 5x12 stale}
      - {series: 'motewatch_virtual_time_seconds{job="motewatch"}', values: 0+40x12 stale}
      - {series: 'motewatch_worker_lag_seconds{job="motewatch",worker="1"}', values: 0+2x12 stale}
      - {series: motewatch_readings_generated_total, values: 0+100x12 stale}
      - {series: motewatch_readings_delivered_total, values: 0+50x12 stale}
      - {series: 'motewatch_attackers_active{attack="sybil"}', values: 2x12 stale}
      - {series: 'motewatch_attackers_detected{attack="sybil"}', values: 1x12 stale}
      - {series: motewatch_honest_motes_accused, values: 9x12 stale}
      - {series: motewatch_motes, values: 300x12 stale}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 110s
        exp_samples:
          - {labels: '{alertname="MotewatchBehindPace"}', value: 1}
          - {labels: '{alertname="MotewatchDeliveryLow"}', value: 1}
          - {labels: '{alertname="MotewatchAttackUndetected"}', value: 1}
          - {labels: '{alertname="MotewatchHonestMotesAccused"}', value: 1}
      - expr: count(ALERTS{alertstate="firing", alertname="MotewatchRunCutShort"})
        eval_time: 170s
        exp_samples: [{labels: "{}", value: 1}]

  - name: a sound run, last scraped just before its end
    interval: 10s
    input_series:
      - {series: 'up{job="motewatch"}', values: 1x12 0x6}
      - {series: 'motewatch_complete{job="motewatch"}', values: 0x12 stale}
      - {series: 'motewatch_duration_seconds{job="motewatch"}', values: 610x12 stale}
      - {series: 'motewatch_pace_ratio{job="motewatch"}', values: 5x12 stale}
      - {series: 'motewatch_virtual_time_seconds{job="motewatch"}', values: 0+50x12 stale}
      - {series: 'motewatch_worker_lag_seconds{job="motewatch",worker="1"}', values: 0x12 stale}
      - {series: motewatch_readings_generated_total, values: 0+100x12 stale}
      - {series: motewatch_readings_delivered_total, values: 0+95x12 stale}
      - {series: 'motewatch_attackers_active{attack="sybil"}', values: 2x12 stale}
      - {series: 'motewatch_attackers_detected{attack="sybil"}', values: 0x3 2x8 stale}
      - {series: motewatch_honest_motes_accused, values: 1x12 stale}
      - {series: motewatch_motes, values: 300x12 stale}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[3m])
        eval_time: 170s
        exp_samples: []
