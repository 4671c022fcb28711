# `kstatctl doctor`.

load run

# diagnoses STATUS 'CHECK=STATUS ...' [OPTION...]: those are all the checks that are not ok, and
# each failure or warning has a fix.
diagnoses() {
    run "-$1" --separate-stderr kstatctl doctor --format json "${@:3}"
    same "$(jq -r '[.rows[] | select(.status != "ok") | "\(.check)=\(.status)"] | join(" ")' \
        <<<"$output")" "$2"
    jq -e '.rows | all((.fix != null) == (.status | test("failed|warning")))' <<<"$output"
}

# says CHECK WORDS: in its detail or its fix.
says() {
    contains "$(jq -r --arg check "$1" '.rows[] | select(.check == $check) | .detail, .fix' \
        <<<"$output")" "$2"
}

NO_DAEMON="daemon=failed query_socket=skipped ingest_socket=skipped pauses=skipped"
NO_DRIVER="driver=failed gpus=skipped cupti=skipped launch=skipped"

@test "on a sound node every check passes, and the test launch is in kstatd" {
    export STANDIN_DEVICES=2
    start_daemon
    diagnoses 0 ""
    says driver "CUDA 13.0"
    says gpus "2 x NVIDIA Stand-in (sm_90)"
    says injection "$INJECTION"
    says cupti "CUPTI 13 (API version 13"
    says cupti "$STANDIN_DIR/libcupti.so.13"
    shows '[["kstat_doctor",1]]' '[.rows[] | [.name, .launches]]' kernels
    shows '["cupti"]' '[.rows[].source]' processes
}

@test "with no driver and no daemon, the table says what to do about each" {
    without_driver
    diagnoses 1 "$NO_DAEMON $NO_DRIVER"
    says launch "needs: daemon, driver"
    run -1 env COLUMNS=60 kstatctl doctor
    (($(wc -L <<<"$output") <= 60))
    contains "$output" "systemctl start kstatd"
    contains "$output" "install NVIDIA's driver"
    run -1 kstatctl doctor --format csv
    same "${lines[0]}" $'check,status,detail,fix\r'
    same "${#lines[@]}" 11
}

@test "with no service, the way that it suggests checks the rest" {
    diagnoses 1 "$NO_DAEMON launch=skipped"
    says daemon "kstatctl run -- kstatctl doctor"
    kstatctl run -- kstatctl doctor
    run -2 kstatctl doctor --db any.db
}

@test "a socket that shuts users out or is gone fails, and so does a read-only daemon" {
    start_daemon
    chmod 600 run/ingest.sock
    diagnoses 1 "ingest_socket=failed launch=skipped"
    says ingest_socket "chmod 666 $WORK/run/ingest.sock"
    rm run/ingest.sock
    diagnoses 1 "ingest_socket=failed launch=skipped"
    says ingest_socket "restart kstatd"
    stop_daemon
    start_daemon --read-only
    diagnoses 1 "daemon=failed ingest_socket=failed pauses=skipped launch=skipped"
    says daemon "without --read-only"
}

@test "an ordinary user is told which folder or socket shuts them out" {
    need_another_user
    start_daemon
    chmod 700 run
    run -1 --separate-stderr as_nobody doctor --format json
    says daemon "Permission denied"
    says query_socket "chmod o+x $WORK/run'"
    chmod 755 run
    chmod 660 run/query.sock
    run -1 --separate-stderr as_nobody doctor --format json
    says query_socket "chmod 666 $WORK/run/query.sock"
    says ingest_socket "is open to all"
}

@test "the off file, KSTAT_DISABLE and pauses are found" {
    start_daemon
    KSTAT_DISABLE=1 diagnoses 1 "off_switch=failed launch=skipped"
    touch run/off
    diagnoses 1 "off_switch=failed launch=skipped"
    says off_switch "$WORK/run/off"
    rm run/off
    kstatctl pause --job another
    diagnoses 0 "pauses=warning"
    kstatctl pause
    diagnoses 1 "pauses=failed launch=skipped"
    says pauses "kstatctl resume"
}

@test "a driver that hangs, crashes, fails or has no GPU is a finding" {
    start_daemon
    STANDIN_INIT=hang diagnoses 1 "$NO_DRIVER" --timeout 2s
    says driver "did not finish in 2 s"
    STANDIN_INIT=crash diagnoses 1 "$NO_DRIVER"
    says driver "died"
    STANDIN_INIT=803 diagnoses 1 "$NO_DRIVER"
    says driver "reboot"
    STANDIN_DEVICES=0 CUDA_VISIBLE_DEVICES=9 diagnoses 1 "gpus=failed cupti=skipped launch=skipped"
    says gpus "CUDA_VISIBLE_DEVICES is '9'"
}

@test "an injection that is missing, is not one, or has no place fails" {
    start_daemon
    for library in gone.so work "$KSTAT_BUILD/.libs/libkstat.so"; do
        KSTAT_INJECT=$library diagnoses 1 "injection=failed launch=skipped"
        says injection "$library"
    done
    CUDA_INJECTION64_PATH=/opt/tool.so diagnoses 1 "injection=failed launch=skipped"
    says injection "another tool"
}

@test "a CUPTI that is missing, taken, or too new for the driver or the GPU fails" {
    start_daemon
    local failed="cupti=failed launch=skipped"
    KSTAT_CUPTI=/gone/libcupti.so diagnoses 1 "$failed"
    STANDIN_CUPTI_FAIL=cuptiSubscribe:39 diagnoses 1 "$failed"
    says cupti nsys
    STANDIN_VERSION=12040 KSTAT_CUPTI=$STANDIN_DIR/libcupti.so.13 diagnoses 1 "$failed"
    says cupti "no later than CUDA 12.4"
    STANDIN_MAJOR=7 diagnoses 1 "$failed"
    says cupti "the NVIDIA Stand-in is sm_70"
}

@test "a launch that fails, or is not recorded, says why" {
    start_daemon
    STANDIN_FAIL=cuDevicePrimaryCtxRetain:2 diagnoses 1 "launch=failed"
    says launch CUDA_ERROR_OUT_OF_MEMORY
    STANDIN_CUPTI_FAIL=cuptiActivityEnable:35 diagnoses 1 "launch=failed"
    says launch "ran, but was not recorded"
}
