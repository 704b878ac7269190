# Prometheus alert rules for paretod. Name this file under `rule_files`, and scrape the daemons
# under the job name "paretod".
groups:
  - name: paretod
    rules:
      - alert: ParetoDown
        expr: up{job="paretod"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer."
      - alert: ParetoNotReady
        expr: pareto_ready == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is not ready; /readyz says why."
      - alert: ParetoForecastDrift
        expr: pareto_forecast_drift > 0
        labels: {severity: warning}
        annotations:
          summary: "The forecasts of {{ $labels.model }} have gone wrong on {{ $value }} market(s); pareto models names them."
      - alert: ParetoOutOfRange
        expr: increase(pareto_out_of_range_total[1d]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.model }} has met a market unlike its training data, and opens no order there."
      - alert: ParetoModelRefused
        expr: pareto_model_load_error == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The file of {{ $labels.model }} is not what is served; pareto models says why."
      - alert: ParetoDeviceFault
        expr: increase(pareto_device_faults_total[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A device of {{ $labels.instance }} has failed or hung."
      - alert: ParetoJournalLoss
        expr: increase(pareto_journal_lost_total[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: "The journal of {{ $labels.instance }} has missed decisions."
