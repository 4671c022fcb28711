#!/usr/bin/env bats
# What kstatctl top shows in tmux, and what its keys do.

load top

@test "shows GPUs, processes, kernels and coverage, and follows the window" {
    start_daemon --node-name n1
    produce_recent
    start_top
    see_line '^ +0 +NVIDIA H100 .* 10.0% .* 0% +·+.*(▅|▆|▇)'
    see_line ' train +1 +1 +3 +0 +5.0% +closed'
    see_line '55.6% +5.00 s +6 +833 ms +25.0% +gemm$'
    see 'Complete, no launches dropped'
    off_screen earlier

    press 2
    see 'Kernels, last 5m'
    see earlier
    press w w
    see 'Kernels, all that is kept'
    produce new 0 name=fresh duration=9000000000 start="$(seconds_ago 9)" record=1
    wait_until comes_before fresh gemm
    press '?'
    see 'Filter the pane by typing'
    press Escape
    see fresh
}

@test "sorts, filters, and narrows to a process or a GPU" {
    start_daemon
    produce_recent
    start_top
    wait_until comes_before scale gemm_tail
    press s
    see 'LAUNCHES▼'
    wait_until comes_before gemm_tail scale
    press r
    wait_until comes_before scale gemm_tail

    press / T A I x BSpace Enter
    see 'with "TAI"'
    see_no scale
    on_screen gemm_tail
    press Escape
    see scale

    press BTab End Enter
    see "rank 1, last 1m"
    see_no gemm
    press Escape
    see gemm
    press BTab Enter
    see 'Kernels on GPU 0'
    see_no scale
}

@test "opens a kernel, without those whose names contain its name" {
    start_daemon
    produce_recent
    start_top
    see gemm_tail
    press Enter
    see 'Launches 6   total 5.00 s   mean 833 ms   share 55.6%'
    see '25.0% in theory   limited by registers'
    see_line '^ +80.0% +4 +1.00 s +1.00 s +8 +256 +128 '
    see_line '^ +20.0% +2 +500 ms +500 ms +16 +256 +128 '
    see_line '^ 500 ms +1.00 s$'
    see_line '^ █+ +█+$'
    press Escape
    see gemm_tail
}

@test "a kernel that is closed and opened again at once keeps its shapes" {
    start_daemon
    produce_recent
    start_top --interval 1h
    press Enter
    see_line '^ +80.0% +4 '
    press BSpace Enter r
    see 'SHARE▲'
    see_line '^ +80.0% +4 '
}

@test "an old recording opens on all of it, and an empty window says where the launches are" {
    start_daemon
    produce_sample
    stop_daemon
    start_top --db kstat.db
    see 'GPUs, all that is kept, from 2025-06-30 03:12:00'
    see '5 not timed'
    see gemm
    press 1
    see 'No launches match. Press 4 for all that is kept.'
    see 'launched from 2025-06-30'
    press q
    see '[0]>'
}

@test "a stretch in which recording was paused is not drawn as idle" {
    start_daemon
    "$KSTAT_BUILD/examples/simulate" 0 300 3>&- &
    export LIVE_PID=$!
    start_top
    see running
    kstatctl pause
    see_line 'simulated-training .* paused'
    see 'INCOMPLETE, pause'
    see_line '^ +0 .*\?$'
}

@test "drops are always in view" {
    start_daemon
    KSTAT_BUFFER_SIZE=64K produce a 0 gpu=0 name=k duration=10 flood=200000
    start_top
    see_line 'INCOMPLETE, [0-9,]+ dropped, buffer_full'
    press Enter
    see Shapes
    on_screen INCOMPLETE
    resize 30 3
    see_line '^ INCOMPLETE'
    resize 80 24
    press c
    see 'ran out of buffer'
}

@test "survives every size, and reaches each of 64 GPUs" {
    start_daemon
    local gpu launches=()
    for gpu in {0..63}; do
        launches+=("gpu=$gpu" record=1)
    done
    produce big 0 name=k duration=1000000000 start="$(seconds_ago 5)" "${launches[@]}"
    start_top
    press Tab End
    see_line ' 63 +1.7% '

    local key size
    for key in Home BTab Enter '?'; do
        press "$key"
        for size in '1 1' '2 30' '200 2' '19 6' '40 15' '300 90'; do
            resize "${size% *}" "${size#* }"
            [[ $size != 40* && $size != 300* ]] || see_line "^─.{$((${size% *} - 1))}$"
        done
    done
    press x Escape
    see_line '^ +63 +NVIDIA A100'
    press q
    see '[0]>'
}

@test "hostile and wide names stay text, in their columns" {
    start_daemon
    local long
    long=$(printf '行列%.0s' {1..3000})
    produce $'\e]2;owned\a' 0 gpu=0 duration=1000 name=$'a\e[2J\n%s%n\xff' record=1 \
        name="$long" record=2
    produce 学習ジョブ 1 gpu=1 duration=1 name=k record=1
    start_top
    see 'a\x1b[2J'
    see_line '行列\S*\.\.\.'
    run -1 terminal_says '#{pane_title}' owned
    same "$(screen | grep closed | sed 's/closed.*//' | while IFS= read -r line; do wc -L <<<"$line"; done | uniq | wc -l)" 1

    press / 列 Enter Enter
    see 'Launches 2 '
    press n
    see 'more below'
}

@test "draws in ASCII outside UTF-8, and without colour under NO_COLOR" {
    start_daemon
    produce_recent
    produce 学習 0 name=k record=1
    start_top
    see gemm
    term capture-pane -pe | grep -qE $'\e\\[(.*;)?3[1-6]m'
    press q
    see_no gemm

    TOP_ENV='LC_ALL=C NO_COLOR=1' start_top
    see_line ' 10.0% .* 0% +_+.*[=+*#]'
    see ' ???? '
    run -1 grep -P '[^\x00-\x7f]' <(screen)
    run -1 grep -E $'\e\\[([0-9;]*;)?[34][0-8][;m]' <(term capture-pane -pe)
}
