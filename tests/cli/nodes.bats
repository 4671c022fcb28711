#!/usr/bin/env bats
# Many nodes give the answers of one daemon that holds it all.

load nodes

# What tells of the daemon that a process is on, and not of its launches.
OWN='del(.node, .nodes, .host, .process, .connected_ns, .seen_ns, .uuid, .gpu_uuid, .gpu_uuids, .silent_ns)'

# agree JQ_FILTER COMMAND [OPTION...]
agree() {
    local one
    one=$(query "$@")
    [[ $one != '[]' && $one != null ]]
    same "$(across "$@")" "$one"
}

agree_on_everything() {
    for name in summary kernels "kernels --by shape" "kernels --sort p99 --limit 3" jobs \
        processes history stragglers occupancy "diff --rank 1 --against-rank 2"; do
        # shellcheck disable=SC2086
        agree ".rows | map($OWN)" $name --job "$1"
    done
    for name in gpus last gaps; do
        agree ".rows | map($OWN) | sort" "$name" --job "$1"
    done
    agree ".rows | map($OWN) | sort" launches --job "$1" --kernel nccl
    agree '[.rows[].start_ns]' launches --job "$1" --limit 500
}

@test "a generated job over three nodes" {
    start_three
    start_daemon
    spread_job train --ranks 8 --steps 30 --slow-gpu 5=15
    agree_on_everything train
    same "$(across '[.coverage | .complete, .nodes_answered, .missing_nodes]' kernels)" '[true,3,[]]'
}

@test "the eight ranks of a real job over three nodes" {
    need_corpus
    start_three
    start_daemon
    spread dlrm "$KSTAT_CORPUS"/kineto/dlrm-8-ranks/*
    agree_on_everything dlrm
    agree .rows advise
    same "$(across '.rows[0] | [.rank, .node]' stragglers --job dlrm)" '[7,"b"]'
}

# launches NODE NAME COUNT MICROSECONDS
launches() {
    jq -n --arg name "$2" --argjson count "$3" --argjson us "$4" \
        '{traceEvents: [range($count) | {ph: "X", cat: "kernel", name: $name, ts: (. * 1e4), dur: $us}]}' |
        on "$1" kstatctl import --job "$2" - >/dev/null
}

@test "the top kernel need be no node's top, and percentiles are of all launches" {
    start_three
    for node in a b c; do
        launches "$node" "only_on_$node" 1 5000
    done
    launches a everywhere 97 10
    launches b everywhere 2 2000
    launches c everywhere 1 4000
    same "$(across '.rows | map([.name, .total_ns, (.p50_ns, .p95_ns, .p99_ns | . / 1000 | round)])' \
        kernels --limit 1 | sed -E 's/,(19[89].|20[01].)]/,2000]/')" '[["everywhere",8970000,10,10,2000]]'
}

@test "people see a node column only when there are nodes" {
    start_three
    spread_job train --ranks 3 --steps 12
    for name in status processes gpus jobs launches stragglers last gaps; do
        run -0 kstatctl "$name" --nodes "$NODES" --full
        contains "$output" NODE
        run -0 on a kstatctl "$name" --full
        [[ $output != *NODE* ]]
    done
    same "$(across '[.rows[] | [.node, .rank]]' processes)" '[["a",0],["b",1],["c",2]]'
    same "$(across '[.rows[] | [.node, .n]]' sql 'SELECT count(*) AS n FROM launches')" \
        '[["a",228],["b",228],["c",228]]'
}

@test "a daemon that is listed twice counts once, and two of one name count apart" {
    start_node a
    start_node b --node-name a
    on a make_job train --ranks 1 --steps 1
    on b kstatctl import train
    printf '# The job\r\n%s\r\nlocalhost:[%s] slots=8\r\n' "$NODES" "${PORT[a]}" >hosts
    shows '[38,2]' '[.rows[0].launches, .coverage.nodes_asked]' summary --nodes @hosts
    shows "[\"a\",\"a ($(address_of b))\"]" '[.rows[].node]' processes --nodes @hosts

    printf '%s # first\r%s\r' "$(address_of a)" "$(address_of b)" >hosts
    run -2 kstatctl summary --nodes @hosts
    contains "$output" "hosts:1: save it as UTF-8, with Unix line ends"
}

@test "an export is one trace of every node and rank, and comes back whole" {
    start_three
    start_daemon
    spread_job train --ranks 5 --steps 150
    run -0 kstatctl export --nodes "$NODES" -o trace.json
    [[ $output != *clocks* ]]
    same "$(jq -c '[.traceEvents[] | select(.name == "process_name").args.name[:9]] | sort' trace.json)" \
        '["rank 0, a","rank 1, b","rank 2, c","rank 3, a","rank 4, b"]'
    same "$(jq -c '[.traceEvents[] | select(.ph == "X")] |
        [length, (map(.pid) | unique | length), (map(.tid) | unique | length), map(.ts) == (map(.ts) | sort), .[0].ts]' trace.json)" \
        "[$((5 * 150 * 19)),5,10,true,0]"

    kstatctl export --nodes "$NODES" -o launches.csv
    kstatctl export --nodes "$NODES" --format json -o launches.json
    kstatctl export --nodes "$NODES" --split rank -o ranks
    same "$(jq -c .distributedInfo ranks/rank-4.json)" '{"rank":4}'
    local each='[.rows[] | [.rank, .launches, .total_ns, .first_ns]]'
    for file in trace.json launches.csv launches.json ranks; do
        kstatctl import --job "$file" "$file"
        shows "$(query "$each" processes --job train)" "$each" processes --job "$file"
    done
}

@test "an export of nothing is still a whole file" {
    start_three
    same "$(kstatctl export --nodes "$NODES" | jq -c .traceEvents)" '[]'
    same "$(kstatctl export --nodes "$NODES" --format json | jq -c .)" '[]'
    same "$(kstatctl export --nodes "$NODES" --format csv | wc -l)" 1
}

@test "clocks that differ are measured and warned of, and fool neither stragglers nor last" {
    start_node a
    ln -s 7 clock
    start_node_by_clock b clock
    start_node c
    local skew=(--ranks 6 --steps 40 --clock "1=7" --clock "4=7" --clock "2=-0.013" --clock "5=-0.013")
    spread_job slow "${skew[@]}" --slow-host 4=40
    spread_job healthy "${skew[@]}"
    spread_job hung "${skew[@]}" --hang 4=30

    run -0 kstatctl export --nodes "$NODES" --job slow -o trace.json
    [[ $output =~ "clocks differ now: against "[ac]", b is "(6\.9.|7\.0.)" s ahead" ]]

    local named='[.rows[] | select(.straggler) | [.rank, .node]]'
    same "$(across "$named" stragglers --job slow)" '[[4,"b"]]'
    same "$(across "$named" stragglers --job healthy)" '[]'
    same "$(across '.rows[0] | [.rank, .node]' last --job hung)" '[4,"b"]'
}

@test "last compares live ranks on daemons whose clocks differ, however late a node answers" {
    ln -s 600 clock
    start_node a
    start_node_by_clock b clock
    start_node c
    local began=$((EPOCHSECONDS - 60)) homes=(a b c) ahead=(0 600 0)
    for rank in {0..5}; do
        KSTAT_SOCKET_DIR=$WORK/${homes[rank % 3]} KSTAT_JOB=j RANK=$rank \
            "$KSTAT_BUILD/tests/tools/scripted_producer" name=k duration=1000 step=100000000 \
            start=$((began + ahead[rank % 3]))000000000 record=$((rank == 4 ? 100 : 300)) hold=1 \
            >"rank-$rank" 3>&- &
        ODD_PIDS+=($!)
        wait_until test -s "rank-$rank"
    done
    local odd='[.rows[] | select(.odd != []) | [.rank, .node] + .odd]'
    same "$(across "$odd" last)" '[[4,"b","silent_first"]]'

    start_odd late late "${PORT[c]}" last 4
    shows '[[4,"b","silent_first"]]' "$odd" last --nodes "$(address_of a),$(address_of b),$(address_of late)"
}
