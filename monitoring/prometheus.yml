# What to add to Prometheus's own configuration. Each node runs kstatd with metrics-listen.

rule_files:
  - rules.yml

scrape_configs:
  # KstatDown looks for this name.
  - job_name: kstat
    scrape_interval: 30s
    static_configs:
      - targets:
          - gpu001:15782
          - gpu002:15782
    # The node's name without the port, for alerts and the dashboard.
    relabel_configs:
      - source_labels: [__address__]
        regex: (.*):15782
        target_label: instance
    # dcgm-exporter's spelling, for dashboards that join on it. promtool refuses it on a page.
    metric_relabel_configs:
      - source_labels: [model_name]
        target_label: modelName
