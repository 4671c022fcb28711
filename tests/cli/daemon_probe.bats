# kstatd's list of the node's GPUs.

load run

PROBE='.rows[0] | [.gpu_probe, .gpus]'

# probe_ends OUTCOME WORDS
probe_ends() {
    wait_until shows "\"$1\"" '.rows[0].gpu_probe' status 2>/dev/null
    contains "$(query '.rows[0].gpu_probe_error' status)" "$2"
}

still_records() {
    "$PRODUCER" gpu=0 name=a record=3
    shows '[3]' '[.rows[].launches]' gpus
}

# The only child, as long as no name has been demangled.
probe_pid() {
    grep -ls "^[0-9]* ([^)]*) . $DAEMON_PID " /proc/[0-9]*/stat | cut -d/ -f3 | grep .
}

has_no_child() {
    ! probe_pid
}

@test "idle GPUs are listed at once, and kstatd itself has not loaded the driver" {
    STANDIN_DEVICES=3 start_daemon
    shows '[[0,0,0],[1,0,0],[2,0,0]]' '[.rows[] | [.index, .launches, .busy_ns]]' gpus
    shows '["NVIDIA Stand-in","sm_90",132,"GPU-57a4d100-0000-0000-0000-000000000002",0]' \
        '.rows[2] | [.name, .arch, .sm_count, .uuid, .busy_share]' gpus --window 1m
    shows '["found",3]' "$PROBE" status
    lacks "$(<"/proc/$DAEMON_PID/maps")" libcuda
}

@test "a GPU that a process names is the same row, and filters choose among the idle" {
    STANDIN_DEVICES=3 start_daemon
    STANDIN_DEVICES=2 CUDA_INJECTION64_PATH=$INJECTION play "device 1" "launch 4" sync
    local rows='[.rows[] | [.index, .launches]]'
    shows '[[0,0],[1,4],[2,0]]' "$rows" gpus
    shows '[[2,0]]' "$rows" gpus --gpu 2
    shows '[[1,4]]' "$rows" gpus --kernel work
    for filter in --job=none --rank=9 --pid=1 --user=54321; do
        shows '[]' "$rows" gpus "$filter"
    done
}

@test "an ordinary user sees the node's GPUs, but not others' launches on them" {
    need_another_user
    STANDIN_DEVICES=2 start_daemon
    CUDA_INJECTION64_PATH=$INJECTION play "launch 4" sync
    same "$(as_nobody gpus --format json | jq -c '[.rows[].launches]')" '[0,0]'
}

@test "the index is the node's, whatever the process called the GPU" {
    STANDIN_DEVICES=3 start_daemon
    "$PRODUCER" gpu=0 name=a record=2
    kstatctl export --format json | jq '.[].gpu_uuid = "GPU-57a4d100-0000-0000-0000-000000000002"' >a.json
    kstatctl import --job moved a.json
    shows '[[2,"NVIDIA Stand-in",2]]' '[.rows[] | [.index, .name, .launches]]' gpus --job moved
    shows 2 '.rows[0].launches' summary --job moved --gpu 2
    shows 0 '.rows[0].launches' summary --job moved --gpu 0
}

@test "kstatd's own environment neither hides GPUs nor has the probe captured" {
    CUDA_VISIBLE_DEVICES='' CUDA_INJECTION64_PATH=$INJECTION STANDIN_CUPTI_LOG=$WORK/cupti.log \
        STANDIN_DEVICES=2 start_daemon
    shows 2 '.rows | length' gpus
    [[ ! -e cupti.log ]]
}

@test "with no driver kstatd works the same, and says so in one line" {
    without_driver
    start_daemon
    probe_ends no_driver libcuda.so.1
    shows '["no_driver",null]' "$PROBE" status
    still_records
    same "$(grep -c libcuda kstatd.log)" 1
}

@test "a driver that has no GPU, fails or crashes costs only the list" {
    STANDIN_DEVICES=0 start_daemon
    probe_ends no_gpu CUDA_ERROR_NO_DEVICE
    stop_daemon
    STANDIN_INIT=803 start_daemon
    probe_ends failed CUDA_ERROR_SYSTEM_DRIVER_MISMATCH
    stop_daemon
    STANDIN_INIT=crash start_daemon
    probe_ends failed "died"
    still_records
}

@test "a driver that hangs is killed in time, and gpus waits for that" {
    STANDIN_INIT=hang start_daemon --probe-timeout 1s
    run -0 kstatctl gpus
    same "${lines[0]}" "No GPUs match."
    shows '["failed",null]' "$PROBE" status
    probe_ends failed "did not finish"
    wait_until has_no_child
}

@test "a driver that hangs delays neither recording nor stopping" {
    for end in stop_daemon kill_daemon; do
        STANDIN_INIT=hang start_daemon --probe-timeout 1h
        child=$(probe_pid)
        wait_until grep -q libcuda "/proc/$child/maps"
        "$PRODUCER" name=a record=3
        shows '["running",null]' "$PROBE" status
        run -0 kstatctl gpus --timeout 1s
        contains "$output" "idle GPUs are missing"
        "$end"
        wait_until state_is "$child" ZX
    done
}

@test "there is no probe for a database file, or when it is turned off" {
    start_daemon --probe-timeout 0s
    shows '["off",null]' "$PROBE" status
    stop_daemon
    start_daemon --read-only
    shows '["off",null]' "$PROBE" status
    run -0 --separate-stderr kstatctl run --db new.db kstatctl status --format json
    same "$(jq -c "$PROBE" <<<"$output")" '["off",null]'
    run -2 kstatd --probe-timeout soon
    contains "$output" "a length of time"
}
