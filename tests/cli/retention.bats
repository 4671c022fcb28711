# The cap, the floor and expiry, with a real daemon and real floods.
# shellcheck disable=SC2154,SC2034 # run sets $stderr, and faults.bash reads PRODUCERS

load faults
load users

START=1790000040000000000 # the start of a minute

# flood JOB COUNT [KEY=VALUE...]: 1,000 launches a second of its own time, in about 3 bytes each.
flood() {
    KSTAT_JOB=$1 "$KSTAT_BUILD/tests/tools/scripted_producer" name=k gpu=0 duration=700 \
        start="$START" step=1000000 jitter=999000 "${@:3}" record="$2" >/dev/null
}

# watch_size FILE: until `watching` is removed, notes the largest size of its files in `peak`.
watch_size() {
    : >watching
    python3 - "$1" 3>&- <<'END' &
import glob, os, sys, time
peak = 0
while os.path.exists("watching"):
    peak = max(peak, sum(map(os.path.getsize, glob.glob(sys.argv[1] + "*"))))
    time.sleep(0.001)
print(peak, file=open("peak", "w"))
END
    WATCHER=$!
}

peak_size() {
    rm watching
    wait "$WATCHER"
}

@test "a flood stays within the cap, and leaves exact totals and the newest launches" {
    start_daemon --max-size 2M
    watch_size kstat.db
    flood big 1500000
    peak_size
    (($(<peak) > 1048576 && $(<peak) <= 2097152))

    shows '[1500000,1050000000,1050000000]' '.rows[0] | [.launches, .total_ns, .busy_ns]' summary
    shows '[true,"minute",false]' '.coverage | [.complete, .resolution, .widened]' summary
    shows '[1500000,1050000000]' '.rows[0] | [.launches, .busy_ns]' jobs
    shows '[1500000,null]' '.rows[0] | [.launches, .busy_ns]' summary --kernel k
    shows '[true,true,[]]' '.rows[0] | [.capacity_hours > 0, .launches_per_second > 0, .faults]' status
    contains "$(kstatctl status)" "Hours that fit"

    wait_until has pending_launches -eq 0
    local from stored
    from=$(kstatctl summary --format json | field exportable_from_ns)
    stored=$(status_of stored_launches)
    ((stored > 100000 && stored < 750000))
    shows "[$stored,true,\"launch\"]" '[.rows[0].launches, .coverage.complete, .coverage.resolution]' \
        summary --since "@${from:0:10}.${from:10}"

    run -0 --separate-stderr kstatctl export --format csv -o all.csv
    contains "$stderr" "incomplete. Every launch is kept only from"
    same "$(wc -l <all.csv)" $((stored + 1))
}

@test "a batch that is too large for one transaction under the cap is stored in parts, once" {
    start_daemon --max-size 2M
    flood sparse 2000 step=60000000000
    shows '[2000,1400000,true]' '[.rows[0].launches, .rows[0].total_ns, .coverage.complete]' summary
    run -1 grep 'cannot write' kstatd.log
    kill_daemon # a stop would first roll up every minute
}

@test "a window that cuts through deleted launches is widened to minutes, and says so" {
    start_daemon --max-size 1M
    flood big 600000
    local window=(--since @1790000050 --until @1790000110)
    shows '[120000,true,true]' '[.rows[0].launches, .coverage.widened, .coverage.complete]' \
        summary "${window[@]}"
    same "$(kstatctl summary --format json "${window[@]}" | field since_ns)" "$START"
    contains "$(TZ=UTC kstatctl kernels "${window[@]}")" "widened"
    shows '["unchanged",120000,true,false]' '[.rows[0].verdict, .rows[0].launches,
        .run.coverage.widened, .baseline.coverage.widened]' diff "${window[@]}" --against-job big \
        --against-since @0 --against-until @1800000000
    shows '[[],false,true]' '[.rows, .coverage.complete, .coverage.only_totals_left]' \
        launches "${window[@]}"
}

@test "one user's flood leaves another's history, and its own last crash, to be exported" {
    need_users
    start_daemon --max-size 2M
    produce_as "$ALICE" quiet name=k start="$START" step=10000000 jitter=999000 record=30000
    produce_as "$BOB" crashed name=k start="$START" step=10000000 jitter=999000 record=30000 vanish=1
    produce_as "$BOB" flood name=k start="$START" step=1000000 jitter=999000 record=1200000

    shows '[30000,true]' '[(.rows | length), .coverage.complete]' launches --job quiet
    shows '[1000,"launch"]' '[(.rows | length), .coverage.resolution]' \
        launches --job crashed --since @1790000330
    shows '[30000,"minute"]' '[.rows[0].launches, .coverage.resolution]' summary --job crashed
    sees "$ALICE" '[30000,null]' '.rows[0] | [.stored_launches, .capacity_hours]' status
}

@test "a lower cap shrinks the files on a reload, and keeps the totals" {
    echo "max-size = 1G" >kstatd.conf
    start_daemon --config kstatd.conf
    flood big 1200000
    has db_bytes -gt 3000000

    echo "max-size = 2M" >kstatd.conf
    kill -HUP "$DAEMON_PID"
    wait_until has db_bytes -le 2097152
    flood more 1000
    shows '[1201000,true]' '[.rows[0].launches, .coverage.complete]' summary
}

@test "rollups become hourly and expire as the settings say" {
    start_daemon --hourly-after 1s
    flood old 150000
    count_rows() {
        same "$(sqlite3 -readonly kstat.db "SELECT count(*) FROM $1")" "$2"
    }
    wait_until count_rows hours 1
    wait_until count_rows segments 0
    shows '[60000,false]' '[.rows[0].launches, .coverage.widened]' \
        summary --since @1790000050 --until @1790000110
    stop_daemon

    start_daemon --hourly-after 1s --keep-for 2s
    wait_until shows '[0,0,0]' '.rows[0] | [.stored_launches, .processes, .kernels]' status
    shows true .coverage.complete summary
    shows false .coverage.complete summary --since @1790000050
    contains "$(kstatctl summary --since @1790000050)" "no longer kept"
}

free_bytes() {
    echo $(($(stat -f -c '%a * %S' "$SMALL")))
}

@test "the floor of free disk holds under a larger cap, and a full disk costs no launch" {
    use_small_disk 8m
    # shellcheck disable=SC2317 # start_daemon calls it
    kstatd() {
        exec nsenter -t "$HOLDER" -U -m --preserve-credentials "$KSTAT_BUILD/kstatd" "$@" \
            --db "$WORK/small/kstat.db" --min-free 5M
    }
    start_daemon
    watch_size "$SMALL/kstat.db"
    flood big 1500000
    peak_size
    (($(<peak) > 1572864 && $(<peak) <= 3145728))
    shows 1500000 '.rows[0].launches' summary

    wait_until has pending_launches -eq 0
    local stored
    stored=$(status_of stored_launches)
    head -c $(($(free_bytes) - 500000)) /dev/zero >"$SMALL/filler"
    flood waits 1000 3>&- &
    PRODUCERS=($!)
    wait_until shows '["write"]' '.rows[0].faults | map(.name)' status
    contains "$(kstatctl status)" "the disk is full"
    same "$(status_of stored_launches)" "$stored"

    rm "$SMALL/filler"
    wait_for_producers
    shows 1501000 '.rows[0].launches' summary
    same "$(grep -c 'cannot write' kstatd.log) $(grep -c 'again' kstatd.log)" "1 1"
}

@test "another program that pins the WAL cannot push the files past the cap" {
    start_daemon --max-size 2M
    flood first 10
    mkfifo commands
    sqlite3 -readonly kstat.db <commands >pinned 3>&- &
    HOLDER=$!
    exec 4>commands
    echo "BEGIN; SELECT count(*) FROM processes;" >&4
    wait_until test -s pinned

    watch_size kstat.db 4>&-
    flood second 300000 3>&- 4>&- &
    PRODUCERS=($!)
    wait_until shows '["write"]' '.rows[0].faults | map(.name)' status
    contains "$(kstatctl status)" "another program"
    exec 4>&-
    wait "$HOLDER"
    HOLDER=
    wait_for_producers
    peak_size
    (($(<peak) <= 2097152))
    shows 300010 '.rows[0].launches' summary
}
