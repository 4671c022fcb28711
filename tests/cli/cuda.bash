# Shared by the tests of capture: the stand-in for libcuda (tests/standin/libcuda.h has its settings)
# and a Driver API program that does as it is told (tests/tools/cuda/ has its commands).
#
# The program is a puppet, so client.bash's start_puppet, ask, tell, answers and end_puppet drive it.

load client

STANDIN_DIR=$KSTAT_BUILD/tests/standin/.libs
CUDA_PROGRAM=$KSTAT_BUILD/tests/tools/cuda_program
PUPPET=$CUDA_PROGRAM

# From here on, every program that the test starts finds the stand-in as its driver.
use_standin() {
    export LD_LIBRARY_PATH=$STANDIN_DIR${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

cuda_setup() {
    client_setup
    unset CUDA_INJECTION64_PATH STANDIN_{FAIL,DEVICES,INIT,VERSION,MIG,IDLE,LAG}
    unset VIRTUAL_ENV CONDA_PREFIX # a CUPTI there would outrank the stand-in
    export STANDIN_VIOLATIONS=$WORK/violations
    use_standin
}

# Fails if any process broke one of the driver's rules.
cuda_teardown() {
    local status=0
    [[ ! $DAEMON_PID ]] || kill -CONT "$DAEMON_PID"
    [[ ! $PUPPET_PID ]] || end_puppet || status=$?
    [[ ! -e $STANDIN_VIOLATIONS ]] || same "$(cat "$STANDIN_VIOLATIONS")" "" || status=1
    common_teardown && return "$status"
}

setup() {
    cuda_setup
}

teardown() {
    cuda_teardown
}

# play COMMAND...: runs the program to its end, and fails unless each command answers 0.
play() {
    local answers
    answers=$(printf '%s\n' "$@" | "$PUPPET") && same "$(grep -vx 0 <<<"$answers")" ""
}

# For a test of what happens with no driver.
without_driver() {
    LD_LIBRARY_PATH=${LD_LIBRARY_PATH#"$STANDIN_DIR"}
    LD_LIBRARY_PATH=${LD_LIBRARY_PATH#:}
    if PATH=$PATH:/sbin ldconfig -p | grep -q 'libcuda\.so\.1 '; then
        skip "this machine has a driver"
    fi
}
