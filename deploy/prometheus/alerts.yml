# Times here are by the wall clock, not virtual.
groups:
  - name: motewatch
    rules:
      - alert: MotewatchBehindPace
        expr: max without (worker) (motewatch_worker_lag_seconds) > 5 and motewatch_complete == 0
        for: 30s
        labels: {severity: warning}
        annotations:
          summary: "The run is {{ $value | humanizeDuration }} behind its pace."

      # The last scrape of a run may come a little before its end: by 10 s at most, at its pace.
      - alert: MotewatchRunCutShort
        expr: >-
          up{job="motewatch"} == 0
          and last_over_time(motewatch_complete[10m]) == 0
          and last_over_time(motewatch_duration_seconds[10m]) - last_over_time(motewatch_virtual_time_seconds[10m])
            > 10 * (last_over_time(motewatch_pace_ratio[10m]) > 0)
        for: 10s
        labels: {severity: critical}
        annotations:
          summary: The coordinator has gone before the end of its run. Its log and run.json say why.

      - alert: MotewatchDeliveryLow
        expr: >-
          rate(motewatch_readings_delivered_total[1m]) / rate(motewatch_readings_generated_total[1m]) < 0.8
        for: 20s
        labels: {severity: warning}
        annotations:
          summary: "Only {{ $value | humanizePercentage }} of readings arrive."

      - alert: MotewatchAttackUndetected
        expr: motewatch_attackers_active - motewatch_attackers_detected > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Active {{ $labels.attack }} attackers that no verdict names: {{ $value }}."

      - alert: MotewatchHonestMotesAccused
        expr: motewatch_honest_motes_accused / motewatch_motes > 0.02
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the motes have been wrongly accused."
