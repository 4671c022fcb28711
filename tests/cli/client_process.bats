#!/usr/bin/env bats
# libkstat in a process that forks, exits or closes its descriptors.

load client

# At a forked child's exit, the leak checker looks for the parent's threads and complains.
NO_LEAK_CHECK=ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0

@test "exit without close stores everything and says goodbye" {
    start_daemon
    open_puppet
    answers 4000 threads 4 1000
    end_puppet
    shows '[true,[4000,"exited"]]' '[.coverage.complete, (.rows[] | [.launches, .state])]' processes
}

@test "exit is safe while other threads record" {
    start_daemon
    open_puppet
    tell start-background 4
    answers 1000 record 1000
    end_puppet
    shows '[true,"exited"]' '.rows[] | [.launches >= 1000, .state]' processes
}

@test "the sender does not keep alive a process whose own threads have ended" {
    skip_if_sanitized "a sanitizer does not let the main thread end first" 'a|t'
    start_daemon
    open_puppet
    answers 10 record 10
    echo end-main-thread >&"$COMMANDS"
    wait_until shows '[10,"exited"]' '.rows[] | [.launches, .state]' processes
    await_puppet
}

@test "a forked child is a new process, without its parent's launches and drops" {
    skip_if_sanitized "TSan stops at a new thread in the child of a process with threads" t
    open_puppet KSTAT_BUFFER_SIZE=64K "$NO_LEAK_CHECK"
    accepted=$(ask record 5000)
    tell fork
    child=$(ask pid)
    tell recorded
    tell dropped
    answers 100 record 100
    start_daemon
    tell flush 30000
    tell exit
    tell flush 30000
    shows '[100,0,"exited"]' '.rows[] | [.launches, .dropped, .state]' processes --pid "$child"
    shows "[$accepted,$((5000 - accepted)),\"running\"]" '.rows[] | [.launches, .dropped, .state]' \
        processes --pid "$PUPPET_PID"
}

@test "a child that does not record leaves no trace" {
    start_daemon
    open_puppet "$NO_LEAK_CHECK"
    answers 10 record 10
    tell flush 30000
    answers 1 socket-count
    tell fork-exec
    tell fork
    tell socket-count
    tell toggle 1
    tell flush 1000
    answers 1 thread-count
    tell close
    tell exit
    answers 10 record 10
    all_is_accounted_for
    answers 1 connections
    shows "[[$PUPPET_PID,\"running\"]]" '[.rows[] | [.pid, .state]]' processes
}

@test "children keep the handles, when forked while other threads record and register" {
    skip_if_sanitized "a sanitizer's allocator can be left locked by such a fork" 'a|t'
    start_daemon
    open_puppet
    tell start-background 3
    tell fork-many 25 100
    tell stop-background
    tell flush 60000
    shows 2500 '.rows[0].launches' summary --kernel inherited --gpu 'Inherited GPU'
    shows 25 '.rows[0].launches' summary --kernel new_in_child
    shows "$(ask accepted)" '.rows[0].launches' summary --pid "$PUPPET_PID"
}

@test "descriptors that the program closed and reused are left alone" {
    skip_if_sanitized "closing another thread's descriptor is the race that TSan reports" t
    start_daemon
    open_puppet
    answers 10 record 10
    tell flush 30000
    tell reuse-descriptors
    answers 10000 record 10000
    all_is_accounted_for
    answers 2 connections
    tell close
    tell disturbed
}

@test "the sender blocks every signal, and close leaves no thread and no socket" {
    start_daemon
    open_puppet
    answers 1 record 1
    tell flush 30000
    sender=$(dirname "$(grep -lx kstat /proc/"$PUPPET_PID"/task/*/comm)")
    # Of the 31 standard signals, all but SIGKILL and SIGSTOP.
    blocked=$(sed -n 's/^SigBlk:\s*//p' "$sender/status")
    same "$(printf %x $((0x$blocked & 0x7fffffff)))" 7ffbfeff
    tell close
    wait_until test ! -e "$sender"
    tell socket-count
}
