#!/usr/bin/env bats
# Nodes that are dead, slow, of another kind, or lost half-way.

load nodes

MISSING='[.coverage.missing_nodes[].cause]'

# is_left_out CAUSE COMMAND [OPTION...]: with "odd" in the place of b, only a and c are in the rows.
is_left_out() {
    local others
    others=$(query .rows "${@:2}" --nodes "$(address_of a),$(address_of c)")
    run -3 --separate-stderr kstatctl "${@:2}" --format json \
        --nodes "$(address_of a),$(address_of odd),$(address_of c)"
    same "$(jq -c "$MISSING" <<<"$output")" "[\"$1\"]"
    same "$(jq -c .rows <<<"$output")" "$others"
}

@test "each kind of bad node is named with its reason, and the rest is answered" {
    start_node a
    on a make_job train --ranks 1 --steps 1
    local list
    list=127.0.0.1:$(free_port)
    for mode in silent plain newer slow nonsense; do
        start_odd "$mode" "$mode"
        list+=,$(address_of "$mode")
    done

    run -3 kstatctl summary --nodes "$list,$NODES" --timeout 3s --format json
    same "$(jq -c '[.rows[0].launches, (.coverage | .complete, .dropped, .nodes_asked, .nodes_answered)]' <<<"$output")" \
        '[19,false,0,7,1]'
    same "$(jq -r '.coverage.missing_nodes[] | "\(.cause): \(.reason)"' <<<"$output")" "\
unreachable: nothing listens on its port
timeout: it takes connections, but does not speak
incompatible: it does not speak TLS
incompatible: it says: kstatd 9 speaks query version 7 only
timeout: it did not answer within the --timeout of 3 s
incompatible: its reply makes no sense"
    same "$(jq -r '[.coverage.missing_nodes[].node] | join(",")' <<<"$output")" "$list"
}

@test "silent nodes are waited for side by side" {
    start_node a
    start_node stopped
    kill -STOP "${PID[stopped]}"
    local list=$NODES began
    for n in {1..6}; do
        start_odd "silent$n" silent
        list+=,$(address_of "silent$n")
    done
    began=$SECONDS
    run -3 kstatctl status --nodes "$list" --timeout 2s
    ((SECONDS - began < 8))
    contains "$output" "7 of 8 nodes are missing."
}

@test "every command says what is missing, in every format, and exits with 3" {
    start_three
    spread_job train --ranks 6 --steps 12
    stop_node b
    for name in status summary kernels advise launches processes jobs gpus "occupancy --job train" history top \
        stragglers last gaps "diff --against-rank 0" "sql --limit=1 SELECT/**/1"; do
        for format in table csv; do
            # shellcheck disable=SC2086
            run -3 kstatctl $name --nodes "$NODES" --format "$format"
            contains "$(tr -s '\n ' ' ' <<<"$output")" "$(address_of b): nothing listens on its port"
        done
        # shellcheck disable=SC2086
        run -3 --separate-stderr kstatctl $name --nodes "$NODES" --format json
        same "$(jq -c "[.coverage.complete, $MISSING]" <<<"$output")" '[false,["unreachable"]]'
    done
    run -3 kstatctl export --nodes "$NODES" -o trace.json
    same "$(jq -c ".kstat | $MISSING" trace.json)" '["unreachable"]'
    run -3 kstatctl report --nodes "$NODES" -o report.html
    grep -q "nothing listens on its port" report.html
}

@test "when no node answers, it fails and writes nothing" {
    local free
    free=$(free_port)
    run -1 kstatctl export --nodes "127.0.0.[1-3]:$free" -o trace.json
    contains "$output" "no node has answered. 127.0.0.1:$free, 127.0.0.2:$free, 127.0.0.3:$free: nothing listens"
    [[ ! -e trace.json ]]
}

@test "a node that is killed amid an export has no part in it" {
    start_three
    spread_job train --ranks 3 --steps 400
    start_odd relay kill "${PORT[b]}" "${PID[b]}" 1500000
    local list
    list=$(address_of a),$(address_of relay),$(address_of c)

    run -3 kstatctl export --nodes "$list" -o trace.json
    forget_killed b
    contains "$output" "$(address_of relay): it went away before it had answered"
    same "$(jq -c '[.traceEvents[] | select(.name == "kstat_track").args.rank] | sort' trace.json)" '[0,2]'
    same "$(jq '[.traceEvents[] | select(.ph == "X")] | length' trace.json)" $((2 * 400 * 19))
}

@test "a node that is killed between the two sides of a diff is on neither" {
    start_three
    spread_job before --ranks 3 --steps 20
    spread_job after --ranks 3 --steps 20 --seed 2

    # The hello and the first side pass, and the second does not.
    echo '{"op": "kernels", "by": "shape", "filter": {"job": "after"}}' >side
    local bytes
    bytes=$("$KSTAT_BUILD/tests/tools/nng_ask" b/query.sock side | wc -c)
    start_odd relay kill "${PORT[b]}" "${PID[b]}" $((bytes * 3 / 2))
    local list
    list=$(address_of a),$(address_of relay),$(address_of c)

    run -3 kstatctl diff --job after --against-job before --nodes "$list" --format json
    forget_killed b
    same "$(jq -c '[.rows[] | select(.name | test("adam")) | .launches, .baseline_launches]' <<<"$output")" '[40,40]'
}

@test "stragglers and last do not clear a job whose last ranks are on a missing node" {
    start_three
    spread_job train --ranks 3 --steps 20 --slow-host 2=60
    stop_node c
    run -3 kstatctl stragglers --job train --nodes "$NODES"
    contains "$output" "A rank on a missing node is not seen"
    run -3 kstatctl last --job train --nodes "$NODES"
    contains "$output" "A rank on a missing node is not seen"
}

@test "a node that is killed amid kernels, or between the questions of stragglers, has no part" {
    start_three
    spread_job train --ranks 6 --steps 20 --slow-gpu 1=30
    for case in packed_kernels:kernels collectives:stragglers; do
        start_odd odd die "${PORT[b]}" "${case%:*}" "${PID[b]}"
        is_left_out disconnected "${case#*:}"
        forget_killed b
        restart_node b
    done
}

@test "a node that lacks one request is left out of the commands that need it, and of no other" {
    start_three
    spread_job train --ranks 6 --steps 20
    for case in swarms:advise collectives:stragglers gaps:gaps; do
        start_odd odd lack "${PORT[b]}" "${case%:*}"
        is_left_out incompatible "${case#*:}"
    done
    contains "$output" 'has no request \"gaps_2\"'
    shows 2280 '.rows[0].launches' summary --nodes "$(address_of a),$(address_of odd),$(address_of c)"
}

@test "sql does not print one node's columns under another's" {
    start_node a
    start_odd odd nonsense
    run -1 kstatctl sql --nodes "$NODES,$(address_of odd)" --format csv <<<'SELECT 1 AS n'
    contains "$output" "odd has other columns than the nodes before it"
}

@test "sql begins again with the statement that it read, unless rows are out already" {
    start_node a
    start_odd odd ragged
    for list in "$(address_of odd),$NODES" "$NODES,$(address_of odd)"; do
        run -3 --separate-stderr kstatctl sql --nodes "$list" --format json <<<'SELECT 7 AS n'
        same "$(jq -c "[[.rows[].n], $MISSING]" <<<"$output")" '[[7],["incompatible"]]'
    done

    run -1 kstatctl sql --nodes "$NODES,$(address_of odd)" --format csv \
        'WITH t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t LIMIT 30000) SELECT n FROM t'
    contains "$output" "the rows are cut short"
    contains "$output" "its reply makes no sense"
    same "$(sort <<<"$output" | uniq -d)" ""
}

@test "nodes that hang up while a slow one is waited for are connected to again" {
    start_node a --stall-timeout 1s
    start_node b
    on a make_job train --ranks 1 --steps 1
    start_odd late late "${PORT[b]}" extents 2
    run -0 kstatctl export --nodes "$(address_of a),$(address_of late)" -o trace.json
    contains "$output" "wrote 19 launches"
}

# is_asked NODE: a statement is running there, which keeps others waiting.
is_asked() {
    ! on "$1" kstatctl sql 'SELECT 1' --timeout 500ms >/dev/null 2>&1
}

@test "a reload leaves a running query alone, and a stop ends it at once" {
    start_node a
    local endless='WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n'
    kstatctl sql "$endless" --time-limit 5m --nodes "$NODES" >said 2>&1 3>&- &
    local asker=$! status=0
    wait_until is_asked a
    kill -HUP "${PID[a]}"
    wait_until grep -q reloaded a.log
    kstatctl status --nodes "$NODES"
    is_asked a

    stop_node a
    wait "$asker" || status=$?
    same "$status" 1
    contains "$(<said)" "$NODES: it went away before it had answered"
}
