# Alerts for kstat. docs/prometheus.md explains them, and rules_test.yml has their cases.

groups:
  - name: kstat-service
    rules:
      - alert: KstatDown
        expr: up{job="kstat"} == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: kstatd on {{ $labels.instance }} does not answer

      - alert: KstatNotRecording
        expr: kstat_healthy == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: kstatd on {{ $labels.instance }} cannot store launches; /healthz says why

      - alert: KstatDropsLaunches
        expr: increase(kstat_dropped_launches_total[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: >-
            Launches were lost on {{ $labels.instance }} ({{ $labels.cause }});
            'kstatctl jobs' says whose

      # KstatNotRecording has the fault "write".
      - alert: KstatFault
        expr: kstat_fault{fault!="write"} == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: >-
            kstatd on {{ $labels.instance }} has the fault {{ $labels.fault }};
            'kstatctl status' says more

  - name: kstat-gpus
    rules:
      # No launches prove nothing while a process on the GPU is not watched, or none are stored.
      # The rate of launches is for those that have no duration.
      - alert: KstatGpuHeldButIdle
        expr: |
          kstat_job_processes{UUID!~"unknown|other"} > 0
          and on (instance, UUID) rate(kstat_gpu_busy_seconds_total[5m]) < 0.01
          and on (instance, UUID) rate(kstat_gpu_launches_total[5m]) < 1
          unless on (instance, UUID) max_over_time(kstat_job_unobserved_processes[5m]) > 0
          unless on (instance) kstat_healthy == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: >-
            Job "{{ $labels.hpc_job }}" of uid {{ $labels.uid }} holds GPU {{ $labels.gpu }}
            of {{ $labels.instance }}, which is idle

      # Peers run one shape for one job on one model of GPU. kstatd gives no shape series to
      # collectives, and none of them is a sum over whatever missed a cap.
      - record: shape:kstat_shape_launches:rate10m
        expr: |
          sum without (kernel, kernel_id, round) (
            rate(kstat_shape_launches_total{hpc_job!=""}[10m])
          ) > 0

      - record: shape:kstat_shape_time_seconds:rate10m
        expr: |
          sum without (kernel, kernel_id, round) (
            rate(kstat_shape_time_seconds_total{hpc_job!=""}[10m])
          ) > 0

      - record: peers:kstat_shape_mean_seconds:median10m
        expr: |
          quantile by (hpc_job, uid, model_name, shape_id) (
            0.5, shape:kstat_shape_time_seconds:rate10m / shape:kstat_shape_launches:rate10m
          )
          and count by (hpc_job, uid, model_name, shape_id) (
            shape:kstat_shape_launches:rate10m
          ) >= 3

      # The time that a GPU took, over what the median peer takes for the same launches. Less than
      # 3 s of them in the 10 minutes is no evidence.
      - record: gpu:kstat_time_to_peers:ratio10m
        expr: |
          sum without (shape_id) (
            shape:kstat_shape_time_seconds:rate10m
            and on (hpc_job, uid, model_name, shape_id) peers:kstat_shape_mean_seconds:median10m
          )
          /
          (
            sum without (shape_id) (
              shape:kstat_shape_launches:rate10m
              * on (hpc_job, uid, model_name, shape_id) group_left ()
              peers:kstat_shape_mean_seconds:median10m
            ) > 0.005
          )

      - alert: KstatGpuSlowerThanPeers
        expr: gpu:kstat_time_to_peers:ratio10m > 1.15
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: >-
            GPU {{ $labels.gpu }} of {{ $labels.instance }} takes {{ printf "%.2f" $value }} times
            as long as its peers in job "{{ $labels.hpc_job }}"
