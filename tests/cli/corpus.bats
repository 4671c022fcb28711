#!/usr/bin/env bats
# Real recordings, against the answers of an independent reader. $KSTAT_CORPUS holds expected.tsv,
# a folder for each profiler, and awkward/.

load common
load import

setup() {
    common_setup
    need_corpus
    start_daemon
    AWKWARD=$KSTAT_CORPUS/awkward
}

answers() {
    grep "^$1/" "$KSTAT_CORPUS/expected.tsv"
}

# gives_expected_totals FOLDER WARNINGS: for each file in it, with so many warnings.
gives_expected_totals() {
    local checked=0
    while read -r file launches kernels total busy min max first; do
        echo "$file"
        same "$(kstatctl import --job "$file" "$KSTAT_CORPUS/$file" 2>&1 | grep -c warning)" "$2"
        same "$(values 'launches kernels total_ns busy_ns min_ns max_ns first_ns' summary --job "$file")" \
            "$launches $kernels $total $busy ${min:-null} ${max:-null} ${first:-null}"
        checked=$((checked + 1))
    done < <(answers "$1")
    same "$checked" "$(find "$KSTAT_CORPUS/$1" -type f | wc -l)"
}

@test "every Kineto file gives its expected totals exactly" {
    gives_expected_totals kineto 0
}

@test "every Nsight Systems file gives its expected totals exactly" {
    gives_expected_totals nsys 0
}

@test "every rocprofv3 file gives its expected totals exactly" {
    gives_expected_totals rocprof 1
    same "$(launches '.[0] | [.grid_dim, .block_dim, .stream]' --job rocprof/v3-old-columns.csv)" \
        '[[16,1024,1],[64,1,1],1]'
    same "$(values theoretical_occupancy summary)" null
}

@test "a Radeon's trace gets no occupancy as a gfx942" {
    run -0 kstatctl import --arch gfx942 "$KSTAT_CORPUS/rocprof/v3-llm-decode.csv"
    contains "$output" "could not run on that architecture"
    same "$(values 'launches theoretical_occupancy' summary)" "144 null"
}

@test "Nsight Compute's files give its theoretical and measured occupancy" {
    kstatctl import "$KSTAT_CORPUS/ncu"
    same "$(launches 'sort_by(.theoretical_occupancy) | map([.theoretical_occupancy,
        .occupancy_limiters, (.achieved_occupancy * 10000 | round), .shared_memory_bytes,
        .duration_ns, .gpu_arch])')" \
        '[[0.75,"registers",1192,2048,68864,"sm_89"],[1,"warps+blocks",7637,8,12512,"sm_89"]]'
}

@test "Nsight Systems' device 0 is the GPU with that CUDA number, not with that id" {
    kstatctl import "$KSTAT_CORPUS/nsys/2024.5-a100-cloverleaf.sqlite"
    same "$(launches 'map([.gpu_uuid, .gpu_arch, .pid]) | unique')" \
        '[["GPU-b17c6502-716a-c2c7-0f65-854136d5f79f","sm_80",1701896]]'
}

@test "SendRecv goes from 385 to 544 microseconds between the two Nsight Systems runs" {
    kstatctl import "$KSTAT_CORPUS"/nsys/2026.2-{before,after}.sqlite
    local mean='map(.duration_ns) | add / length / 1000 | round'
    same "$(launches "$mean" --job 2026.2-before --kernel ncclDevKernel_SendRecv)" 385
    same "$(launches "$mean" --job 2026.2-after --kernel ncclDevKernel_SendRecv)" 544
    same "$(launches 'map([.pid, .gpu_index]) | unique' --job 2026.2-after)" '[[148,0],[149,1]]'
}

@test "the files of the other profilers come back from each export" {
    kstatctl import "$KSTAT_CORPUS"/{ncu,rocprof,nsys/2024.5-a100-cloverleaf.sqlite}
    survives_round_trips
}

@test "a folder of ranks is one job" {
    kstatctl import "$KSTAT_CORPUS/kineto/dlrm-8-ranks"
    same "$(kstatctl processes --job dlrm-8-ranks --format json |
        jq -r '.rows | sort_by(.rank)[] | "rank-\(.rank).json.gz\t\(.launches)"')" \
        "$(answers kineto | grep dlrm-8-ranks/ | cut -f1,2 | cut -d/ -f3)"
}

# Durations fit a double, so jq can work out the exact nearest ranks from the trace itself.
@test "quantiles are within 1% of the exact ones" {
    for name in a100-nccl b200-eager h100-qwen v100-ns-resolution mi300x-sglang-graph; do
        local file=$KSTAT_CORPUS/kineto/$name.json.gz
        kstatctl import "$file"
        kstatctl kernels --job "$name" --format json >kernels.json
        gzip -dc "$file" | jq -e --slurpfile got kernels.json '
            ($got[0].rows | INDEX(.raw_name)) as $rows
            | [.traceEvents[] | select(.ph == "X" and .cat == "kernel")] | group_by(.name)
            | [.[] | $rows[.[0].name] as $row | (map(.dur * 1000 | round) | sort) as $all
                | (50, 95, 99) as $p | $all[($p * ($all | length) / 100 | ceil) - 1] as $exact
                | ($row["p\($p)_ns"] - $exact | fabs) <= $exact / 100]
            | length > 0 and all'
    done
}

@test "all Kineto files together come back from each export" {
    kstatctl import "$KSTAT_CORPUS/kineto"
    same "$(values launches summary)" "$(answers kineto | awk '{ sum += $2 } END { print sum }')"
    survives_round_trips
}

@test "names.json" {
    kstatctl import "$AWKWARD/names.json"
    same "$(values 'launches kernels' summary)" "8 8"
    same "$(launches 'map(.raw_name)')" "$(jq -c '.traceEvents | map(.name)' "$AWKWARD/names.json")"
    survives_round_trips
    run -1 grep '^"\?=' copy.csv
    kstatctl kernels --full >table
    run -1 grep '[[:cntrl:]]' table
    same "$(grep -cF 'line\nbreak' table)" 1
}

exported_tracks() {
    kstatctl export --format chrome |
        jq '[.traceEvents[] | select(.ph == "X") | [.pid, .tid]] | unique | length'
}

@test "overlap.json" {
    kstatctl import "$AWKWARD/overlap.json"
    same "$(values 'total_ns busy_ns' summary)" "20000 15000"
    same "$(exported_tracks)" 2
}

@test "epoch-fraction.json" {
    kstatctl import "$AWKWARD/epoch-fraction.json"
    same "$(values 'total_ns busy_ns' summary)" "4500 4500"
    same "$(kstatctl export --format json | grep -oE '"start_ns":[0-9]+' | cut -d: -f2 | xargs)" \
        "1766650000000000001 1766650000000001501 1766650000000003001"
    same "$(exported_tracks)" 1
}

@test "decimal-comma.json" {
    run -0 kstatctl import "$AWKWARD/decimal-comma.json"
    contains "$output" "read a decimal comma"
    same "$(values 'launches total_ns' summary)" "2 10000"
}

@test "windows-path.json" {
    kstatctl import "$AWKWARD/windows-path.json"
    same "$(values 'launches total_ns' summary)" "1 3000"
}

@test "cut-off.json" {
    refused "$AWKWARD/cut-off.json" \
        "line 4, column 61: the file ends early; --salvage keeps the 2 whole launches"
    kstatctl import --salvage "$AWKWARD/cut-off.json"
    same "$(values launches summary)" 2
}

@test "no-start-times.csv" {
    run -0 kstatctl import "$AWKWARD/no-start-times.csv"
    contains "$output" "laid end to end"
    same "$(values 'launches total_ns mean_ns achieved_occupancy' summary)" "3 4000000 2000000 0.85"
}
