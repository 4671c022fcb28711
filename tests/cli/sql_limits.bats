#!/usr/bin/env bats
# What a statement cannot do, to the database, the machine and kstatd's other work.

load sql

setup() {
    common_setup
    ASKERS=()
}

teardown() {
    ((${#ASKERS[@]} == 0)) || kill "${ASKERS[@]}" 2>/dev/null || true
    common_teardown
}

daemon_ticks() {
    awk '{ print $14 + $15 }' "/proc/$DAEMON_PID/stat"
}

has_worked_since() {
    (($(daemon_ticks) > $1 + 10))
}

# start_long STATEMENT: returns once kstatd is at work on a statement.
start_long() {
    local ticks
    ticks=$(daemon_ticks)
    kstatctl sql --time-limit 5m "$1" 2>>long.err 3>&- &
    ASKERS+=($!)
    wait_until has_worked_since "$ticks"
}

@test "nothing but SELECT is run, and an archive stays as it was" {
    start_daemon
    produce_sample
    local statement
    while read -r statement; do
        refuses 'only SELECT is allowed' "$statement"
    done <<END
CREATE TABLE t (a)
CREATE TEMP TABLE t AS SELECT * FROM launches
DROP TABLE launches
ATTACH '$WORK/made.db' AS other
ATTACH '$WORK/kstat.db' AS other
VACUUM INTO '$WORK/made.db'
PRAGMA temp_store = FILE
SELECT * FROM pragma_database_list
BEGIN
REINDEX
END
    refuses 'may not be modified' 'DELETE FROM launches'
    refuses 'one statement at a time' "SELECT 1; VACUUM INTO '$WORK/made.db'"
    refuses 'load_extension' "SELECT load_extension('$WORK/none')"
    refuses 'readfile' "SELECT readfile('$WORK/kstatd.log')"
    refuses 'the function zeroblob() is not allowed' 'SELECT zeroblob(9)'
    refuses 'no such table' 'SELECT * FROM chunks'
    [[ ! -e made.db ]]

    stop_daemon
    mkdir archive
    cp kstat.db archive
    gives 12 'SELECT count(*) FROM timeline' --db archive/kstat.db
    same "$(ls archive)" kstat.db
    cmp kstat.db archive/kstat.db
}

@test "the time limit ends a statement, wherever it spends its time" {
    start_daemon
    produce j 0 name=k duration=5 start="$T0" record=20000
    local limit=(--time-limit 100ms --timeout 20s) message='reached its time limit of 100 ms'
    refuses "$message" "$ENDLESS SELECT count(*) FROM n" "${limit[@]}"
    refuses "$message" 'SELECT count(*) FROM launches a, launches b, launches c' "${limit[@]}"

    # No loop of SQLite's runs between these.
    local long="WITH t(s, p) AS MATERIALIZED (SELECT printf('%900000s', ''), printf('%%%30sx', ''))"
    refuses "$message" "$long SELECT max($(yes 's LIKE p,' | head -n 100) 0) FROM t" "${limit[@]}"
    refuses 'trim(): the texts are too long' "$long SELECT trim(s, s) FROM t"
    refuses 'printf(): write a precision' "SELECT printf('%.*c', 2000000000, 'x')"
    gives '1.50 100%,b,2,1,0' "SELECT printf('%.2f %d%%', 1.5, 100), trim('aba', 'a'), instr('ab', 'b'),
        'a%' LIKE 'A!%' ESCAPE '!', 'a' GLOB 'A'"
    gives 20000 'SELECT count(*) FROM launches'
}

@test "the time limit ends a sort that is under way" {
    start_daemon
    local ticks keys
    ticks=$(daemon_ticks)
    keys=$(printf 'i < -%d, ' {1..110})

    # Each comparison goes through all the keys, so sorting takes far longer than making the rows.
    refuses 'reached its time limit' --time-limit 1s "$ENDLESS SELECT (SELECT count(*) FROM
        (SELECT 1 FROM (SELECT i FROM n LIMIT 200000) GROUP BY $keys random())), (SELECT max(i) FROM n)"
    (($(daemon_ticks) - ticks < 2 * $(getconf CLK_TCK)))
}

@test "rows that outgrow SQLite's cache come back whole and in order" {
    start_daemon
    local shuffled="WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 20011),
        t(k, s) AS (SELECT i * 7919 % 20011, printf('%999d', i * 7919 % 20011) FROM n)"
    gives 20011,0 "$shuffled SELECT count(*), sum(s + 0 != k OR k != place - 1)
        FROM (SELECT k, s, row_number() OVER (ORDER BY s) AS place FROM t)"
    gives 20011 "$shuffled SELECT count(DISTINCT s) FROM t"
}

@test "memory, values and results are bounded, and no temporary file is made" {
    mkdir scratch
    touch -d @1000 scratch
    SQLITE_TMPDIR=$WORK/scratch start_daemon
    local wide="printf('%0100000d', i)"
    gives 200 "$ENDLESS SELECT count(*) FROM (SELECT 1 FROM (SELECT i FROM n LIMIT 200) GROUP BY $wide)"
    refuses 'more than 128 MiB of memory' "$ENDLESS SELECT i, $wide FROM n ORDER BY -i"
    same "$(stat -c %Y scratch)" 1000

    refuses 'longer than 1 MiB' "WITH RECURSIVE t(s) AS (SELECT 'x' UNION ALL SELECT s || s FROM t)
        SELECT max(length(s)) FROM t"
    refuses 'a row of the result is longer than 4 MiB' \
        "SELECT s, s, s, s, s FROM (SELECT printf('%900000s', '') AS s)"
    refuses 'the result is larger than 32 MiB' "$ENDLESS SELECT $wide FROM n"
    refuses 'longer than 32 KiB' < <(yes 'SELECT 1;')
    refuses 'too many columns' "SELECT $(seq -s, 121)"

    produce j 0 name=k record=3
    gives 3 'SELECT count(*) FROM launches'
}

@test "launches are stored within the cap while a statement stands in the middle of a scan" {
    start_daemon --max-size 2M
    produce early 0 name=k duration=5 start="$T0" record=100
    start_long "$ENDLESS SELECT (SELECT count(*) FROM n WHERE i > duration_ns) FROM launches"

    # Several times the WAL's share. With a snapshot held, the writer could not go on.
    produce flood 0 name=k duration=700 start="$T0" step=1000000 jitter=999000 record=500000
    shows '[500100,true]' '[.rows[0].launches, .coverage.complete]' summary
    shows '[true,[]]' '.rows[0] | [.db_bytes <= 2097152, .faults]' status
    run -1 grep 'cannot write' kstatd.log
    run -1 has_ended "${ASKERS[0]}"
}

@test "statements leave workers for other questions, and end with their asker or kstatd" {
    start_daemon
    produce j 0 name=k record=3
    start_long "$ENDLESS SELECT count(*) FROM n"
    kill "${ASKERS[0]}"
    gives 3 'SELECT count(*) FROM launches' --timeout 20s

    for _ in 1 2 3; do
        start_long "$ENDLESS SELECT count(*) FROM n"
    done
    shows 3 '.rows[0].launches' summary --timeout 20s
    stop_daemon
    wait_until has_ended "${ASKERS[1]}"
    grep -qE 'kstatd is stopping|went away' long.err
}
