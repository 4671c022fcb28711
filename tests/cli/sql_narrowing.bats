#!/usr/bin/env bats
# Constraints on the views cut the work, and never change the result.

load sql

MINUTE=60000000000

# Four processes with a chunk in each of five minutes. Each has three launches that are alike.
setup() {
    common_setup
    start_daemon
    local jobs=(4711 04711 train Train) rank
    for rank in 0 1 2 3; do
        produce "${jobs[rank]}" "$rank" gpu=$((rank % 2)) name=k duration=5 \
            start=$((T0 + rank)) step=10000000000 record=29 step=0 record=3
    done
    wait_until is_rolled_up
}

# reads CHUNKS LAUNCHES FROM...
reads() {
    shows "[$1,$2]" '[.chunks_read, .rows[0].n]' sql "SELECT count(*) AS n FROM ${*:3}"
}

# agrees VIEW VALUE: for each condition on standard input. Inside CASE, the view never hears of one.
agrees() {
    local condition pairs='' count=0 select="SELECT count(*) || '/' || total($2) FROM $1 WHERE"
    while read -r condition; do
        echo "$((++count)): $condition"
        pairs+="${pairs:+ UNION ALL }SELECT $count AS number,
            ($select $condition) AS a, ($select CASE WHEN $condition THEN 1 END) AS b"
    done
    gives "$count," "SELECT count(*),
        group_concat(iif(a = b, NULL, number || ': ' || a || ' against ' || b)) FROM ($pairs)"
}

@test "time and process constraints cut the chunks that are decoded" {
    reads 20 128 launches
    reads 20 32 'launches WHERE CASE WHEN rank = 1 THEN 1 END'
    reads 5 32 'launches WHERE rank = 1'
    reads 5 32 "launches WHERE pid = $PRODUCER_PID"
    reads 5 32 "timeline WHERE job = 'train'"
    reads 10 32 'launches WHERE job = 4711'
    reads 10 64 "launches WHERE rank IN (0, '3', 9)"
    reads 10 64 "launches WHERE job IN ('train', 'Train', 'other')"
    reads 10 64 'launches WHERE gpu_index = 1'
    reads 4 32 "launches WHERE start_ns >= $((T0 + 4 * MINUTE))"
    reads 4 24 "launches WHERE start_ns BETWEEN $T0 AND '$((T0 + MINUTE - 1))'"
    reads 1 1 "launches WHERE start_ns = $((T0 + 2)) AND rank >= 2"
    reads 0 0 'launches WHERE start_ns < NULL'
    reads 5 32 'processes JOIN launches USING (process_id) WHERE processes.rank + 0 = 2'
    reads 4 3 '(SELECT * FROM launches ORDER BY start_ns LIMIT 3)'
    reads 0 20 minutes
}

@test "constraints on time give what a plain scan gives, whatever the operand" {
    local t=$((T0 + MINUTE + 1))
    agrees launches 'start_ns % 1000000007' <<END
start_ns > $t
start_ns >= $t AND start_ns < $t + 1
start_ns <= '$t'
start_ns = ' $t '
start_ns > $t.0
start_ns <= 1.75125318e18
start_ns < 'soon'
start_ns >= x'00'
start_ns > -9e999 AND start_ns < 9e999
start_ns <= 9223372036854775807 AND start_ns > -9223372036854775808
start_ns >= 9223372036854775807
start_ns < 0
start_ns IN ($t, '$t', $T0, $T0.0, NULL, 'x', 'y', 1.5)
start_ns IN (SELECT max(start_ns) FROM launches GROUP BY rank)
start_ns < $t OR start_ns > $((T0 + 3 * MINUTE)) OR rank = 2
start_ns = $t OR start_ns > $((T0 + 4 * MINUTE)) OR (start_ns > $((T0 + 3 * MINUTE)) AND rank = 1)
start_ns NOT BETWEEN $T0 AND $t
END
    agrees minutes 'launches * (minute_ns % 1000000007)' <<END
minute_ns >= $t
minute_ns <= $t AND rank = '1'
minute_ns IN ($T0, $t, $T0.0) OR rank = 3
minute_ns = $T0 OR (minute_ns < $t AND rank = 1)
minute_ns < -5
minute_ns > 'soon'
END
}

@test "constraints on processes give what a plain scan gives, whatever the operand" {
    agrees launches 'rank + 1' <<'END'
rank = '1'
rank = 1.0
rank = 1.5
rank > 0.5 AND rank <= 2.5
rank < 'one'
rank = x'31'
rank IN (1, '1', 1.0, 1.5, 2.5, NULL, 'a', 'b')
rank NOT IN (1, 2)
(rank, gpu_index) IN (VALUES (1, 1), (1, 0), (2, 0))
process_id = 1 OR process_id = 2 OR rank = 1
job = 4711
job = 4711.0
job = CAST(4711 AS INTEGER)
job = CAST(4711 AS REAL)
job = '4711'
job = 'train' COLLATE NOCASE
job = 'train ' COLLATE RTRIM
job = 'train' || char(0)
job = CAST('train' AS BLOB)
job IN (4711, '4711', 'train', NULL)
job COLLATE NOCASE IN ('TRAIN', 'train')
job IN (SELECT job FROM processes WHERE rank > 1)
job IN (SELECT CAST(4711 AS INTEGER))
job IN ('train') OR job IN ('4711', 'Train')
(job, rank) IN (SELECT job, rank FROM processes WHERE rank > 1)
job > 'T'
END
    agrees processes 'rank + 1' <<'END'
process_id = '2'
process_id BETWEEN 1.5 AND 3
process_id IN (1, 1.5, 2, 'x') OR rank = 1
END
}

@test "launches come in order of start, also through IN" {
    local order='SELECT start_ns, rank FROM launches WHERE rank IN (3, 0) ORDER BY'
    gives "$(rows "$order start_ns + 0")" "$order start_ns"
    gives "$(rows "$order start_ns + 0 DESC")" "$order start_ns DESC"
}
