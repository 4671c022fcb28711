#!/usr/bin/env bats
# kstatctl import of Kineto traces, sound and faulty.
# shellcheck disable=SC2154 # `run` sets stderr

load common
load import

setup() {
    common_setup
    start_daemon
}

# device ID NAME WARP_SIZE
device() {
    printf '{"id":%s,"name":"%s","computeMajor":9,"computeMinor":0,"warpSize":%s,"numSms":104}' "$@"
}

# metadata NAME PID KEY VALUE
metadata() {
    printf '{"name":"%s","ph":"M","pid":%s,"args":{"%s":"%s"}}' "$@"
}

@test "what describes the launches may come after them, with keys in any order" {
    cat >late.json <<END
{"traceEvents": [
 {"args": {"stream": 7, "grid": [4, 2, 1], "block": [128, 1, 1], "device": 1, "correlation": 9,
   "registers per thread": 64, "shared memory": 512, "est. achieved occupancy %": 13},
  "dur": 2.5e0, "ts": 1.5, "tid": "stream 7", "name": "gemm", "cat": "Kernel", "ph": "X"},
 {"args": {"stream": {}, "grid": "?"}, "name": "cudaLaunchKernel", "cat": "cuda_runtime", "ph": "X"},
 {"ph": "f", "cat": "kernel", "name": "flow", "ts": 1},
 $(metadata process_name 0 name python), $(metadata process_labels 0 labels 'GPU 0'),
 $(metadata process_name 4242 name train), $(metadata process_labels 4242 labels CPU),
 $(metadata process_name 1 name python)],
 "deviceProperties": [$(device 0 other 32), $(device 1 'NVIDIA H100' 32)],
 "distributedInfo": {"pg_config": [{"rank": 1}], "rank": 3}, "host_name": "node7",
 "baseTimeNanoseconds": 1766650000000000001}
END
    kstatctl import late.json
    same "$(values 'launches first_ns total_ns' summary)" "1 1766650000000001501 2500"
    same "$(launches '.[] | [.pid, .command, .rank, .host, .source, .gpu_name, .gpu_arch]')" \
        '[4242,"train",3,"node7","kineto","NVIDIA H100","sm_90"]'
    same "$(launches '.[] | [.grid_dim, .stream, .correlation_id, .shared_memory_bytes,
        .static_shared_bytes, .theoretical_occupancy, .achieved_occupancy]')" \
        '[[4,2,1],7,9,512,null,0.5,null]'
}

@test "what is absent stays unknown" {
    echo '[{"ph":"X","cat":" KERNEL ","name":"bare","ts":5}]' >bare.json
    kstatctl import bare.json
    same "$(launches '.[] | [.duration_ns, .grid_dim, .block_dim, .register_count, .stream,
        .shared_memory_bytes, .gpu_uuid, .pid, .rank] | unique')" '[null]'
}

@test "an AMD GPU is not taken for Hopper, and an unlisted one keeps its index" {
    trace "$(kernel a 1 1 '"device":0,"stream":"0x1f"')" "$(kernel a 2 1 '"device":1,"stream":-1')" \
        "$(kernel a 3 1 '"device":9')" |
        sed "1s/{/{\"deviceProperties\":[$(device 0 MI250 64),$(device 1 'AMD Radeon' 32)],/" >amd.json
    kstatctl import amd.json
    same "$(launches 'map([.gpu_index, .gpu_name, .gpu_arch, .stream])')" \
        '[[0,"MI250",null,31],[1,"AMD Radeon",null,null],[9,null,null,null]]'
}

@test "epoch times keep their nanoseconds, so launches that touch do not overlap" {
    trace "$(kernel t 1700000000000002.257 2.25)" "$(kernel t 1700000000000000.007 2.25)" >epoch.json
    kstatctl import epoch.json
    same "$(values 'first_ns total_ns busy_ns' summary)" "1700000000000000007 4500 4500"
    same "$(kstatctl export --format chrome | jq '[.traceEvents[] | select(.ph == "X").tid] |
        unique | length')" 1
}

@test "a base is not added to times that count from the epoch" {
    trace "$(kernel t 1700000000000000 1)" |
        sed '1s/{/{"baseTimeNanoseconds":1690000000000000000,/' >both.json
    run -0 kstatctl import both.json
    contains "$output" "ignored baseTimeNanoseconds"
    same "$(values first_ns summary)" 1700000000000000000
}

@test "launches that overlap on a stream are both kept" {
    trace "$(kernel a 100 8)" "$(kernel b 106 8)" >overlap.json
    kstatctl import overlap.json
    same "$(values 'total_ns busy_ns' summary)" "16000 14000"
}

@test "invalid JSON is mended, with a warning for each kind" {
    trace '{"ph":"X","cat":"python_function","name":"f("x")","args":{"a": ,"b":nan,}}' \
        "$(kernel 'C:\Users\new' 10,5 1,25)" "$(kernel $'tab\t\xff' 20 2)" >invalid.json
    run -0 --separate-stderr kstatctl import invalid.json
    for repair in 'decimal comma' 'lone backslash' 'control character' 'not UTF-8' \
        'unescaped quotes' NaN 'missing value' 'comma before'; do
        contains "$stderr" "$repair"
    done
    same "$(launches 'map([.raw_name, .start_ns, .duration_ns])')" \
        '[["C:\\Users\\new",10500,1250],["tab\t\\xff",20000,2000]]'
}

@test "names stay distinct past a NUL and past any length" {
    local long huge
    long=$(printf '%070000d' 0)
    huge=$(printf '%02000000d' 0)
    trace "$(kernel 'a\u0000b' 1 1)" "$(kernel 'a\u0000c' 2 1)" "$(kernel "${long}x" 3 1)" \
        "$(kernel "${long}y" 4 1)" "$(kernel "${huge}x" 5 1)" "$(kernel "${huge}y" 6 1)" \
        "$(kernel "${huge}y" 7 1)" >names.json
    kstatctl import names.json
    same "$(values 'launches kernels' summary)" "7 6"
    same "$(launches '.[0].raw_name')" '"a\\x00b"'
}

@test "a cut-off file stores nothing, and --salvage keeps its whole launches" {
    trace "$(kernel a 1 2)" "$(kernel a 5 2)" "$(kernel a 9 2)" | head -c -20 >cut.json
    refused cut.json "line 4, column $(($(tail -1 cut.json | wc -c) + 1)): the file ends early"
    refused cut.json "--salvage keeps the 2 whole launches"
    run -0 kstatctl import --salvage cut.json
    contains "$output" "kept the 2 whole launches"
    same "$(values 'launches total_ns' summary)" "2 4000"
}

@test "cut-off gzip can be salvaged, and corrupt gzip cannot" {
    long_trace 5000 | gzip >whole.gz
    { head -c -8 whole.gz && printf 'bad sum!'; } >corrupt.gz
    refused corrupt.gz "the gzip data is corrupt" --salvage
    head -c 15 whole.gz >stub.gz
    refused stub.gz "byte 15: the file ends early" --salvage
    head -c -4 whole.gz >no-trailer.gz
    refused no-trailer.gz "--salvage keeps the 5000 whole launches"
    head -c 6000 whole.gz >half.gz
    refused half.gz "the file ends early"

    kstatctl import --salvage half.gz
    same "$(values launches summary)" "$(gzip -dc half.gz 2>/dev/null | grep -c '}}')"
}

@test "an impossible launch is refused with its place, or left out by --salvage" {
    local faults=(
        "$(kernel '' 1 1)" 'the kernel has no name'
        "$(kernel a 1 -1)" 'dur is "-1"'
        "$(kernel a 1e30 1)" 'ts is "1e30"'
        "$(kernel a 9223372036854775 1)" 'ts is "9223372036854775"'
        "$(kernel a null 1)" 'ts is missing'
        "$(kernel a 1 1 '"grid":[4,0,1]')" 'grid_y is "0"'
        "$(kernel a 1 1 '"block":[1,1,1,1]')" 'block is'
        "$(kernel a 1 1 '"shared memory":4294967296')" 'shared memory is "4294967296"'
        "$(kernel a 1 1 '"achieved occupancy":NaN')" 'achieved occupancy is "NaN"'
    )
    local events=("$(kernel good 1 1)")
    for ((i = 0; i < ${#faults[@]}; i += 2)); do
        trace "${events[0]}" "${faults[i]}" >bad.json
        refused bad.json "line 3, column $((${#faults[i]} + 1)): in the event that ends there, ${faults[i + 1]}"
        events+=("${faults[i]}")
    done
    trace "${events[@]}" "$(kernel good 5 1)" >all.json
    run -0 kstatctl import --salvage all.json
    contains "$output" "left out 9 impossible launches, the first at line 3"
    same "$(values launches summary)" 2
}

@test "a base that takes the times out of range is refused" {
    trace "$(kernel a 1 1)" "$(kernel a -5 1)" >early.json
    refused early.json "kernel event 2 starts before 1970"
    trace "$(kernel a 1 1)" | sed '$s/}/,"baseTimeNanoseconds":9223372036854775000}/' >late.json
    refused late.json "kernel event 1 ends after the year 2262"
}

@test "two traces in one file are refused" {
    { trace "$(kernel a 1 1)" && trace "$(kernel b 1 1)"; } >two.json
    refused two.json "there is more after the end of the trace"
}

@test "text after a whole file is not taken for an early end" {
    for rest in 'done' '"x' '}'; do
        { trace "$(kernel a 1 1)" && printf %s "$rest"; } >more.json
        refused more.json "line 4, column 1: there is more after the end of the trace"
    done
    printf '[{"kernel_name":"a","elapsed_ms":1}]done' >more.json
    refused more.json "expected a value, found 'd'"
}
