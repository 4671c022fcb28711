load ctl

setup() {
    common_setup
    unset KSTATD
    mkdir tmp
    export TMPDIR=$WORK/tmp
}

make_database() {
    start_daemon
    produce_sample
    produce long '' name=tick record=20000
    stop_daemon
}

tmp_is_empty() {
    [[ -z $(ls -A "$TMPDIR") ]]
}

@test "with no daemon, every command says what to do" {
    for name in status summary kernels launches processes gpus export; do
        run -1 kstatctl "$name" --format json
        same "$output" "kstatctl: no daemon at $KSTAT_SOCKET_DIR: start it with 'systemctl start kstatd', or open a file with --db"
    done
}

@test "the socket of a killed daemon is no daemon" {
    start_daemon
    kill_daemon
    run -1 timeout 10 kstatctl status
    contains "$output" "no daemon at"
}

@test "a stopped daemon is given up on, and answers again when it goes on" {
    start_daemon
    kill -STOP "$DAEMON_PID"
    run -1 timeout 9 kstatctl status
    contains "$output" "it is stopped"
    kill -CONT "$DAEMON_PID"
    same "$(ask '.rows[0].bad_messages' status)" 0
}

@test "--socket-dir comes before the environment" {
    start_daemon
    KSTAT_SOCKET_DIR=$WORK/elsewhere kstatctl --socket-dir "$WORK/run" status
    run -1 kstatctl status --socket-dir "$WORK/$(printf '%0100d' 0)"
    contains "$output" "too long"
}

@test "--db answers with no service, and leaves the file and TMPDIR as they were" {
    make_database
    before=$(sha256sum <kstat.db)
    same "$(ask '.rows[0].launches' summary --db kstat.db --job train)" 7
    same "$(ask '.rows[0].read_only' status --db kstat.db)" true
    same "$(sha256sum <kstat.db)" "$before"
    tmp_is_empty
}

@test "--db works below a TMPDIR too long for a socket" {
    make_database
    TMPDIR=$WORK/tmp/$(printf '%0120d' 0)
    mkdir "$TMPDIR"
    same "$(ask '.rows[0].launches' summary --db kstat.db --job train)" 7
}

@test "--db creates nothing for a query" {
    run -1 kstatctl kernels --db missing.db
    contains "$output" "there is no database missing.db"
    run -1 kstatctl export --db missing.db -o trace.json
    run -1 kstatctl kernels --db tmp
    contains "$output" "it is not a file"
    same "$(ls -A)" tmp
}

@test "--db leaves a file that is no database untouched" {
    echo "some notes" >notes.db
    run -1 kstatctl status --db notes.db
    contains "$output" "cannot open notes.db"
    same "$(<notes.db)" "some notes"
    tmp_is_empty
}

@test "kstatd is found through KSTATD, in ../sbin and in PATH" {
    make_database
    mkdir -p prefix/bin prefix/sbin alone/bin
    cp "$KSTAT_BUILD/kstatctl" prefix/bin
    cp "$KSTAT_BUILD/kstatctl" alone/bin
    ln -s "$KSTAT_BUILD/kstatd" prefix/sbin
    env PATH=/nonexistent prefix/bin/kstatctl status --db kstat.db
    env PATH="$KSTAT_BUILD" alone/bin/kstatctl status --db kstat.db
    env PATH=/nonexistent KSTATD="$KSTAT_BUILD/kstatd" alone/bin/kstatctl status --db kstat.db

    run -1 env KSTATD="$WORK/missing" kstatctl status --db kstat.db
    contains "$output" "$WORK/missing cannot be run"
    tmp_is_empty
}

@test "the private daemon ends with a kstatctl that is killed" {
    make_database
    mkfifo pipe
    kstatctl launches --db kstat.db --format json >pipe 3>&- &
    asker=$!
    exec {reader}<pipe
    read -r -u "$reader"
    private=$(ask '.rows[0].pid' status --socket-dir tmp/kstat.*)
    [[ -e /proc/$private/stat ]]
    kill -KILL "$asker"
    exec {reader}<&-
    wait_until has_ended "$private"
    tmp_is_empty
}
