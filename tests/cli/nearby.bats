#!/usr/bin/env bats
# What an empty selection says.

load common

setup() {
    common_setup
    export TZ=UTC
    start_daemon
}

two_jobs() {
    make_job resnet --ranks 2 --steps 2 --start 1750000000
    make_job llama --ranks 3 --steps 2 --start 1750007200
}

@test "with nothing stored, it says how to get launches" {
    run -0 kstatctl kernels --job resnet
    same "${lines[1]}" "Searched for: job 'resnet'."
    contains "${lines[2]}" "'kstatctl import' reads a trace"
}

@test "a mistyped job comes first among the jobs, before the more recent" {
    two_jobs
    run -0 kstatctl kernels --job resnte
    same "${lines[2]}" "Jobs recorded: resnet, llama."
    run -0 kstatctl kernels --job bert
    same "${lines[2]}" "Jobs recorded: llama, resnet."
}

@test "only the parts that are to blame are listed" {
    two_jobs
    run -0 kstatctl kernels --job resnet --rank 2 --gpu 0
    same "$output" "No launches match.
Searched for: job 'resnet', rank 2, GPU '0'.
Jobs that match the rest: llama.
Ranks that match the rest: 0, 1."
    run -0 kstatctl kernels --gpu 5
    same "${lines[2]}" "GPUs recorded: 0 NVIDIA H100 80GB HBM3."
}

@test "a wrong window gets the times that the job ran" {
    two_jobs
    run -0 kstatctl kernels --job resnet --window 5m
    same "${lines[1]}" "Searched for: job 'resnet', the last 5m 00s."
    contains "${lines[2]}" "launched from 2025-06-15 15:06:40.000"

    run -0 kstatctl kernels --since @1750001000 --until @1750002000
    same "${lines[3]}" "The nearest are at 2025-06-15 15:06:40 and at 2025-06-15 17:06:40."
}

@test "every list says alike that nothing matches" {
    for name in summary kernels advise stragglers last gaps launches processes jobs gpus history; do
        same "$(kstatctl "$name" --job absent | sed -n 2p)" "Searched for: job 'absent'."
    done
}

@test "what is offered never claims to match a kernel or a silence that it does not" {
    two_jobs
    run -0 kstatctl kernels --job resnet --rank 2 --kernel absent
    same "${lines[2]}" "Jobs that match the rest, with any kernel: llama."
    run -0 kstatctl kernels --job bert --kernel absent
    same "${lines[2]}" "Jobs recorded: llama, resnet."

    run -0 kstatctl kernels --job resnet --since @1750000000.005 --until @1750000000.005000001
    contains "${lines[2]}" "The processes that match launched from "
    same "${#lines[@]}" 3
}

@test "a kernel in the wrong case comes before the hottest" {
    two_jobs
    run -0 kstatctl kernels --kernel GELU
    contains "${lines[2]}" "Kernels recorded: gelu_kernel, sm90_xmma_gemm_bf16_nt, "
}

@test "when no one part is to blame, it says what there is" {
    two_jobs
    run -0 kstatctl kernels --job bert --rank 9
    contains "${lines[2]}" "Launches are recorded from 2025-06-15 15:06:40 to 2025-06-15 17:06:40, "
    same "${lines[3]}" "Jobs recorded: llama, resnet."
}

@test "every command that reads launches says it, and keeps it out of JSON" {
    two_jobs
    for name in summary kernels advise launches processes jobs gpus occupancy export history last gaps; do
        run -0 --separate-stderr kstatctl "$name" --job bert --format json
        jq -e . <<<"$output"
        # shellcheck disable=SC2154 # bats sets it.
        contains "$stderr" "kstatctl: Jobs recorded: llama, resnet."
    done
    run -0 kstatctl last --job bert
    same "${lines[1]}" "Searched for: job 'bert'."
    run -0 kstatctl kernels --job resnet
    [[ $output != *Searched* ]]
}

@test "a job's name cannot steer the terminal" {
    make_job $'a\e[2Jb' --ranks 1 --steps 1
    run -0 kstatctl kernels --job $'\e[31m'
    [[ $output != *$'\e'* ]]
    contains "$output" '[2Jb'
}
