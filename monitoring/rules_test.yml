# promtool test rules rules_test.yml

rule_files:
  - rules.yml

evaluation_interval: 1m

tests:
  - name: a daemon that stays down, and not a restart or another exporter
    interval: 1m
    input_series:
      - series: 'up{job="kstat",instance="a"}'
        values: 1 0x10
      - series: 'up{job="kstat",instance="b"}'
        values: 1 1 1 1 1 1 0 0 1 1 1
      - series: 'up{job="node",instance="c"}'
        values: 0x10
    alert_rule_test:
      - eval_time: 4m
        alertname: KstatDown
        exp_alerts: []
      - eval_time: 7m
        alertname: KstatDown
        exp_alerts:
          - exp_labels: {severity: critical, job: kstat, instance: a}
            exp_annotations:
              summary: 'kstatd on a does not answer'

  - name: a daemon that cannot write alerts once, and another fault by its name
    interval: 1m
    input_series:
      - series: 'kstat_healthy{instance="a"}'
        values: 0x10
      - series: 'kstat_fault{instance="a",fault="write"}'
        values: 1x10
      - series: 'kstat_healthy{instance="b"}'
        values: 1x8 0 0
      - series: 'kstat_fault{instance="b",fault="certificate"}'
        values: 1x10
      - series: 'kstat_fault{instance="b",fault="sync"}'
        values: 0x10
    alert_rule_test:
      - eval_time: 10m
        alertname: KstatNotRecording
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: 'kstatd on a cannot store launches; /healthz says why'
      - eval_time: 10m
        alertname: KstatFault
        exp_alerts:
          - exp_labels: {severity: warning, instance: b, fault: certificate}
            exp_annotations:
              summary: "kstatd on b has the fault certificate; 'kstatctl status' says more"

  - name: new drops, and not old ones or a restart
    interval: 1m
    input_series:
      - series: 'kstat_dropped_launches_total{instance="a",cause="buffer_full"}'
        values: 0x15 7x20
      - series: 'kstat_dropped_launches_total{instance="b",cause="buffer_full"}'
        values: 500x35
      - series: 'kstat_dropped_launches_total{instance="c",cause="buffer_full"}'
        values: 500x15 0x20
    alert_rule_test:
      - eval_time: 20m
        alertname: KstatDropsLaunches
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, cause: buffer_full}
            exp_annotations:
              summary: "Launches were lost on a (buffer_full); 'kstatctl jobs' says whose"
      - eval_time: 30m
        alertname: KstatDropsLaunches
        exp_alerts: []

  - name: a held GPU that stops
    interval: 1m
    input_series:
      - series: 'kstat_job_processes{instance="a",gpu="0",UUID="GPU-0",hpc_job="7",uid="1"}'
        values: 1x30
      - series: 'kstat_job_unobserved_processes{instance="a",gpu="0",UUID="GPU-0",hpc_job="7",uid="1"}'
        values: 0x30
      - series: 'kstat_gpu_busy_seconds_total{instance="a",gpu="0",UUID="GPU-0"}'
        values: 0+50x5 250x25
      - series: 'kstat_gpu_launches_total{instance="a",gpu="0",UUID="GPU-0"}'
        values: 0+9000x5 45000x25
      - series: 'kstat_healthy{instance="a"}'
        values: 1x30
    alert_rule_test:
      - eval_time: 10m
        alertname: KstatGpuHeldButIdle
        exp_alerts: []
      - eval_time: 30m
        alertname: KstatGpuHeldButIdle
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, gpu: 0, UUID: GPU-0, hpc_job: 7, uid: 1}
            exp_annotations:
              summary: 'Job "7" of uid 1 holds GPU 0 of a, which is idle'

  - name: a held GPU that only gets a kernel now and then
    interval: 1m
    input_series:
      - series: 'kstat_job_processes{instance="a",gpu="0",UUID="GPU-0",hpc_job="7",uid="1"}'
        values: 1x30
      - series: 'kstat_job_unobserved_processes{instance="a",gpu="0",UUID="GPU-0",hpc_job="7",uid="1"}'
        values: 0x30
      - series: 'kstat_gpu_busy_seconds_total{instance="a",gpu="0",UUID="GPU-0"}'
        values: 0+0.01x30
      - series: 'kstat_gpu_launches_total{instance="a",gpu="0",UUID="GPU-0"}'
        values: 0+1x30
    alert_rule_test:
      - eval_time: 10m
        alertname: KstatGpuHeldButIdle
        exp_alerts: []
      - eval_time: 30m
        alertname: KstatGpuHeldButIdle
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, gpu: 0, UUID: GPU-0, hpc_job: 7, uid: 1}
            exp_annotations:
              summary: 'Job "7" of uid 1 holds GPU 0 of a, which is idle'

  - name: not a GPU that runs a few long kernels
    interval: 1m
    input_series:
      - series: 'kstat_job_processes{instance="a",gpu="0",UUID="GPU-0",hpc_job="7",uid="1"}'
        values: 1x30
      - series: 'kstat_job_unobserved_processes{instance="a",gpu="0",UUID="GPU-0",hpc_job="7",uid="1"}'
        values: 0x30
      - series: 'kstat_gpu_busy_seconds_total{instance="a",gpu="0",UUID="GPU-0"}'
        values: 0+55x30
      - series: 'kstat_gpu_launches_total{instance="a",gpu="0",UUID="GPU-0"}'
        values: 0+2x30
    alert_rule_test:
      - eval_time: 30m
        alertname: KstatGpuHeldButIdle
        exp_alerts: []

  - name: not a GPU whose launches have no durations
    interval: 1m
    input_series:
      - series: 'kstat_job_processes{instance="a",gpu="0",UUID="GPU-0",hpc_job="7",uid="1"}'
        values: 1x30
      - series: 'kstat_job_unobserved_processes{instance="a",gpu="0",UUID="GPU-0",hpc_job="7",uid="1"}'
        values: 0x30
      - series: 'kstat_gpu_busy_seconds_total{instance="a",gpu="0",UUID="GPU-0"}'
        values: 9x30
      - series: 'kstat_gpu_launches_total{instance="a",gpu="0",UUID="GPU-0"}'
        values: 0+9000x30
    alert_rule_test:
      - eval_time: 30m
        alertname: KstatGpuHeldButIdle
        exp_alerts: []

  - name: not a GPU whose job has ended
    interval: 1m
    input_series:
      - series: 'kstat_job_processes{instance="a",gpu="0",UUID="GPU-0",hpc_job="7",uid="1"}'
        values: 1x5 0x25
      - series: 'kstat_job_unobserved_processes{instance="a",gpu="0",UUID="GPU-0",hpc_job="7",uid="1"}'
        values: 0x30
      - series: 'kstat_gpu_busy_seconds_total{instance="a",gpu="0",UUID="GPU-0"}'
        values: 9x30
      - series: 'kstat_gpu_launches_total{instance="a",gpu="0",UUID="GPU-0"}'
        values: 900x30
    alert_rule_test:
      - eval_time: 30m
        alertname: KstatGpuHeldButIdle
        exp_alerts: []

  - name: not a paused or duty-cycled process
    interval: 1m
    input_series:
      - series: 'kstat_job_processes{instance="a",gpu="0",UUID="GPU-0",hpc_job="7",uid="1"}'
        values: 1x30
      - series: 'kstat_job_unobserved_processes{instance="a",gpu="0",UUID="GPU-0",hpc_job="7",uid="1"}'
        values: 1x30
      - series: 'kstat_gpu_busy_seconds_total{instance="a",gpu="0",UUID="GPU-0"}'
        values: 9x30
      - series: 'kstat_gpu_launches_total{instance="a",gpu="0",UUID="GPU-0"}'
        values: 900x30
    alert_rule_test:
      - eval_time: 30m
        alertname: KstatGpuHeldButIdle
        exp_alerts: []

  - name: not a process that was paused until a moment ago
    interval: 1m
    input_series:
      - series: 'kstat_job_processes{instance="a",gpu="0",UUID="GPU-0",hpc_job="7",uid="1"}'
        values: 1x30
      - series: 'kstat_job_unobserved_processes{instance="a",gpu="0",UUID="GPU-0",hpc_job="7",uid="1"}'
        values: 0x10 1x16 0x3
      - series: 'kstat_gpu_busy_seconds_total{instance="a",gpu="0",UUID="GPU-0"}'
        values: 9x30
      - series: 'kstat_gpu_launches_total{instance="a",gpu="0",UUID="GPU-0"}'
        values: 900x30
    alert_rule_test:
      - eval_time: 30m
        alertname: KstatGpuHeldButIdle
        exp_alerts: []

  - name: not a GPU that is shared with a paused job
    interval: 1m
    input_series:
      - series: 'kstat_job_processes{instance="a",gpu="0",UUID="GPU-0",hpc_job="7",uid="1"}'
        values: 1x30
      - series: 'kstat_job_unobserved_processes{instance="a",gpu="0",UUID="GPU-0",hpc_job="7",uid="1"}'
        values: 0x30
      - series: 'kstat_gpu_busy_seconds_total{instance="a",gpu="0",UUID="GPU-0"}'
        values: 9x30
      - series: 'kstat_gpu_launches_total{instance="a",gpu="0",UUID="GPU-0"}'
        values: 900x30
      - series: 'kstat_job_unobserved_processes{instance="a",UUID="GPU-0",hpc_job="8"}'
        values: 1x30
    alert_rule_test:
      - eval_time: 30m
        alertname: KstatGpuHeldButIdle
        exp_alerts: []

  - name: not a node that stores nothing
    interval: 1m
    input_series:
      - series: 'kstat_job_processes{instance="a",gpu="0",UUID="GPU-0",hpc_job="7",uid="1"}'
        values: 1x30
      - series: 'kstat_job_unobserved_processes{instance="a",gpu="0",UUID="GPU-0",hpc_job="7",uid="1"}'
        values: 0x30
      - series: 'kstat_gpu_busy_seconds_total{instance="a",gpu="0",UUID="GPU-0"}'
        values: 9x30
      - series: 'kstat_gpu_launches_total{instance="a",gpu="0",UUID="GPU-0"}'
        values: 900x30
      - series: 'kstat_healthy{instance="a"}'
        values: 0x30
    alert_rule_test:
      - eval_time: 30m
        alertname: KstatGpuHeldButIdle
        exp_alerts: []

  - name: not launches that name no GPU
    interval: 1m
    input_series:
      - series: 'kstat_job_processes{instance="a",gpu="0",UUID="unknown",hpc_job="7",uid="1"}'
        values: 1x30
      - series: 'kstat_job_unobserved_processes{instance="a",gpu="0",UUID="unknown",hpc_job="7",uid="1"}'
        values: 0x30
      - series: 'kstat_gpu_busy_seconds_total{instance="a",gpu="0",UUID="unknown"}'
        values: 9x30
      - series: 'kstat_gpu_launches_total{instance="a",gpu="0",UUID="unknown"}'
        values: 900x30
    alert_rule_test:
      - eval_time: 30m
        alertname: KstatGpuHeldButIdle
        exp_alerts: []

  - name: a slow GPU, though waiting in collectives makes every rank as busy
    interval: 1m
    input_series:
      - series: 'kstat_shape_launches_total{instance="a",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+1000x30
      - series: 'kstat_shape_time_seconds_total{instance="a",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+10x30
      - series: 'kstat_shape_launches_total{instance="b",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+1000x30
      - series: 'kstat_shape_time_seconds_total{instance="b",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+10x30
      - series: 'kstat_shape_launches_total{instance="c",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+1000x30
      - series: 'kstat_shape_time_seconds_total{instance="c",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+13x30
      - series: 'kstat_job_time_seconds_total{instance="a",gpu="0",hpc_job="7"}'
        values: 0+60x30
      - series: 'kstat_job_time_seconds_total{instance="b",gpu="0",hpc_job="7"}'
        values: 0+60x30
      - series: 'kstat_job_time_seconds_total{instance="c",gpu="0",hpc_job="7"}'
        values: 0+60x30
    alert_rule_test:
      - eval_time: 30m
        alertname: KstatGpuSlowerThanPeers
        exp_alerts:
          - exp_labels: {severity: warning, instance: c, gpu: 0, model_name: H100, hpc_job: 7}
            exp_annotations:
              summary: 'GPU 0 of c takes 1.30 times as long as its peers in job "7"'

  - name: a slow GPU whose series lost its place under the cap and came back
    interval: 1m
    input_series:
      - series: 'kstat_shape_launches_total{instance="a",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+1000x30
      - series: 'kstat_shape_time_seconds_total{instance="a",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+10x30
      - series: 'kstat_shape_launches_total{instance="b",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+1000x30
      - series: 'kstat_shape_time_seconds_total{instance="b",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+10x30
      - series: 'kstat_shape_launches_total{instance="c",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+1000x20 stale
      - series: 'kstat_shape_time_seconds_total{instance="c",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+13x20 stale
      - series: 'kstat_shape_launches_total{instance="c",gpu="0",shape_id="x",model_name="H100",hpc_job="7",round="1"}'
        values: _x24 0+1000x6
      - series: 'kstat_shape_time_seconds_total{instance="c",gpu="0",shape_id="x",model_name="H100",hpc_job="7",round="1"}'
        values: _x24 0+13x6
    alert_rule_test:
      - eval_time: 30m
        alertname: KstatGpuSlowerThanPeers
        exp_alerts:
          - exp_labels: {severity: warning, instance: c, gpu: 0, model_name: H100, hpc_job: 7}
            exp_annotations:
              summary: 'GPU 0 of c takes 1.30 times as long as its peers in job "7"'

  - name: not a GPU that runs more of a long shape, or one that no peer has
    interval: 1m
    input_series:
      - series: 'kstat_shape_launches_total{instance="a",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+1000x30
      - series: 'kstat_shape_time_seconds_total{instance="a",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+1x30
      - series: 'kstat_shape_launches_total{instance="b",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+1000x30
      - series: 'kstat_shape_time_seconds_total{instance="b",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+1x30
      - series: 'kstat_shape_launches_total{instance="c",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+1000x30
      - series: 'kstat_shape_time_seconds_total{instance="c",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+1x30
      - series: 'kstat_shape_launches_total{instance="a",gpu="0",shape_id="y",model_name="H100",hpc_job="7"}'
        values: 0+100x30
      - series: 'kstat_shape_time_seconds_total{instance="a",gpu="0",shape_id="y",model_name="H100",hpc_job="7"}'
        values: 0+1x30
      - series: 'kstat_shape_launches_total{instance="b",gpu="0",shape_id="y",model_name="H100",hpc_job="7"}'
        values: 0+100x30
      - series: 'kstat_shape_time_seconds_total{instance="b",gpu="0",shape_id="y",model_name="H100",hpc_job="7"}'
        values: 0+1x30
      - series: 'kstat_shape_launches_total{instance="c",gpu="0",shape_id="y",model_name="H100",hpc_job="7"}'
        values: 0+2000x30
      - series: 'kstat_shape_time_seconds_total{instance="c",gpu="0",shape_id="y",model_name="H100",hpc_job="7"}'
        values: 0+20x30
      - series: 'kstat_shape_launches_total{instance="c",gpu="0",shape_id="z",model_name="H100",hpc_job="7"}'
        values: 0+100x30
      - series: 'kstat_shape_time_seconds_total{instance="c",gpu="0",shape_id="z",model_name="H100",hpc_job="7"}'
        values: 0+20x30
    alert_rule_test:
      - eval_time: 30m
        alertname: KstatGpuSlowerThanPeers
        exp_alerts: []

  - name: not a GPU of another model, or in another job
    interval: 1m
    input_series:
      - series: 'kstat_shape_launches_total{instance="a",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+1000x30
      - series: 'kstat_shape_time_seconds_total{instance="a",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+10x30
      - series: 'kstat_shape_launches_total{instance="b",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+1000x30
      - series: 'kstat_shape_time_seconds_total{instance="b",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+10x30
      - series: 'kstat_shape_launches_total{instance="c",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+1000x30
      - series: 'kstat_shape_time_seconds_total{instance="c",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+10x30
      - series: 'kstat_shape_launches_total{instance="d",gpu="0",shape_id="x",model_name="A100",hpc_job="7"}'
        values: 0+1000x30
      - series: 'kstat_shape_time_seconds_total{instance="d",gpu="0",shape_id="x",model_name="A100",hpc_job="7"}'
        values: 0+20x30
      - series: 'kstat_shape_launches_total{instance="e",gpu="0",shape_id="x",model_name="H100",hpc_job="8"}'
        values: 0+1000x30
      - series: 'kstat_shape_time_seconds_total{instance="e",gpu="0",shape_id="x",model_name="H100",hpc_job="8"}'
        values: 0+20x30
    alert_rule_test:
      - eval_time: 30m
        alertname: KstatGpuSlowerThanPeers
        exp_alerts: []

  - name: not the others because one GPU is fast
    interval: 1m
    input_series:
      - series: 'kstat_shape_launches_total{instance="a",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+1000x30
      - series: 'kstat_shape_time_seconds_total{instance="a",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+10x30
      - series: 'kstat_shape_launches_total{instance="b",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+1000x30
      - series: 'kstat_shape_time_seconds_total{instance="b",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+10x30
      - series: 'kstat_shape_launches_total{instance="c",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+1000x30
      - series: 'kstat_shape_time_seconds_total{instance="c",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+5x30
    alert_rule_test:
      - eval_time: 30m
        alertname: KstatGpuSlowerThanPeers
        exp_alerts: []

  - name: not with one peer only
    interval: 1m
    input_series:
      - series: 'kstat_shape_launches_total{instance="a",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+1000x30
      - series: 'kstat_shape_time_seconds_total{instance="a",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+10x30
      - series: 'kstat_shape_launches_total{instance="b",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+1000x30
      - series: 'kstat_shape_time_seconds_total{instance="b",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+20x30
    alert_rule_test:
      - eval_time: 30m
        alertname: KstatGpuSlowerThanPeers
        exp_alerts: []

  - name: not for a few short launches
    interval: 1m
    input_series:
      - series: 'kstat_shape_launches_total{instance="a",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+10x30
      - series: 'kstat_shape_time_seconds_total{instance="a",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+0.01x30
      - series: 'kstat_shape_launches_total{instance="b",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+10x30
      - series: 'kstat_shape_time_seconds_total{instance="b",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+0.01x30
      - series: 'kstat_shape_launches_total{instance="c",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+10x30
      - series: 'kstat_shape_time_seconds_total{instance="c",gpu="0",shape_id="x",model_name="H100",hpc_job="7"}'
        values: 0+0.02x30
    alert_rule_test:
      - eval_time: 30m
        alertname: KstatGpuSlowerThanPeers
        exp_alerts: []
