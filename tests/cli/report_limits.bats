#!/usr/bin/env bats
# kstatctl report: a page stays small whatever it is about, and says what it lacks.

load report

# import_kernels COUNT PREFIX: kernel N runs once, for N nanoseconds.
import_kernels() {
    awk -v count="$1" -v prefix="$2" 'BEGIN {
        print "kernel_name,start_ns,duration_ns"
        for (n = 1; n <= count; n++) printf "%s%d,1790000%012.0f,%d\n", prefix, n, n * 20000, n
    }' >kernels.csv
    kstatctl import kernels.csv >/dev/null
}

# at_most BYTES
at_most() {
    (($(stat -c %s r.html) <= $1))
}

@test "of many kernels the heaviest are listed, and the data has all" {
    import_kernels 5000 k
    report
    at_most 1000000
    says kernels k5000 k4801 'the last 4,800 of 5,000 kernels, with 92.2% of kernel time'
    holds 5000 '.rows | length'
    report --limit 300
    same "$(grep -c '<tr id="kernel-' r.html)" 300
}

@test "long names end the list early, and are never cut" {
    import_kernels 40 "$(printf '<%.0s' {1..60000})"
    report
    at_most 2600000
    says kernels '<<<<40' 'the last 31 of 40 kernels'
}

@test "of many shapes the heaviest are listed" {
    local grid runs=()
    for grid in {1..20}; do runs+=("grid=$grid" "duration=${grid}000" record=1); done
    produce job '' name=k "${runs[@]}"
    report
    holds '[20,[20,19,18,17,16,15,14,13]]' '.rows[0] | [.shape_count, [.shapes[].grid_dim[0]]]'
    says kernel-1 'The 8 with the most time, of 20 shapes'
}

@test "of many ranks the worst are listed, and the straggler keeps its bar" {
    generate job --ranks 130 --steps 6 --layers 1 --slow-gpu 77=40
    report
    at_most 200000
    says ranks 'The worst 32 of 130 ranks' 'the worst of each few'
    grep -q '<rect class="marked".*<title>Rank 77: ' r.html
    says busy 'The 16 least busy of 130 GPUs'
    holds 130 '.ranks.rows | length'
}

@test "the GPUs whose models are not listed are all counted" {
    jq -n '[range(7)] | {deviceProperties: map({id: ., name: "model \([., 4] | min)"}),
        traceEvents: map({ph: "X", cat: "kernel", name: "k", ts: 1, dur: 1, args: {device: .}})}' >t.json
    kstatctl import t.json >/dev/null
    report
    says about '1 × model 3 and 3 more'
}

@test "where launches have been shed, the totals are shown and named as such" {
    stop_daemon
    start_daemon --max-size 1M
    produce big '' name=k gpu=0 duration=500000 start="$T0" step=1000000 jitter=400000 record=600000
    shows '"minute"' .coverage.resolution summary
    report
    says found-coverage 'only totals by the minute'
    says summary 'Busy share 50.0%' 'Launches 600,000'
    says busy 'A bar is 1m 00s'
    says advice 'Gaps cannot be measured'
    report --kernel k
    says summary 'Busy share not known'
    says busy 'not known'
}
