#!/usr/bin/env bats
# What the views of `kstatctl sql` hold, and how it is printed.

load sql

DOC=$BATS_TEST_DIRNAME/../../docs/sql.md

import_job() {
    python3 "$BATS_TEST_DIRNAME/../tools/make_job.py" "$@"
    kstatctl import "$1" >/dev/null
}

@test "the views hold what was recorded, and null for what was not" {
    start_daemon
    produce_sample
    gives "$((T0 + 1)),1000,$((T0 + 1001)),$RANK0_PID,train,0,0,4,256,32,1,,scale(float*)" \
        'SELECT start_ns, duration_ns, end_ns, pid, job, rank, gpu_index, grid_x, block_x,
            register_count, theoretical_occupancy, achieved_occupancy, kernel_name
         FROM launches LIMIT 1'
    gives '5,0,0,0,0' "SELECT count(*), count(duration_ns), count(end_ns), count(rank), count(gpu_id)
        FROM launches WHERE job = 'serve'"
    gives '2025-06-30T03:12:00.002000Z,30,8x1x1,256x1x1,gemm' \
        'SELECT time, duration_us, grid, block, kernel_name FROM timeline WHERE rank = 1'
    gives 'gemm,gemm,3,3,70000,0.2 scale(float*),_Z5scalePf,4,4,8000, tick,tick,5,0,,' \
        'SELECT name, raw_name, launches, timed, total_ns, achieved_occupancy FROM kernels ORDER BY name'
    gives '4,3,3000 8,1,5000' "SELECT grid_x, s.launches, s.total_ns FROM shapes AS s
        JOIN kernels USING (kernel_id) WHERE name LIKE 'SCALE%' ORDER BY 1"
    gives 'serve,,closed,5 train,0,closed,6 train,1,closed,1' \
        'SELECT job, rank, state, launches FROM processes ORDER BY 1, 2'
    gives ',,5 NVIDIA A100,108,1 NVIDIA H100,132,6' 'SELECT gpu_name, sm_count, launches FROM gpus ORDER BY 1'
    gives "$T0,60000000000,12,78000" 'SELECT minute_ns, span_ns, sum(launches), sum(total_ns) FROM minutes GROUP BY 1'
}

@test "the filters narrow every view" {
    start_daemon
    produce_sample
    local counts='SELECT (SELECT count(*) FROM launches), (SELECT count(*) FROM timeline),
        (SELECT total(launches) FROM minutes), (SELECT count(*) FROM processes),
        (SELECT count(*) FROM gpus), (SELECT count(*) FROM kernels), (SELECT count(*) FROM shapes)'
    gives 12,12,12,3,3,3,4 "$counts"
    gives 7,7,7,2,2,2,3 "$counts" --job train
    gives 4,4,4,1,1,1,2 "$counts" --kernel scale
    gives 1,1,1,1,1,1,1 "$counts" --gpu A100
    gives 2,2,2,1,1,1,1 "$counts" --since @1751253120.001 --until @1751253120.002

    contains "$(kstatctl sql --job trian 'SELECT * FROM launches')" "Searched for: job 'trian'"
    same "$(kstatctl sql --job train 'SELECT * FROM launches WHERE rank = 9')" "No rows."
}

@test "holes are rows, and coverage tells of them" {
    start_daemon
    KSTAT_BUFFER_SIZE=64K produce lossy 0 name=k start="$T0" duration=7 flood=20000
    local dropped=$PRODUCER_DROPPED
    produce killed 0 name=k start="$T0" record=1 vanish=1
    ((dropped > 0))
    wait_until gives "killed,no_goodbye,0 lossy,buffer_full,$dropped" \
        'SELECT job, cause, sum(dropped) FROM holes GROUP BY 1, 2'
    gives 20000 "SELECT launches + dropped FROM processes WHERE job = 'lossy'"
    contains "$(<notes)" "ran out of buffer"
    gives 0 'SELECT count(*) FROM holes' --until @1000
    shows "[false,$dropped]" '.coverage | [.complete, .dropped]' sql 'SELECT count(*) FROM launches'
}

@test "totals answer where launches are gone, and launches say that they are" {
    start_daemon --max-size 1M
    produce big 0 name=k gpu=0 duration=700 start="$T0" step=1000000 jitter=999000 record=600000
    wait_until is_rolled_up
    local window=(--since @1751253130 --until @1751253190)
    local verdict='[.rows[0].n, (.coverage | .complete, .widened, .only_totals_left)]'

    gives 10,60000,60000 'SELECT count(*), min(launches), max(launches) FROM minutes'
    shows '[600000,true,false,false]' "$verdict" sql 'SELECT launches AS n FROM kernels'
    shows '[120000,true,true,false]' "$verdict" sql "${window[@]}" 'SELECT sum(launches) AS n FROM minutes'
    shows '[0,false,false,true]' "$verdict" sql "${window[@]}" 'SELECT count(*) AS n FROM launches'
    shows '[1000,true,false,false]' "$verdict" \
        sql "SELECT count(*) AS n FROM launches WHERE start_ns >= time_ns('@1751253719')"
}

@test "an hour whose rollups were joined is one row of minutes" {
    start_daemon --hourly-after 1s
    produce old 0 name=k duration=5 start="$T0" step=30000000000 record=100
    local hour=$((T0 - 12 * 60000000000))
    wait_until gives "$hour,3600000000000,96 $((hour + 3600000000000)),3600000000000,4" \
        'SELECT minute_ns, span_ns, launches FROM minutes'
    gives "$hour,4" 'SELECT minute_ns, launches FROM minutes' --since @1751253180 --until @1751253300
    gives 96 "SELECT launches FROM minutes WHERE minute_ns = $hour"
    gives 4 "SELECT launches FROM minutes WHERE minute_ns > $hour"
}

@test "a minute with more shapes than are held at once has each of them once" {
    start_daemon
    local shapes
    mapfile -t shapes < <(seq -f $'grid=%.0f\nrecord=1' 30000)
    produce j 0 name=k duration=5 start="$T0" "${shapes[@]}"
    gives 30000,30000,150000 'SELECT count(*), count(DISTINCT shape_id), sum(total_ns) FROM minutes'
}

@test "a damaged chunk is left out and reported" {
    start_daemon
    produce j 0 name=k duration=5 start="$T0" step=60000000000 record=2
    wait_until is_rolled_up
    sqlite3 -cmd '.timeout 5000' kstat.db "UPDATE chunks SET data = zeroblob(40) WHERE first_ns = $T0"
    shows '[1,false,1]' '[.rows[0].n, .coverage.complete, .coverage.damaged_chunks]' \
        sql 'SELECT count(*) AS n FROM launches'
}

@test "every kind of value and column name comes out whole" {
    start_daemon
    local escape=$'\e'
    local statement="SELECT 9223372036854775807 AS a, -9223372036854775808 AS a, NULL AS 'a:2',
        x'00ff' AS '\"', 9e999 AS ',', -9e999 AS '', CAST(x'ff0041' AS TEXT) AS '=1', '12' AS n,
        0.1 AS r, x'' AS b, char(27) || '[2J' AS '$escape'"
    contains "$(kstatctl sql --format json "$statement")" \
        '{"a": 9223372036854775807, "a:2": -9223372036854775808, "a:2:2": null, "\"": "X'"'00FF'"'", ",": "Infinity", "": "-Infinity", "=1": "\\xff\\x00A", "n": "12", "r": 0.1, "b": "X'"''"'", "\u001b": "\u001b[2J"}'
    contains "$(kstatctl sql --format csv "$statement")" $'a,a:2,a:2:2,"""",",",,\'=1,n,r,b,'
    same "$(kstatctl sql "$statement" | grep -c "$escape")" 0

    produce j 0 name=k stream=18446744073709551615 record=1 stream=18446744073709551614 record=1
    gives 18446744073709551615 "SELECT stream FROM launches WHERE stream = '18446744073709551615'"
}

@test "a table counts the rows that it leaves out, and turns on its side when too wide" {
    start_daemon
    contains "$(kstatctl sql "$ENDLESS SELECT i FROM n LIMIT 25")" "... and 5 more"
    contains "$(kstatctl sql "$ENDLESS SELECT i FROM n")" "... and at least "
    gives '1 2' "$ENDLESS SELECT i FROM n LIMIT 9" --limit 2
    same "$(COLUMNS=12 kstatctl sql 'SELECT 1 AS first, 2 AS second')" $'first   1\nsecond  2'
    same "$(kstatctl sql "SELECT $(seq -s, 120)" | tail -n 1 | wc -w)" 120
}

@test "a result of several pages is whole" {
    start_daemon
    kstatctl sql --format csv "$ENDLESS SELECT i, printf('%0500d', i) FROM n LIMIT 6000" >out.csv
    same "$(tail -n +2 out.csv | cut -d, -f1)" "$(seq 6000)"
}

@test "the statement can come from standard input, and errors point at their place" {
    start_daemon
    gives 7 <<<$'-- why\nSELECT 7; -- done\n;'
    gives 8 - <<<'SELECT 8'
    refuses "line 2, column 8, at 'nmae FROM kernels': no such column: nmae" $'SELECT\n  \'é\', nmae FROM kernels'
    refuses "line 1, column 10, at 'FORM 2': give one statement at a time" 'SELECT 1;FORM 2'
    refuses 'no such column: nmae' 'SELECT "nmae" FROM kernels'
    refuses 'no such table: cells; the views are launches,' 'SELECT * FROM cells'
    refuses 'the statement is empty' </dev/null
    refuses 'has a parameter' 'SELECT ?'
    refuses 'byte 9 of the statement is NUL or not UTF-8' < <(printf 'SELECT 1\0, 2')
    refuses 'integer overflow' 'SELECT abs(-9223372036854775808)'
    refuses 'time_ns(): give a time' "SELECT time_ns('soon')"
    run -2 kstatctl sql --time-limit 6m 'SELECT 1'
}

@test "a planted slow GPU is found, and none in a healthy job" {
    start_daemon
    import_job slow --slow-gpu 2=20
    import_job healthy
    local statement="WITH means AS (SELECT rank, sum(total_ns) / sum(timed) AS ns FROM minutes
        WHERE kernel_name LIKE '%gemm%' GROUP BY rank)
        SELECT rank FROM means WHERE ns > 1.1 * (SELECT min(ns) FROM means)"
    gives 2 "$statement" --job slow
    gives '' "$statement" --job healthy
}

@test "real recordings give their expected totals, from launches and from rollups" {
    need_corpus
    local name file launches kernels total min max first
    for name in a100-nccl b200-eager v100-19k-launches; do
        read -r file launches kernels total _ min max first < <(grep "^kineto/$name" "$KSTAT_CORPUS/expected.tsv")
        kstatctl import --db "$name.db" "$KSTAT_CORPUS/$file"
        local expected=$launches,$kernels,$total,$min,$max,$first
        gives "$expected $expected $expected" --db "$name.db" "
            SELECT count(*), count(DISTINCT kernel_id), sum(duration_ns), min(duration_ns),
                max(duration_ns), min(start_ns) FROM launches
            UNION ALL SELECT sum(launches), count(DISTINCT kernel_id), sum(total_ns), min(min_ns),
                max(max_ns), min(first_ns) FROM minutes
            UNION ALL SELECT sum(launches), count(*), sum(total_ns), min(min_ns), max(max_ns),
                min(first_ns) FROM kernels"
    done
}

@test "every example in the manual finds something" {
    start_daemon
    import_job job
    produce killed 0 name=k record=1 vanish=1
    wait_until gives 1 'SELECT count(*) FROM holes'
    awk '/^```sql/ { file = "example-" ++n; next } /^```/ { file = "" } file { print >file }' "$DOC"
    [[ -e example-7 ]]
    for example in example-*; do
        shows true '.rows | length > 0' sql <"$example"
    done
}

# documented FIRST_CELL: the words in the last cell of that row, with the groups spelled out.
documented() {
    local word
    grep -F -m1 "| $1 |" "$DOC" | awk -F'|' '{ print $(NF - 1) }' | tr -d '`' | xargs -n1 |
        while read -r word; do
            if [[ $word == \** ]]; then documented "$word"; else echo "$word"; fi
        done
}

@test "the manual lists exactly the columns of each view" {
    start_daemon
    for view in launches timeline minutes processes gpus kernels shapes holes; do
        same "$(kstatctl sql --format csv "SELECT * FROM $view" 2>/dev/null | tr -d '\r')" \
            "$(documented "\`$view\`" | paste -sd,)"
    done
    gives 8 'SELECT count(*) FROM sqlite_schema'
}
