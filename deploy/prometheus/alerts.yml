# For a scrape job named citewell. Test with: promtool test rules alerts.test.yml
groups:
  - name: citewell
    rules:
      - alert: CitewellProcessDown
        expr: up{job="citewell"} == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} does not answer, or refuses the metrics token."
      - alert: CitewellServiceDown
        expr: citewell_service_up == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} gets no answer from {{ $labels.service }}."
      - alert: CitewellAnswersFail
        expr: sum(rate(citewell_answers_total{outcome="failed"}[10m])) / sum(rate(citewell_answers_total[10m])) > 0.1
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Over a tenth of answers fail. Read the system log.
      - alert: CitewellAnswersSlow
        expr: histogram_quantile(0.95, sum by (le) (rate(citewell_answer_seconds_bucket{channel!="plan"}[10m]))) > 30
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One answer in twenty takes over 30 seconds. Look at the time of each stage.
      - alert: CitewellModelFails
        expr: >-
          sum by (model) (rate(citewell_model_calls_total{outcome="failed"}[10m]))
          / sum by (model) (rate(citewell_model_calls_total[10m])) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Over a quarter of the calls to {{ $labels.model }} fail."
      - alert: CitewellOverloaded
        expr: sum(increase(citewell_overload_refusals_total[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Requests are refused as too many. Add a replica or a worker.
      - alert: CitewellQueueStuck
        expr: max(citewell_queue_oldest_job_seconds) > 900
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A job has waited over 15 minutes. Start a worker, or another one.
