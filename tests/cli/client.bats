#!/usr/bin/env bats
# libkstat with a daemon that works: threads, pauses, names, settings and imports.

load client

@test "launches by name and by handle are stored" {
    start_daemon
    open_puppet
    answers 10000 record 10000
    all_is_accounted_for
    shows '[["by_handle",5000],["by_name",5000]]' '[.rows[] | [.name, .launches]] | sort' kernels
    tell close
    shows '[true,["closed","api","client_puppet"]]' \
        '[.coverage.complete, (.rows[] | [.state, .source, .command])]' processes
}

@test "a process is known before it records" {
    start_daemon
    open_puppet
    wait_until shows "[[$PUPPET_PID,\"running\"]]" '[.rows[] | [.pid, .state]]' processes
}

@test "a few launches of a quiet thread arrive without a flush" {
    start_daemon
    open_puppet
    for total in 3 6; do
        answers 3 record 3
        wait_until shows "$total" '.rows[0].launches' summary
    done
}

@test "threads that overrun a small buffer lose nothing uncounted" {
    start_daemon
    open_puppet KSTAT_BUFFER_SIZE=256K
    (($(ask threads 16 50000) > 0))
    all_is_accounted_for
    (($(ask accepted) + $(ask turned-away) == 800000))
}

@test "a flush ends while other threads go on recording" {
    start_daemon
    open_puppet
    tell start-background 4
    for _ in {1..20}; do
        recorded=$(ask recorded)
        tell flush 30000
        (($(ask stored) >= recorded))
    done
    tell stop-background
    all_is_accounted_for
}

@test "threads that come and go use up neither the buffer nor the heap" {
    open_puppet KSTAT_BUFFER_SIZE=1M
    answers 400 passing-threads 400 1
    before=$(ask heap-kib)
    answers 4000 passing-threads 4000 1
    (($(ask heap-kib) - before < 32))
    start_daemon
    all_is_accounted_for
}

@test "clients of one process are independent" {
    start_daemon
    open_puppet KSTAT_JOB=first
    tell switch
    tell open-with-options 3
    answers 400 threads 4 100
    tell switch
    answers 7 record 7
    tell close
    tell switch
    answers 5 record 5
    tell close
    shows '[["first",7],["from-options",405]]' '[.rows[] | [.job, .launches]] | sort' processes
}

@test "recording makes no system call while the daemon keeps up" {
    skip_if_sanitized "a sanitizer makes system calls of its own" 'a|t'
    start_daemon
    open_puppet
    tell system-calls 200000 10000
    all_is_accounted_for
}

@test "recording makes no system call while it fills the buffer and drops" {
    skip_if_sanitized "a sanitizer makes system calls of its own" 'a|t'
    open_puppet
    tell system-calls 1000000 0
    (($(ask dropped) > 0))
}

@test "a pause keeps nothing, and is an open hole while it lasts" {
    start_daemon
    open_puppet
    answers 10 record 10
    tell disable
    answers 10 record 10
    tell flush 30000
    shows '[false,[["pause",true]]]' \
        '.coverage | [.complete, [.holes[] | [.cause, .last_ns == null]]]' summary
    tell enable
    answers 10 record 10
    tell flush 30000
    shows '[20,0,[["pause",false]]]' \
        '[.rows[0].launches, (.coverage | .dropped, [.holes[] | [.cause, .last_ns == null]])]' summary
}

@test "a million pauses take no memory" {
    open_puppet
    before=$(ask heap-kib)
    tell toggle 1000000
    (($(ask heap-kib) - before < 32))
    start_daemon
    tell flush 30000
    shows '[["pause",false]]' '[.coverage.holes[] | [.cause, .last_ns == null]]' processes
}

@test "KSTAT_DISABLE leaves no thread, no socket and no trace" {
    start_daemon
    start_puppet KSTAT_DISABLE=1
    threads=$(ask thread-count)
    tell open
    tell enable
    answers 10 record 10
    tell flush 0
    answers "$threads" thread-count
    tell socket-count
    tell recorded
    tell close
    shows '[]' .rows processes
}

@test "a name of 64 KiB is kept whole, and longer ones are cut and stay distinct" {
    start_daemon
    open_puppet
    answers 4 long-names 65536
    tell flush 30000
    shows '[[65536,"ka",2],[65536,"kb",2]]' \
        '[.rows[] | [(.raw_name | length, .[-2:]), .launches]] | sort' kernels
    answers 4 long-names 65537
    answers 4 long-names 1000000
    tell flush 30000
    shows '[6,[[65536,2]]]' \
        '.rows | [length, (map([(.raw_name | length), .launches]) | unique)]' kernels
}

@test "past 140,000 shapes the grid folds, and counts and time are kept" {
    start_daemon
    open_puppet
    answers 150000 new-shapes 150000
    all_is_accounted_for
    shows '[["dynamic",150000]]' '[.rows[] | [.name, .launches]]' kernels
    shows '[null]' '[.rows[].grid_dim]' launches --since @1700000000.000149999
}

# labelled JOB RANK [NAME=VALUE...]
labelled() {
    open_puppet "${@:3}"
    answers 1 record 1
    tell close
    shows "[$1,$2]" '.rows[] | [.job, .rank]' processes --pid "$PUPPET_PID"
    end_puppet
}

@test "job and rank come from the first variable that is set" {
    start_daemon
    labelled null null
    labelled '"a"' 1 KSTAT_JOB=a SLURM_JOB_ID=b RANK=1 OMPI_COMM_WORLD_RANK=2
    labelled '"b"' 2 KSTAT_JOB= SLURM_JOB_ID=b TORCHELASTIC_RUN_ID=c OMPI_COMM_WORLD_RANK=2 PMIX_RANK=3
    labelled '"c"' 3 TORCHELASTIC_RUN_ID=c RANK=first PMIX_RANK=3 PMI_RANK=4
    labelled null 4 TORCHELASTIC_RUN_ID=none RANK=-1 PMI_RANK=4 SLURM_PROCID=5 KSTAT_DISABLE=0
    labelled "\"$(printf 'é%.0s' {1..127})\"" 0 "KSTAT_JOB=$(printf 'é%.0s' {1..200})" SLURM_PROCID=0
}

@test "options win over the environment" {
    start_puppet KSTAT_JOB=env RANK=1 KSTAT_BUFFER_SIZE=64M
    tell open-with-options 7 65536
    (($(ask record 2000) < 65536 / 48))
    start_daemon
    all_is_accounted_for
    shows '["from-options",7,"puppet"]' '.rows[] | [.job, .rank, .source]' processes
}

@test "an import waits for room and takes nothing from the environment" {
    start_daemon
    start_puppet KSTAT_DISABLE=1 KSTAT_JOB=env RANK=1
    tell open-import 1
    answers 50000 record 50000
    all_is_accounted_for
    tell already-stored
    tell close
    shows '[true,[4242,null,null,"train.py","elsewhere"]]' \
        '[.coverage.complete, (.rows[] | [.pid, .job, .rank, .command, .host])]' processes
}

@test "an abandoned import is incomplete until a second run stores the rest" {
    start_daemon
    start_puppet
    tell open-import 1
    answers 5000 record 5000
    tell flush 30000
    answers 1 record 1
    tell close
    end_puppet
    wait_until shows '[5001,false]' '[.rows[0].launches, .coverage.complete]' summary

    for already in 5001 20000; do
        start_puppet
        tell open-import 1
        answers 20000 record 20000
        all_is_accounted_for
        answers "$already" already-stored
        tell close
        end_puppet
        shows '[1,true]' '[(.rows | length), .coverage.complete]' processes
    done
}
