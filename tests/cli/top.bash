# Shared by the tests of kstatctl top: a shell in a tmux of the test's own, and its screen.

load ctl

export LC_ALL=C.UTF-8 TZ=UTC

teardown() {
    close_terminal
    common_teardown
}

# Also ends the process LIVE_PID, if a test has set that.
close_terminal() {
    if [[ -S $WORK/tmux ]]; then
        screen
        term kill-server || true
    fi 2>/dev/null
    [[ -z ${LIVE_PID:-} ]] || kill "$LIVE_PID"
    [[ -z ${TOP_PID:-} ]] || wait_until has_ended "$TOP_PID"
}

term() {
    tmux -u -f /dev/null -S "$WORK/tmux" "$@" 3>&-
}

# The shell has job control, and its prompt shows the last exit status.
open_terminal() {
    command -v tmux >/dev/null || skip "tmux is not installed"
    term new-session -d -x 80 -y 24 "exec env PS1='[\$?]> ' HISTFILE= PATH='$PATH' bash --norc"
    term set-option status off
    resize 80 24
    see '[0]>'
}

resize() {
    term resize-window -x "$1" -y "$2"
}

screen() {
    term capture-pane -p || true
}

press() {
    term send-keys "$@"
}

enter() {
    term send-keys -l -- "$*"
    press Enter
}

# start_top [OPTION...]: sets TOP_PID. TOP_ENV may hold variables for it.
start_top() {
    [[ -S $WORK/tmux ]] || open_terminal
    rm -f top.pid
    enter "sh -c 'echo \$\$ >top.pid; exec env ${TOP_ENV:-} kstatctl top --interval 100ms $*'"
    see ' Kernels, '
    TOP_PID=$(<top.pid)
}

on_screen() {
    [[ $(screen) == *"$1"* ]]
}

off_screen() {
    ! on_screen "$1"
}

line_matches() {
    screen | grep -qE -- "$1"
}

see() {
    wait_until on_screen "$1"
}

see_no() {
    wait_until off_screen "$1"
}

see_line() {
    wait_until line_matches "$1"
}

# comes_before FIRST SECOND
comes_before() {
    [[ $(screen) == *"$1"*"$2"* ]]
}

terminal_says() {
    [[ $(term display-message -p "$1") == "$2" ]]
}

# The shell's own screen with a cursor, and the modes that were in the file "modes".
is_restored() {
    wait_until terminal_says '#{alternate_on} #{cursor_flag} #{keypad_cursor_flag}' '0 1 0'
    rm -f modes.after
    enter 'stty -g >modes.new; mv modes.new modes.after'
    wait_until test -f modes.after
    same "$(<modes.after)" "$(<modes)"
}

note_modes() {
    open_terminal
    enter 'stty -g >modes'
    wait_until test -s modes
}

# seconds_ago N: in nanoseconds.
seconds_ago() {
    echo $(((EPOCHSECONDS - $1) * 1000000000))
}

# Within the last minute, GPU 0 is busy for 6 s and GPU 1 for 3 s. Four minutes ago, "earlier" ran.
produce_recent() {
    local start
    start=$(seconds_ago 15)
    produce train 0 gpu=0 block=256 registers=128 shared=0 step=1000000000 start="$start" \
        name=gemm grid=8 duration=1000000000 record=4 grid=16 duration=500000000 record=2 \
        name=gemm_tail registers=32 duration=100000000 step=100000000 record=10
    produce train 1 gpu=1 block=256 registers=32 shared=0 step=1000000000 start="$start" \
        name=_Z5scalePf duration=1000000000 record=3
    produce old 0 gpu=0 name=earlier start="$(seconds_ago 240)" duration=1000 record=1
}
