rule_files: [alerts.yml]
tests:
  - name: Each alert fires on its fault
    interval: 1m
    input_series:
      - { series: 'up{job="citewell", instance="a"}', values: 0x30 }
      - { series: 'citewell_service_up{service="redis", instance="a"}', values: 0x30 }
      - { series: 'citewell_answers_total{outcome="failed"}', values: 0+2x30 }
      - { series: 'citewell_answers_total{outcome="answered"}', values: 0+8x30 }
      - { series: 'citewell_answer_seconds_bucket{channel="api", le="30.0"}', values: 0+7x30 }
      - { series: 'citewell_answer_seconds_bucket{channel="api", le="60.0"}', values: 0+8x30 }
      - { series: 'citewell_answer_seconds_bucket{channel="api", le="+Inf"}', values: 0+8x30 }
      - { series: 'citewell_model_calls_total{model="m", outcome="failed"}', values: 0+3x30 }
      - { series: 'citewell_model_calls_total{model="m", outcome="ok"}', values: 0+7x30 }
      - { series: citewell_overload_refusals_total, values: 0+1x30 }
      - { series: citewell_queue_oldest_job_seconds, values: 0+60x30 }
    promql_expr_test:
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 30m
        exp_samples: [{ value: 7 }]
  - name: None fires on a restart, a short burst or a few failures
    interval: 1m
    input_series:
      - { series: 'up{job="citewell", instance="a"}', values: 1x10 0 0 1x18 }
      - { series: 'citewell_service_up{service="redis", instance="a"}', values: 1x10 0 1x19 }
      - { series: 'citewell_answers_total{outcome="failed"}', values: 0+1x10 0+1x19 }
      - { series: 'citewell_answers_total{outcome="answered"}', values: 0+20x10 0+20x19 }
      - { series: 'citewell_answer_seconds_bucket{channel="api", le="30.0"}', values: 0+99x30 }
      - { series: 'citewell_answer_seconds_bucket{channel="api", le="60.0"}', values: 0+100x30 }
      - { series: 'citewell_answer_seconds_bucket{channel="api", le="+Inf"}', values: 0+100x30 }
      - { series: 'citewell_model_calls_total{model="m", outcome="failed"}', values: 0+1x30 }
      - { series: 'citewell_model_calls_total{model="m", outcome="ok"}', values: 0+9x30 }
      - { series: citewell_overload_refusals_total, values: 0x10 40x19 }
      - { series: citewell_queue_oldest_job_seconds, values: 0+60x10 0x19 }
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[30m])
        eval_time: 30m
        exp_samples: []
