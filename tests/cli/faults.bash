# Shared by the tests of faults: producers that keep their own books, and disks that go wrong.

load common

setup() {
    common_setup
    PRODUCERS=()
    HOLDER=
}

teardown() {
    ((${#PRODUCERS[@]} == 0)) || kill -KILL "${PRODUCERS[@]}" 2>/dev/null || true
    [[ -z $HOLDER ]] || kill -KILL "$HOLDER"
    common_teardown
}

# start_producers BUFFER_SIZE...: one for each size.
start_producers() {
    local size
    for size; do
        KSTAT_BUFFER_SIZE=$size "$KSTAT_BUILD/tests/tools/busy_producer" >>books.json 3>&- &
        PRODUCERS+=($!)
    done
}

wait_for_producers() {
    local pid
    for pid in "${PRODUCERS[@]}"; do
        wait "$pid"
    done
    PRODUCERS=()
}

status_of() {
    kstatctl status --format json | field "$1"
}

# has KEY OPERATOR NUMBER
has() {
    test "$(status_of "$1")" "$2" "$3"
}

books_total() {
    jq -s "map(.$1) | add" books.json
}

totals_equal_books() {
    local summary
    summary=$(kstatctl summary --format json)
    same "$(jq '.rows[0].launches' <<<"$summary")" "$(books_total accepted)"
    same "$(jq '.rows[0].total_ns' <<<"$summary")" "$(books_total total_ns)"
    same "$(jq .coverage.dropped <<<"$summary")" "$(books_total refused)"
    same "$(kstatctl processes --format json | jq -c '.rows | map([.pid, .launches, .dropped]) | sort')" \
        "$(jq -sc 'map([.pid, .accepted, .refused]) | sort' books.json)"
}

store_equals_books() {
    totals_equal_books
    shows "$(jq -s 'all(.refused == 0)' books.json)" .coverage.complete summary
    same "$(status_of stored_launches)" "$(books_total accepted)"
}

stop_producers() {
    kill -TERM "${PRODUCERS[@]}"
    wait_for_producers
}

# store_launch START_NS DURATION_NS
store_launch() {
    echo "[{\"kernel_name\": \"k\", \"start_ns\": $1, \"duration_ns\": $2}]" |
        kstatctl import - >/dev/null
}

launches_arrive() {
    wait_until has stored_launches -gt "$(status_of stored_launches)"
}

# has_faults JSON_ARRAY_OF_NAMES
has_faults() {
    shows "$1" '.rows[0].faults | map(.name)' status 2>/dev/null
}

# logged TIMES TEXT
logged() {
    same "$(grep -cF "$2" kstatd.log)" "$1"
}

# smash OFFSET LENGTH
smash() {
    head -c "$2" /dev/zero | tr '\0' '\252' |
        dd of=kstat.db bs=4k seek="$1" oflag=seek_bytes conv=notrunc status=none
}

# smash_table NAME: its root page.
smash_table() {
    local page
    page=$(sqlite3 kstat.db "SELECT rootpage FROM sqlite_schema WHERE name = '$1'")
    smash $(((page - 1) * 4096)) 4096
}

is_whole() {
    same "$(sqlite3 "$1" 'PRAGMA integrity_check; PRAGMA foreign_key_check')" ok
}

# From here on kstatd runs on tests/standin/disk.c, which does as it is told by `disk`.
use_failing_disk() {
    # shellcheck disable=SC2317 # start_daemon calls it, in a subshell
    kstatd() {
        DISK_PATH=$WORK/kstat.db DISK_ORDER=$WORK/order \
            LD_PRELOAD=$KSTAT_BUILD/tests/standin/.libs/libdisk.so \
            ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0 exec "$KSTAT_BUILD/kstatd" "$@"
    }
}

# disk [CALL N EFFECT [TIMES]]: with no order, it works again.
disk() {
    rm -f order.done
    echo "$*" >order.new
    mv order.new order
}

disk_has_struck() {
    [[ -s order.done ]]
}

answers_or_has_ended() {
    has_ended "$DAEMON_PID" || daemon_answers
}

# Like start_daemon, for a daemon that may be killed before it answers.
start_doomed_daemon() {
    kstatd --config /dev/null --socket-dir "$KSTAT_SOCKET_DIR" --db "$WORK/kstat.db" "$@" \
        2>>"$WORK/kstatd.log" 3>&- &
    DAEMON_PID=$!
    wait_until answers_or_has_ended
}

reap_killed_daemon() {
    local status=0
    wait_until has_ended "$DAEMON_PID"
    wait "$DAEMON_PID" 2>/dev/null || status=$?
    DAEMON_PID=
    same "$status" 137
}

# use_small_disk SIZE: from here on kstatd sees a tmpfs at small/, and we see it at $SMALL.
use_small_disk() {
    mkdir small
    unshare -rm mount -t tmpfs none small 2>/dev/null ||
        skip "this user cannot mount a tmpfs in a namespace of its own"
    unshare -rm sh -c "mount -t tmpfs -o size=$1 none small && : >mounted && exec sleep 300" 3>&- &
    HOLDER=$!
    disown "$HOLDER"
    wait_until test -e mounted
    SMALL=/proc/$HOLDER/root$WORK/small

    # shellcheck disable=SC2317 # as above
    kstatd() {
        exec nsenter -t "$HOLDER" -U -m --preserve-credentials "$KSTAT_BUILD/kstatd" "$@" \
            --db "$WORK/small/kstat.db" --min-free 0
    }
}

fill_small_disk() {
    contains "$(dd if=/dev/zero of="$SMALL/ballast" bs=4k 2>&1)" "No space left"
}
