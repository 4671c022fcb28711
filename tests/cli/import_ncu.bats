#!/usr/bin/env bats
# kstatctl import: the raw page of Nsight Compute.

load common
load import

setup() {
    common_setup
    start_daemon
}

# row CELL...: quoted, as ncu prints every cell.
row() {
    local text
    text=$(printf '"%s",' "$@")
    echo "${text%,}"
}

# header TIME_UNIT SIZE_UNIT
header() {
    row ID 'Process ID' 'Process Name' 'Host Name' 'Kernel Name' Stream 'Block Size' 'Grid Size' \
        Device CC gpu__time_duration.sum launch__registers_per_thread launch__shared_mem_per_block \
        launch__shared_mem_per_block_dynamic launch__shared_mem_per_block_static \
        sm__warps_active.avg.pct_of_peak_sustained_active
    row '' '' '' '' '' '' '' '' '' '' "$1" register/thread Kbyte/block "$2/block" byte/block %
}

# launch DURATION DYNAMIC_SHARED ACHIEVED [CC]
launch() {
    row 0 51 app 127.0.0.1 'scale(int, float *)' 7 '(128, 1, 1)' '(1024, 2, 1)' 0 "${4-8.9}" \
        "$1" 56 99 "$2" 0 "$3"
}

figures() {
    launches 'map([.duration_ns, .shared_memory_bytes, .achieved_occupancy])'
}

@test "launches get their measured occupancy, and are laid end to end" {
    { header us Kbyte && launch 12.512000 2.048000 11.915703 && launch 1.5 0 50; } >run.csv
    run -0 kstatctl import run.csv
    contains "$output" "laid end to end"
    same "$(figures)" '[[12512,2048,0.119157],[1500,0,0.5]]'
    same "$(launches '.[1] | [.kernel_name, .start_ns, .grid_dim, .block_dim, .theoretical_occupancy,
        .gpu_arch, .stream, .pid, .command, .host, .source]')" \
        '["scale(int, float *)",12512,[1024,2,1],[128,1,1],0.75,"sm_89",7,51,"app",null,"ncu"]'
}

@test "whatever shows a busy share says that it means nothing, under any filter" {
    { header us byte && launch 12 0 5 && launch 3 0 5 | sed s/scale/gemm/; } >run.csv
    kstatctl import run.csv
    for command in gpus jobs 'gpus --kernel gemm' 'jobs --since @0.000001' gaps history; do
        # shellcheck disable=SC2086
        set -- $command
        contains "$(kstatctl "$@" | tr '\n' ' ')" 'busy share and gaps mean nothing'
        contains "$(kstatctl "$@" --format csv 2>&1 >/dev/null)" 'busy share and gaps mean nothing'
    done
    for command in 'top --window all' 'top --since @0.000001' report 'report --kernel gemm'; do
        # shellcheck disable=SC2086
        set -- $command
        contains "$(kstatctl "$@" | tr '\n' ' ')" 'busy share and gaps mean nothing'
        shows true '.notes[0] | contains("laid end to end")' "$@"
    done
    shows true '.notes[0] | contains("laid end to end")' gpus

    make_job dated
    for command in gpus jobs 'top --window all' report; do
        # shellcheck disable=SC2086
        set -- $command
        shows '[]' .notes "$@" --job dated
        [[ $(kstatctl "$@" --job dated | tr '\n' ' ') != *'mean nothing'* ]]
    done
}

@test "joined runs keep their own units, with messages and output around them" {
    {
        printf '[Vector addition]\n==PROF== Connected to process 51\nsaid "a, b\n'
        header nsecond byte && launch 12,000 1,024 5.25
        printf '==PROF== Disconnected from process 51\nTest PASSED, 3 of 3\n'
        header msecond Kbyte && launch 1,234.5 1.500 7
        header second Mbyte && launch 2 0.001024 7
    } >run.log
    kstatctl import run.log
    same "$(figures)" '[[12000,1024,0.0525],[1234500000,1500,0.07],[2000000000,1024,0.07]]'
}

@test "the table is found after megabytes of output, and lines are still counted" {
    { echo '==PROF== Connected' && seq 400000 && header us byte && launch 1 0 5; } >run.log
    { cat run.log && launch soon 0 5; } >bad.log
    refused bad.log 'line 400005: gpu__time_duration.sum is "soon"'
    same "$(values launches import run.log)" 1
}

@test "a report with thousands of metrics is read" {
    { header us byte && launch 1 0 5; } | sed "s/\$/$(printf ',"m__%d"' {1..3000})/" >run.csv
    same "$(values launches import run.csv)" 1
}

@test "numbers in a German locale are read" {
    { header ns Kbyte && launch 1.234.567 1,024 11,92 9.0 && launch 1.000 0 5 9; } >run.csv
    kstatctl import run.csv
    same "$(figures)" '[[1234567,1024,0.1192],[1000,0,0.05]]'
    same "$(launches 'map(.gpu_arch)')" '["sm_90","sm_90"]'
}

@test "rounded shared memory costs no block, and gets a warning" {
    { header us Kbyte && launch 1 32.77 5 && launch 1 1.06 5; } >run.csv
    run -0 kstatctl import run.csv
    contains "$output" "--print-units base"
    same "$(launches 'map(.shared_memory_bytes)')" '[32768,1060]'
}

@test "a sum of shared memory loses the driver's reserve" {
    {
        row ID 'Process ID' Context 'Kernel Name' launch__shared_mem_per_block{,_driver}
        row '' '' '' '' Kbyte/block Kbyte/block
        row 0 51 1 scale 3.072 1.024
    } >run.csv
    kstatctl import run.csv
    same "$(figures)" '[[null,2048,null]]'
}

@test "occupancy that was not measured, or is above 100%, is not known" {
    { header us byte && launch 1 0 n/a && launch 1 0 100.4 && launch 1 0 100; } >run.csv
    run -0 kstatctl import run.csv
    contains "$output" "above 100%"
    same "$(launches 'map(.achieved_occupancy)')" '[null,null,1]'
}

@test "no unit or architecture is guessed, and a cut-off row is noticed" {
    { header us byte && launch 1 0 5; } >run.csv
    sed 2d run.csv >bad.csv
    refused bad.csv "line 2: gpu__time_duration.sum has no unit"
    sed s/'"us"'/'"cycle"'/ run.csv >bad.csv
    refused bad.csv "line 3: gpu__time_duration.sum has no unit"
    sed 's/"8.9"/"Ada"/' run.csv >bad.csv
    refused bad.csv 'CC is "Ada"'
    sed 's/(128, 1, 1)/(128, 1)/' run.csv >bad.csv
    refused bad.csv 'Block Size is "(128, 1)"'
    printf '"1","51"' >>run.csv
    refused run.csv "line 4: the file ends early"
}
