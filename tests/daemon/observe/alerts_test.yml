# For `promtool test rules`. Each trouble begins in the tenth minute.
rule_files: [../../../conf/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="paretod", instance="a"}', values: 1x9 0x20}
      - {series: 'pareto_ready{instance="a"}', values: 1x9 0x20}
      - {series: 'pareto_forecast_drift{model="m"}', values: 0x9 2x20}
      - {series: 'pareto_out_of_range_total{model="m"}', values: 3x9 4x20}
      - {series: 'pareto_model_load_error{model="m"}', values: 0x9 1x20}
      - {series: 'pareto_device_faults_total{instance="a"}', values: 1x9 2x20}
      - {series: 'pareto_journal_lost_total{instance="a"}', values: 0x9 5x20}
    alert_rule_test:
      - {alertname: ParetoDown, eval_time: 10m, exp_alerts: []}
      - alertname: ParetoDown
        eval_time: 11m
        exp_alerts:
          - exp_labels: {job: paretod, instance: a, severity: critical}
            exp_annotations:
              summary: a does not answer.
      - {alertname: ParetoNotReady, eval_time: 10m, exp_alerts: []}
      - alertname: ParetoNotReady
        eval_time: 11m
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations:
              summary: a is not ready; /readyz says why.
      - {alertname: ParetoForecastDrift, eval_time: 9m, exp_alerts: []}
      - alertname: ParetoForecastDrift
        eval_time: 10m
        exp_alerts:
          - exp_labels: {model: m, severity: warning}
            exp_annotations:
              summary: The forecasts of m have gone wrong on 2 market(s); pareto models names them.
      - {alertname: ParetoOutOfRange, eval_time: 9m, exp_alerts: []}
      - alertname: ParetoOutOfRange
        eval_time: 10m
        exp_alerts:
          - exp_labels: {model: m, severity: warning}
            exp_annotations:
              summary: m has met a market unlike its training data, and opens no order there.
      - {alertname: ParetoModelRefused, eval_time: 14m, exp_alerts: []}
      - alertname: ParetoModelRefused
        eval_time: 15m
        exp_alerts:
          - exp_labels: {model: m, severity: warning}
            exp_annotations:
              summary: The file of m is not what is served; pareto models says why.
      - {alertname: ParetoDeviceFault, eval_time: 9m, exp_alerts: []}
      - alertname: ParetoDeviceFault
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: A device of a has failed or hung.
      - {alertname: ParetoJournalLoss, eval_time: 9m, exp_alerts: []}
      - alertname: ParetoJournalLoss
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: The journal of a has missed decisions.
