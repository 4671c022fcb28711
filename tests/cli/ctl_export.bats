# shellcheck disable=SC2154 # bats's run sets $stderr

load ctl

setup() {
    common_setup
    start_daemon
    produce_sample
    mkdir out
}

kernel_events() {
    gzip -dcf "$1" | jq '[.traceEvents[] | select(.cat == "kernel")] | length'
}

files_in() {
    find "$1" -mindepth 1 -printf '%P\n' | LC_ALL=C sort | paste -sd ' '
}

has_partial_file() {
    compgen -G 'out/.kstat-partial.*' >/dev/null
}

has_written() {
    [[ $(find out -name '.kstat-partial.*' -size +0) ]]
}

# Starts an export of several hundred megabytes over an older file, and sets EXPORT_PID.
start_long_export() {
    produce long '' "name=$(printf '%060000d' 0)" duration=1 record=10000
    echo older >out/trace.json.gz
    env --default-signal=INT kstatctl export -o out/trace.json.gz 2>errors 3>&- &
    EXPORT_PID=$!
    wait_until has_partial_file
}

# ends_harmlessly STATUS
ends_harmlessly() {
    local status=0
    wait "$EXPORT_PID" || status=$?
    same "$status" "$1"
    same "$(files_in out)" trace.json.gz
    same "$(<out/trace.json.gz)" older
}

@test "the file's name chooses format and compression, unless --format does" {
    run -0 --separate-stderr kstatctl export -o out/a.json
    same "$output" ""
    contains "$stderr" "wrote 12 launches to out/a.json"
    same "$(kernel_events out/a.json)" 12

    kstatctl export -oout/a.json.gz
    gzip -dc out/a.json.gz | cmp - out/a.json
    kstatctl export --output out/a.CSV.gz
    same "$(gzip -dc out/a.CSV.gz | head -c 19)" kernel_name,grid_x,
    kstatctl --format json export -o out/b.csv --limit 5
    same "$(jq length out/b.csv)" 5
    same "$(files_in out)" "a.CSV.gz a.json a.json.gz b.csv"
}

@test "standard output, descriptors and pipes are written directly" {
    kstatctl export >expected
    same "$(kernel_events expected)" 12
    kstatctl export -o - | cmp - expected

    echo before >appended
    kstatctl export -o /dev/stdout >>appended
    kstatctl export -o /dev/fd/7 7>>appended
    cat - expected expected <<<before | cmp - appended

    mkfifo out/pipe
    cat out/pipe >received 3>&- &
    kstatctl export -o out/pipe
    wait $!
    cmp received expected
    [[ -p out/pipe ]]
}

@test "a new file follows the umask, and a replaced one keeps its mode and its link" {
    (umask 027 && kstatctl export -o out/new.json)
    same "$(stat -c %a out/new.json)" 640

    install -m 604 /dev/null out/target.json
    ln -s target.json out/link.json
    kstatctl export -o out/link.json
    [[ -L out/link.json ]]
    same "$(stat -c %a out/target.json) $(kernel_events out/target.json)" "604 12"
}

@test "an empty selection gives a valid file, and says so" {
    run -0 kstatctl export --job none -o out/empty.json
    contains "$output" "no launches match"
    same "$(kernel_events out/empty.json)" 0
    run -0 kstatctl export --job none --split rank -o out/ranks/
    contains "$output" "no file was written"
    same "$(files_in out)" empty.json
}

@test "--split rank gives each rank a file, on one time base" {
    run -0 kstatctl export --split rank -o out/t.json.gz
    contains "$output" "12 launches to 3 files"
    same "$(files_in out)" "t-rank-0.json.gz t-rank-1.json.gz t-rank-none.json.gz"
    for expected in "0 0 6" "1 1 1" "none null 5"; do
        file=out/t-rank-${expected%% *}.json.gz
        same "$(gzip -dc "$file" | jq .distributedInfo.rank) $(kernel_events "$file")" "${expected#* }"
        same "$(gzip -dc "$file" | field baseTimeNanoseconds)" $((T0 + 1))
    done
}

@test "--split rank fills a folder, and follows the filters" {
    mkdir out/v1.0
    kstatctl export --split rank --job train -o out/v1.0
    kstatctl export --split rank --rank 1 --format csv -o out/new
    same "$(files_in out)" "new new/rank-1.csv v1.0 v1.0/rank-0.json v1.0/rank-1.json"
}

@test "a split that fails at one rank replaces none" {
    echo older >out/rank-0.json
    mkdir out/rank-1.json
    run -1 kstatctl export --split rank -o out
    contains "$output" "cannot write out/rank-1.json"
    same "$(files_in out) $(<out/rank-0.json)" "rank-0.json rank-1.json older"
}

@test "a file that cannot be written is an error, and leaves nothing" {
    run -1 kstatctl export -o out/missing/a.json
    contains "$output" "cannot write out/missing/a.json: No such file"
    run -1 kstatctl export -o /dev/full
    contains "$output" "No space left"

    echo older >out/a.json
    run -1 bash -c 'ulimit -f 1; kstatctl export -o out/a.json'
    contains "$output" "File too large"
    same "$(files_in out) $(<out/a.json)" "a.json older"
}

@test "an export never replaces a database" {
    for file in kstat.db kstat.db-wal kstat.db-shm; do
        run -1 kstatctl export -o "$file"
        contains "$output" "$file holds a database"
    done
    stop_daemon
    run -1 kstatctl export --db kstat.db -o ./kstat.db
    contains "$output" "holds a database"
    same "$(ask '.rows[0].launches' summary --db kstat.db)" 12
}

@test "an interrupt leaves the older file" {
    start_long_export
    kill -INT "$EXPORT_PID"
    ends_harmlessly 130
}

@test "a daemon that dies midway leaves the older file" {
    start_long_export
    kill_daemon
    ends_harmlessly 1
    contains "$(<errors)" "went away"
}

@test "an export that is suspended past the daemon's patience names that cause" {
    stop_daemon
    start_daemon --stall-timeout 2s
    start_long_export
    wait_until has_written
    kill -STOP "$EXPORT_PID"
    sleep 5
    kill -CONT "$EXPORT_PID"
    ends_harmlessly 1
    contains "$(<errors)" "not read in time"
}

@test "a daemon that stops midway is given up on" {
    start_long_export
    kill -STOP "$DAEMON_PID"
    ends_harmlessly 1
    contains "$(<errors)" "it is stopped"
}

@test "--timeout bounds the wait for one reply" {
    produce long '' "name=$(printf '%060000d' 0)" duration=1 record=1000
    mkfifo out/pipe
    kstatctl export --timeout 1s -o out/pipe 2>errors 3>&- &
    exporter=$!
    { head -c 1 && kill -STOP "$DAEMON_PID" && cat; } <out/pipe >/dev/null
    wait "$exporter" && false
    contains "$(<errors)" "has not finished its answer in 1 s"
}

@test "a trace too large for a browser is warned of at its start" {
    produce long '' "name=$(printf '%060000d' 0)" duration=1 record=33000
    kstatctl export --job long 2>errors | head -c 100 >/dev/null
    contains "$(<errors)" "about 2.0 GB"
    contains "$(<errors)" "--since"
    kstatctl export --job long --limit 100 2>errors >/dev/null
    same "$(<errors)" ""
}
