#!/usr/bin/env bats
# kstatctl report over several nodes.
# shellcheck disable=SC2154 # run sets $stderr

load report
load nodes

@test "its figures are those of one daemon that held everything, and its rows name their nodes" {
    start_daemon
    start_three
    start_node idle
    spread_job job --ranks 3 --steps 10 --slow-gpu 1=40
    local figures='[.summary.launches, .summary.busy_ns, [.timeline.buckets[].launches],
        [.rows[] | [.name, .total_ns, .p99_ns, .histogram, .shape_count]], [.advice[].rule]]'
    report --nodes "$NODES"
    holds "$(ask "$figures" report)" "$figures"
    holds '[1,"b"]' '.ranks.rows[0] | [.rank, .node]'
    holds '["a","b","c"]' '[.timeline.gpus[].node] | sort'
    says about 'Answered by 4 of 4 nodes' 'Launches on a, b, c'
    says gpus 'a 0 NVIDIA' 'b 0 NVIDIA' 'c 0 NVIDIA'
    says found-coverage Complete
}

@test "a missing node comes first, and the ranks that are left are not called healthy" {
    start_three
    spread_job job --ranks 3 --steps 10 --slow-gpu 2=40
    stop_node c
    run -3 --separate-stderr kstatctl report --nodes "$NODES" -o r.html
    contains "$stderr" '1 of 3 nodes is missing'
    says about 'Answered by 2 of 3 nodes'
    says found-coverage "$(address_of c): nothing listens"
    grep -q 'id="found-coverage" class="caution"' r.html
    grep -q 'id="found-ranks" class="caution"' r.html
    says found-ranks 'missing node'
    says busy 'missing nodes have no part'

    run -3 report --nodes "$NODES" --job none
    says findings '1 of 3 nodes is missing' 'No launches match'
}

@test "a node's name is text" {
    start_node a --node-name '<img/src=x>'
    start_node b
    spread_job job --ranks 2 --steps 2
    report --nodes "$NODES"
    says about '<img/src=x>, b'
    says gpus '<img/src=x>'
    says ranks '<img/src=x>'
    run -1 grep '<img' r.html
}
