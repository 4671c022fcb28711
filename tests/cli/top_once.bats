#!/usr/bin/env bats
# kstatctl top when it is not on a terminal.

load top
load users

@test "prints the three panes once, for the last minute" {
    start_daemon --node-name n1
    produce_recent
    run -0 kstatctl top
    same "${lines[0]}" "kstat top: n1"
    grep -qE '^ +0 +NVIDIA H100 .* 10.0% .*·+.*(▅|▆|▇)' <<<"$output"
    grep -qE ' train +1 +1 +3 +0 +3.00 s +5.0% +closed' <<<"$output"
    grep -qE '^55.6% +5.00 s +6 .* gemm$' <<<"$output"
    [[ $output != *earlier* && $output != *$'\e'* ]]

    LC_ALL=C run -0 kstatctl top
    grep -qE '__.*[=+*#]' <<<"$output"
    run -1 grep -P '[^\x00-\x7f]' <<<"$output"
}

@test "JSON has the kernels as rows, and the GPUs and processes beside them" {
    start_daemon --node-name n1
    produce_recent
    shows '["gemm","scale(float*)","gemm_tail"]' '[.rows[].name]' top
    shows '["gemm_tail","gemm","scale(float*)","earlier"]' '[.rows[].name]' top --window 5m --sort launches
    shows '[true,"1m",[["n1",0,100],["n1",1,50]]]' \
        '[.coverage.complete, .window, [.gpus[] | [.node, .index, (.busy_share * 1000 | round)]]]' top
    shows '[["n1",1,[1]]]' '[.processes[] | [.node, .rank, .gpu_indexes]]' top --rank 1

    # The sparkline's buckets hold the same 6 and 3 seconds.
    shows '[6,3]' '[.gpus[] | (.history | add) * .history_step_ns / 1e9 | round]' top
    same "$(kstatctl top --format csv | cut -d, -f3 | tr -d '\r' | xargs)" "launches 6 3 10"
}

@test "says what is missing: drops, and launches with no duration" {
    start_daemon
    KSTAT_BUFFER_SIZE=64K produce a 0 gpu=0 name=tick flood=200000
    ((PRODUCER_DROPPED > 0))
    shows "[false,$PRODUCER_DROPPED,$((200000 - PRODUCER_DROPPED)),null,null]" \
        '[.coverage.complete, .coverage.dropped, .untimed_launches, .rows[0].total_ns, .gpus[0].busy_share]' top
    run -0 kstatctl top
    contains "$output" "This answer is incomplete."
    contains "$output" "launches have no duration"
}

@test "an empty window says when there were launches, and a file shows all that it holds" {
    start_daemon
    produce_sample
    run -0 kstatctl top
    contains "$output" "No launches match."
    contains "$output" "2025-06-30 03:12:00"
    stop_daemon
    shows '["all",12]' '[.window, ([.rows[].launches] | add)]' top --db kstat.db
    shows '[true,true]' '[.gpus[] | select(.uuid) | .history | add > 0]' top --db kstat.db
    shows '["given",5]' '[.window, ([.rows[].launches] | add)]' top --db kstat.db \
        --since @1751253120.003
}

@test "a generated job shows its slow GPU as the slowest at compute, and a healthy one none" {
    local make_job=$BATS_TEST_DIRNAME/../tools/make_job.py
    python3 "$make_job" healthy --steps 5
    python3 "$make_job" slow --steps 5 --slow-gpu 2=50
    kstatctl import --db jobs.db healthy slow
    local ahead=".processes | (map(.total_ns) | min) as \$least |
        map(select(.total_ns > 1.25 * \$least).rank)"
    shows '[2]' "$ahead" top --db jobs.db --job slow --kernel flash
    shows '[]' "$ahead" top --db jobs.db --job healthy --kernel flash
}

@test "a real recording has the figures of the other commands" {
    need_corpus
    kstatctl import --db real.db "$KSTAT_CORPUS/kineto/dlrm-8-ranks"
    local kernel='map([.raw_name, .launches, .total_ns, .p99_ns]) | sort'
    shows "$(query ".rows | $kernel" kernels --db real.db)" ".rows | $kernel" top --db real.db
    shows "$(query '.rows | map(.busy_share) | sort' gpus --db real.db)" \
        '.gpus | map(.busy_share) | sort' top --db real.db
    shows '[0,1,2,3,4,5,6,7]' '[.processes[].rank]' top --db real.db
}

@test "an ordinary user sees only their own" {
    need_users
    start_daemon
    produce_as "$ALICE" a gpu=0 name=mine duration=10 record=1
    produce_as "$BOB" secret gpu=1 name=secret duration=10 record=1
    sees "$ALICE" '[["mine"],["a"],[0]]' '[[.rows[].name], [.processes[].job], [.gpus[].index]]' top
    run -0 as "$ALICE" kstatctl top --job none
    contains "$output" "match the rest: a."
    [[ $output != *secret* ]]
}

@test "prints once on a terminal that cannot be drawn on, or when asked to" {
    start_daemon
    produce_recent
    contains "$(on_terminal 'TERM=dumb kstatctl top')" "Kernels, last 1m:"
    contains "$(on_terminal 'TERM=no-such-terminal kstatctl top')" "Kernels, last 1m:"
    contains "$(on_terminal 'kstatctl top --once')" "Kernels, last 1m:"
    contains "$(on_terminal 'kstatctl top --format json')" '{"rows": ['
}

@test "refuses a short interval, and fails with no daemon" {
    run -2 kstatctl top --interval 1ms
    contains "$output" "at least 100ms"
    run -1 kstatctl top
    contains "$output" "no daemon at"
}
