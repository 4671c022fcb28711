#!/usr/bin/env bats
# kstatctl diff.
# shellcheck disable=SC2154 # bats sets $stderr.

load ctl
load protocol

SIGNIFICANT='[.rows[] | select(.significant) | [.name, .verdict]]'

setup() {
    common_setup
    export TZ=UTC
    start_daemon
}

# steady JOB RANK COUNT [ACTION...]: three kernels COUNT times each from T0 on, then the actions.
steady() {
    local name actions=()
    for name in a b c; do
        actions+=("name=$name" "start=$T0" "record=$3")
    done
    produce "$1" "$2" gpu="${2:-0}" duration=5000 grid=4 block=128 registers=32 "${actions[@]}" \
        start="$T0" "${@:4}"
}

# filters_are RUN BASELINE OPTION...: the two filters, with times in seconds after T0.
filters_are() {
    shows "[$1,$2]" "[.run.filter, .baseline.filter] | map(del(.uid) | with_entries(
        if .key | test(\"since|until\") then {key: .key[:5], value: ((.value - $T0) / 1e9 | round)}
        else . end) | to_entries | sort_by(.key) | map(.value))" diff "${@:3}"
}

at() {
    echo "@$((T0 / 1000000000 + $1))"
}

@test "a job against itself, or against another seed and length, has no change" {
    make_job old
    make_job new --seed 2 --steps 33 --ranks 3
    shows '[[0],["unchanged"]]' '[([.rows[].effect_ns] | unique), ([.rows[].verdict] | unique)]' \
        diff --job old --against-job old
    shows '[]' "$SIGNIFICANT" diff --job new --against-job old
    run -0 kstatctl diff --job new --against-job old --fail-over 0
    contains "$output" "No change is beyond noise."
}

@test "a planted 5% slowdown of one kernel is found, and fails the gate" {
    make_job old
    make_job new --seed 2 --steps 13 --slow-kernel flash_bwd=5
    shows '[["flash_bwd_kernel","slower"]]' "$SIGNIFICANT" diff --job new --against-job old
    shows '["flash_bwd_kernel",104,160,104,0,0]' '.rows[0] | [.name, .launches,
        .baseline_launches, .expected_launches, .share_effect_ns, .shape_effect_ns]' \
        diff --job new --against-job old

    run -1 --separate-stderr kstatctl diff --job new --against-job old --fail-over 3% --format json
    contains "$stderr" "a launch of flash_bwd_kernel takes "
    jq -e .rows <<<"$output"
    kstatctl diff --job new --against-job old --fail-over 8
    kstatctl diff --job new --against-job old --fail-over 0 --kernel gemm
    kstatctl diff --job old --against-job new --fail-over 0
}

@test "a slow rank, and the time since a slowdown began, differ from their baselines" {
    make_job ranks --steps 40 --slow-gpu 2=10
    shows '[7,["faster"]]' '[([.rows[] | select(.verdict == "slower")] | length),
        [.rows[] | select(.name | test("nccl")) | .verdict]]' \
        diff --job ranks --rank 2 --against-rank 0
    shows '[]' "$SIGNIFICANT" diff --job ranks --rank 1 --against-rank 0

    make_job late --steps 60 --slow-kernel gelu=30 --from-step 30
    shows '[["gelu_kernel","slower"]]' "$SIGNIFICANT" \
        diff --job late --against-until @1750000000.155
}

@test "new, vanished, more frequent and rebuilt kernels are each told as such" {
    steady old '' 100 name=gone record=100 start="$T0" name=busy record=100 \
        start="$T0" name=built record=100
    steady new '' 200 name=added record=9000 start="$T0" name=busy record=500 \
        start="$T0" name=built registers=72 duration=6000 record=200
    shows '[["added","new",0,45000000,0],["busy","more often",0,1500000,0],["gone","vanished",0,-1000000,0],["built","slower",0,0,200000]]' \
        '[.rows[] | select(.significant or .effect_ns != 0)
          | [.name, .verdict, .time_effect_ns, .share_effect_ns, .shape_effect_ns]]' \
        diff --job new --against-job old
    shows '[0,null,100,5000]' '.rows[0] | [.launches, .mean_ns, .baseline_launches,
        .baseline_mean_ns]' diff --job new --against-job old --kernel gone
    shows '[2,1500000]' '[.comparison.scale, .rows[0].effect_ns]' \
        diff --job new --against-job old --kernel busy

    run -0 kstatctl diff --job new --against-job old
    contains "$output" "The shape changed: registers from 32 to 72."
    run -0 kstatctl diff --job new --against-job old --limit 1
    contains "$output" "Among the rows not shown: 3 significant, 0 new, 1 vanished."
    run -1 kstatctl diff --job new --against-job old --fail-over 50
    contains "$output" "significant changes add 761.7% to kernel time"
    run -0 kstatctl diff --job new --against-job old --format csv
    contains "${lines[3]}" "gone,gone,gone,-1000000,vanished,true,"
}

@test "the gate passes at exactly its limit" {
    steady old '' 50 name=k duration=100000 record=50
    steady new '' 50 name=k duration=107000 record=50
    kstatctl diff --job new --against-job old --fail-over 7
    run -1 kstatctl diff --job new --against-job old --fail-over 6.99
}

@test "what the baseline leaves unsaid comes from the run" {
    steady x 0 30 step=1000000000 name=a record=100
    steady x 1 30 step=1000000000 name=a record=100
    steady y 0 30

    filters_are '["x",50,60]' '["x",10,20]' \
        --job x --since "$(at 50)" --until "$(at 60)" --against-since "$(at 10)"
    filters_are '["x",50,60]' '["x",30,40]' \
        --job x --since "$(at 50)" --until "$(at 60)" --against-until "$(at 40)"
    filters_are '["x",50]' '["x",10,50]' --job x --since "$(at 50)" --against-since "$(at 10)"
    filters_are '["x",40]' '["x",40]' --job x --against-until "$(at 40)"
    filters_are '["1","x",1,5]' '["x",0,5]' --job x --rank 1 --gpu 1 --since "$(at 5)" \
        --against-rank 0
    filters_are '["x",1]' '["H100","x"]' --job x --rank 1 --against-gpu H100
    filters_are '["x",0]' "[$PRODUCER_PID]" --job x --rank 0 --against-pid "$PRODUCER_PID"
    filters_are '["x",0,9]' '["y",0,9]' --job x --rank 0 --until "$(at 9)" --against-job y
    filters_are '["x",0,9]' '["y",0]' --job x --rank 0 --since "$(at 9)" --against-job y
}

@test "wrong usage is refused" {
    run -2 kstatctl diff --job a
    contains "$output" "name the baseline with --against-job"
    run -2 kstatctl diff --against-since 1h
    contains "$output" "say where the baseline ends"
    run -2 kstatctl diff --against-since 1h --against-until 2h
    for percent in -1 nan 1e3 0x5 5x . 1.2.3; do
        run -2 kstatctl diff --against-job a --fail-over "$percent"
        contains "$output" "give a percentage"
    done
}

@test "what cannot be compared never passes" {
    steady old '' 10
    produce other '' name=z duration=10 record=10
    produce untimed '' name=a record=10
    run -1 --separate-stderr kstatctl diff --job old --against-job odl
    same "$output" ""
    contains "$stderr" "the baseline has no launches"
    contains "$stderr" "Jobs recorded: old, "
    run -1 kstatctl diff --job odl --against-job old
    contains "$output" "the run has no launches"
    run -1 kstatctl diff --job old --against-job old --kernel q
    contains "$output" "neither side has such a kernel"
    run -1 kstatctl diff --job other --against-job old --fail-over 900
    contains "$output" "no kernel is on both sides"
    run -1 kstatctl diff --job untimed --against-job old --fail-over 900
    contains "$output" "the run has no selected launch with a duration"
    steady more '' 10 name=extra record=10
    run -1 kstatctl diff --job old --against-job more --kernel extra --fail-over 900
    contains "$output" "the run has no selected launch with a duration"
    shows '["untimed",null,null,false]' '.rows[0] | [.verdict, .effect_ns, .mean_ns, .significant]' \
        diff --job untimed --against-job old --kernel a
}

@test "drops and pauses are reported, and do not pass as changes" {
    steady whole '' 100 name=burst record=100000
    KSTAT_BUFFER_SIZE=64K steady lossy '' 100 name=burst flood=100000
    ((PRODUCER_DROPPED > 10000))
    shows "[[],false,$PRODUCER_DROPPED,true]" "[$SIGNIFICANT, .coverage.complete,
        .coverage.dropped, .run.coverage.complete]" diff --job whole --against-job lossy
    kstatctl diff --job whole --against-job lossy --fail-over 0

    steady paused '' 100 pause=1 name=burst record=100000 pause=0
    run -0 kstatctl diff --job whole --against-job paused --fail-over 0
    contains "${output//$'\n'/ }" "Baseline: This answer is incomplete. 1 process had recording paused"
    contains "$output" "judged."
}

# turn HANDLE COUNT DURATION_NS: launches of one kernel, in a turn of a duty cycle.
turn() {
    record 5 "$2" "$(for ((i = 0; i < $2; i++)); do
        le 8 $((T0 + i * 100000)) "$3" 7 -1 && le 4 "$1" 0 -1 0
    done)"
}

@test "under a duty cycle a slower launch is found, and what a turn missed is no change" {
    steady whole '' 40 name=rare record=40
    store 1 "$(kernel 1 a)" "$(kernel 2 b)" "$(kernel 3 c)" "$(turn 1 20 5000)" "$(turn 2 20 5000)" \
        "$(turn 3 20 5000)" "$(record 6 0 "$(le 4 4 4)$(le 8 $((T0 + 3000000)) $((T0 + 9000000)) 0)")"
    shows '[[],false]' "[$SIGNIFICANT, .coverage.complete]" diff --job j --against-job whole
    run -0 kstatctl diff --job whole --against-job j --fail-over 0
    contains "${output//$'\n'/ }" "recorded only part of the time"
    contains "$output" "judged."

    produce slow '' gpu=0 grid=4 block=256 registers=64 shared=0 start="$T0" duration=5000 \
        name=a record=40 name=b record=40 name=c duration=5500 record=40
    shows '[["c","slower"]]' "$SIGNIFICANT" diff --job slow --against-job j
    run -1 kstatctl diff --job slow --against-job j --fail-over 5
    contains "$output" "a launch of c takes 10.0% longer"
}

@test "a mangled name matches its demangled spellings, and hostile names stay text" {
    steady old '' 10 'name=void f<(int)4>(int)' record=10 'name=g(float*)' record=10
    steady $'n\e[2J' '' 10 name=_Z1fILi4EEvi record=10 name=_Z1gPf record=10
    shows '[["_Z1fILi4EEvi","void f<(int)4>(int)"],["_Z1gPf","g(float*)"]]' \
        '[.rows[] | select(.raw_name != .baseline_raw_name) | [.raw_name, .baseline_raw_name]]' \
        diff --job $'n\e[2J' --against-job old

    steady x '' 10 $'name=k\e[2J' record=50
    steady $'y\e[2J' '' 10 $'name=k\e[2J' duration=9000 record=50
    run -1 kstatctl diff --job $'y\e[2J' --against-job x --fail-over 1
    [[ $output != *$'\e'* ]]
}

@test "in the Nsight Systems pair, SendRecv comes first but is noise, and attention is unchanged" {
    need_corpus
    for job in before after; do
        kstatctl import --job "$job" "$KSTAT_CORPUS/nsys/2026.2-$job.sqlite"
    done
    shows '["ncclDevKernel_SendRecv","within noise",62,66,544227,384875]' '.rows[0] | [.name[:22],
        .verdict, .launches, .baseline_launches, .mean_ns, .baseline_mean_ns]' \
        diff --job after --against-job before
    shows '["unchanged"]' '[.rows[].verdict]' diff --job after --against-job before --kernel flash_fwd
    shows '[]' "$SIGNIFICANT" diff --job after --against-job before
    shows '[]' "$SIGNIFICANT" diff --job before --against-job after
}

@test "every kernel of an Nsight Systems recording pairs with its mangled name" {
    need_corpus
    local recording=$KSTAT_CORPUS/nsys/2026.2-after.sqlite
    kstatctl import --job old "$recording"
    sqlite3 -csv -header "file:$recording?immutable=1" 'SELECT value AS kernel_name,
        end - start AS duration_ns FROM CUPTI_ACTIVITY_KIND_KERNEL JOIN StringIds ON id = mangledName' \
        >live.csv
    kstatctl import live.csv
    shows '[27,27,true]' '[(.rows | length), .comparison.common_kernels,
        any(.rows[]; (.raw_name | test("^_Z")) and (.baseline_raw_name | contains("<(int)")))]' \
        diff --job live --against-job old
}

@test "a slowdown planted in a real trace is the one significant row" {
    need_corpus
    kstatctl import --job before "$KSTAT_CORPUS/nsys/2026.2-before.sqlite"
    kstatctl import --job source "$KSTAT_CORPUS/nsys/2026.2-after.sqlite"
    kstatctl export --job source --format json | jq 'map(if .kernel_name | test("layer_norm") then
        .duration_ns = (.duration_ns * 1.05 | round) | .elapsed_ms *= 1.05 else . end)' \
        >after.json
    kstatctl import --job after after.json
    shows '[[true,"slower"]]' "$SIGNIFICANT"' | map(.[0] |= test("layer_norm"))' \
        diff --job after --against-job before
}
