#!/usr/bin/env bats
# The hardware tests, as far as they can be tested without hardware: that their bundle builds and
# moves, and that against the stand-ins their checks pass and can fail.

load cuda

SOURCE=$BATS_TEST_DIRNAME/../gpu

# make_bundle FOLDER. Everything else is built already, and other tests are using it.
make_bundle() {
    MAKEFLAGS='' make -s -C "$KSTAT_BUILD" -o all gpu-bundle GPU_BUNDLE="$1"
}

setup_file() {
    export BUNDLE="$BATS_FILE_TMPDIR/moved here"
    [[ -x $(sed -n 's/^CUDA_HOME = //p' "$KSTAT_BUILD/Makefile")/bin/nvcc ]] || return 0
    make_bundle "$BATS_FILE_TMPDIR/built"
    mv "$BATS_FILE_TMPDIR/built" "$BUNDLE"
    # By this name, the stand-in knows a kernel's duration.
    sed -i 's/_param_0/_duration_ns/' "$BUNDLE/share/kernels.ptx"
}

need_bundle() {
    [[ -d $BUNDLE ]] || skip "there is no CUDA toolkit to build the bundle with"
}

# rehearse [ARGUMENT...]
rehearse() {
    need_bundle
    KSTAT_CUPTI=$STANDIN_DIR/libcupti.so.13 run "$BUNDLE/run" -o results "$@"
    echo "$output"
}

@test "a moved bundle takes nothing but glibc from the system" {
    need_bundle
    unset LD_LIBRARY_PATH
    ldd "$BUNDLE"/bin/* >needed
    grep -F "libnng.so.1 => $BUNDLE/" needed
    run -1 grep -vE "=> $BUNDLE/|:$|ld-linux|vdso|lib(c|m|dl|rt|pthread|resolv)\.so" needed
}

@test "with no driver, nothing passes and every check says why" {
    need_bundle
    without_driver
    run -1 "$BUNDLE/run" -o results
    same "${lines[-1]}" "0 passed, 2 failed, $(($("$BUNDLE/run" --list | wc -l) - 2)) skipped"
    same "$(jq -c '[.checks[] | select(.status == "failed").name]' results/results.json)" \
        '["driver","doctor"]'
    same "$(grep '^skipped' <<<"$output" | grep -v ': no NVIDIA driver')" ""
    run -1 "$BUNDLE/run" -o only-skips torch-counts
}

@test "checks pass against the stand-ins, and leave what they recorded" {
    rehearse doctor run gpu-inject 'launches-*' graphs-kernels graphs-whole
    same "$status ${lines[-1]}" "0 8 passed, 0 failed, 0 skipped"
    same "$(cd results && echo *)" "checks.db commands.log results.json"
    same "$(kstatctl summary --db results/checks.db --kernel tiny --format json | field launches)" 1500
}

@test "a check fails if launches are not captured, and the next one still runs" {
    need_bundle
    KSTAT_CUPTI=$WORK/none run -1 "$BUNDLE/run" -o results launches-inject launches-wrappers
    contains "$output" "FAILED  launches-inject"
    contains "$output" "launches of the burst: 0, expected 500"
    same "${lines[-1]}" "1 passed, 1 failed, 0 skipped"
}

@test "a driver that hangs is timed out" {
    STANDIN_INIT=hang rehearse --time-limit 1 driver run
    same "$status ${lines[-1]}" "1 0 passed, 2 failed, 0 skipped"
    contains "$output" "timed out"
    contains "$output" "not run"
}

@test "earlier results, a wrong name and an old glibc are refused" {
    need_bundle
    mkdir results && echo kept >results/results.json
    run -1 "$BUNDLE/run" -o results driver
    same "$(cat results/results.json)" kept
    run -2 "$BUNDLE/run" drivr
    contains "$output" "there is no check 'drivr'"

    cp -r "$BUNDLE"/{run,suite} .
    jq '.glibc = "2.100"' "$BUNDLE/manifest.json" >manifest.json
    run -1 ./run
    contains "$output" "needs glibc 2.100"
}

@test "a folder that is not a bundle is not replaced by one" {
    need_bundle
    mkdir mine && touch mine/file
    run ! make_bundle "$WORK/mine"
    contains "$output" "is not a bundle"
    [[ -e mine/file ]]
}

@test "a goal is met or missed only beyond the margin" {
    run -0 env PYTHONPATH="$SOURCE" python3 -B -c '
from suite.slowdown import Slowdown
cost = Slowdown.of([(100_000, 101_000), (100_000, 102_000), (100_000, 103_000)], 4)
print(f"{cost.percent.mean:.2f} {cost.percent.margin:.2f} {cost.added_us.mean:.2f}")
print(*map(cost.percent.against, (-0.5, -0.4, 4.4, 4.5)), sep=",")'
    same "$output" $'2.00 2.48 0.50\nMISSED,too close to tell,too close to tell,met'
}
