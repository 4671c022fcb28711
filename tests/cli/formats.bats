#!/usr/bin/env bats
# What docs/formats.md promises, with demangling and occupancy, through the real programs.

load common
load import

setup() {
    common_setup
    start_daemon
}

# store OBJECT...: imports launches that are written as in the JSON export.
store() {
    local IFS=,
    echo "[$*]" >launches.json
    kstatctl import launches.json
}

# events JQ_FILTER FILE: the filter's result for the array of a Chrome trace's launches.
events() {
    jq -c ".traceEvents | map(select(.ph == \"X\")) | $1" "$2"
}

# jq adds in doubles, as a viewer does.
# shellcheck disable=SC2016 # $track is a variable of jq.
tracks_are_disjoint() {
    same "$(events 'group_by([.pid, .tid]) | map(. as $track | range(1; length) |
        select($track[. - 1].ts + $track[. - 1].dur > $track[.].ts)) | length' "$1")" 0
}

# documented COLUMN: the names in the table of fields; 1 for JSON's, 2 for CSV's.
documented() {
    sed -n '/^## Fields/,/^## JSON/p' "$BATS_TEST_DIRNAME/../../docs/formats.md" |
        awk -F'|' -v column="$1" '/^\| `/ { print column == 2 && $3 != " " ? $3 : $2 }' |
        tr -d '` ' | paste -sd,
}

@test "JSON keys and CSV columns are the documented ones, in order" {
    store '{"kernel_name":"k","start_ns":1}'
    same "$(launches '.[0] | keys_unsorted | join(",")')" "\"$(documented 1)\""
    kstatctl export -o out.csv
    same "$(head -1 out.csv)" "$(documented 2)"$'\r'
}

@test "a window without launches gives a whole, empty file" {
    store '{"kernel_name":"k","start_ns":1}'
    same "$(launches . --since @2)" '[]'
    kstatctl export --since @2 -o out.csv
    same "$(wc -l <out.csv)" 1
    kstatctl export --since @2 -o out.json
    same "$(jq -c .traceEvents out.json)" '[]'
}

@test "numbers that no double holds are written exactly" {
    store '{"kernel_name":"k","start_ns":1766650000000000001,"duration_ns":9007199254740993,
        "grid_dim":[2147483647,65535,65535],"block_dim":[1024,1,1],"stream":18446744073709551615}'
    local keys='start_ns elapsed_ms total_threads stream'
    local exact='1766650000000000001 9007199254.740993 9444444733164249676800 18446744073709551615'
    same "$(values "$keys" export)" "$exact"
    same "$(values "$keys" launches)" "$exact"
}

@test "launches that touch share a track across pages, and come back at their own times" {
    {
        echo kernel_name,elapsed_ms
        seq -f 'step,0.0%05g' 10001 40000
    } >steps.csv
    kstatctl import steps.csv
    kstatctl export -o out.json
    same "$(events '[length, (map(.tid) | unique | length)]' out.json)" '[30000,1]'
    tracks_are_disjoint out.json

    kstatctl import --db copy.db out.json
    cmp <(everything) <(everything --db copy.db)
}

@test "a file of one rank says so once, and has only positive streams" {
    store '{"kernel_name":"\"rank\": 9","start_ns":1000,"duration_ns":5,"rank":2,"stream":0}' \
        '{"kernel_name":"k","start_ns":2000,"duration_ns":5,"rank":2}' \
        '{"kernel_name":"k","start_ns":10,"duration_ns":5,"rank":3,"stream":7}'
    mkdir ranks
    kstatctl export --split rank -o ranks
    local files=(ranks/*)
    same "$(grep -ohE '"rank":\s+[0-9]+' "${files[@]}")" $'"rank": 2\n"rank": 3'
    same "$(jq -sc 'map(.baseTimeNanoseconds)' "${files[@]}")" '[10,10]'
    same "$(events 'map(.args.stream > 0)' "${files[0]}")" '[true,true]'
}

@test "a name that runs away stays as recorded, and the next is demangled" {
    local runaway=_Z1f4pairIiiE
    for digit in {0..9} {A..Z}; do
        runaway+=S_IS${digit}_S${digit}_E
    done
    store "{\"kernel_name\":\"$runaway\",\"start_ns\":1}" \
        '{"kernel_name":"_Z5scalePf","start_ns":2}'
    same "$(launches 'map(.kernel_name)')" "[\"$runaway\",\"scale(float*)\"]"
    same "$(launches 'map(.raw_name)')" "[\"$runaway\",\"_Z5scalePf\"]"
}

@test "occupancy is computed for a known GPU, and kept as given for another" {
    local shape='"kernel_name":"k","block_dim":[256,1,1],"register_count":32,
        "shared_memory_bytes":102400,"theoretical_occupancy":0.9'
    store "{$shape,\"start_ns\":1,\"gpu_index\":0,\"gpu_arch\":\"sm_90a\"}" \
        "{$shape,\"start_ns\":2,\"gpu_index\":1,\"gpu_arch\":\"sm_80\"}" \
        "{$shape,\"start_ns\":3,\"gpu_index\":2,\"gpu_arch\":\"sm_999\"}"
    same "$(launches 'map([.theoretical_occupancy, .occupancy_limiters])')" \
        '[[0.25,"shared_memory"],[0.125,"shared_memory"],[0.9,null]]'
}

@test "B200 kernels above 48 KiB of shared memory have an occupancy" {
    need_corpus
    kstatctl import "$KSTAT_CORPUS/kineto/b200-eager.json.gz"
    same "$(launches 'map(select(.shared_memory_bytes > 49152) | .theoretical_occupancy) |
        [length, min, max]')" '[182,0.125,0.28125]'
}

@test "a Chrome trace of all real recordings has every launch, on disjoint tracks" {
    need_corpus
    kstatctl import "$KSTAT_CORPUS/kineto"
    kstatctl export -o out.json
    same "$(events '[length, (map(.dur * 1000 | round) | add)]' out.json)" \
        "$(awk -F'\t' '/^kineto/ { n += $2; ns += $4 } END { printf "[%d,%.0f]", n, ns }' \
            "$KSTAT_CORPUS/expected.tsv")"
    tracks_are_disjoint out.json
}
