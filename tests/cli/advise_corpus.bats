#!/usr/bin/env bats
# Advice on real recordings.

load advise

import_trace() {
    need_corpus
    kstatctl import "$KSTAT_CORPUS/kineto/$1.json.gz" >/dev/null
}

@test "eager inference on an H100 is told to fuse, and its GEMMs and attention are left alone" {
    import_trace h100-qwen
    shows '["unfused_operations","tail_wave"]' '[.rows[].rule]' advise
    says "28.7 ms (63.2% of kernel time)"
    says "559 blocks fill 1 wave of 528"
}

@test "eager decoding on a B200 is bound by launches, and its all-reduce is left alone" {
    import_trace b200-eager
    shows '["tiny_kernels","small_grid"]' '[.rows[].rule]' advise
    shows '["fmha",2]' '.rows[1] | [.name[:4], .kernels]' advise
    shows 509 '.rows[0].launches' advise
    says "CUDA graph"
    says "A grid of 32 blocks leaves 116 of the 148 SMs"
}

@test "a replayed graph on an MI300X gets nothing" {
    import_trace mi300x-sglang-graph
    finds ''
}
