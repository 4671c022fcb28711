#!/usr/bin/env bats
# kstatctl top over several nodes, in tmux.

load top
load nodes

teardown() {
    close_terminal
    nodes_teardown
}

# twin NODE KERNEL LAUNCHES: its job and rank are the same on every node.
twin() {
    jq -n --arg name "$2" --argjson count "$3" '{traceEvents: [
        (range($count) | {name: "shared", ts: (1000 * .)}), {name: $name, ts: 9000} |
        . + {ph: "X", cat: "kernel", dur: (if .name == "shared" then 100 else 10 end),
            args: {device: 0, stream: 7}}], distributedInfo: {rank: 0}}' >twin.json
    on "$1" kstatctl import --job twins twin.json >/dev/null
}

# listen_silently PORT: takes one connection, and writes to the file "taken" what becomes of it.
listen_silently() {
    python3 - "$1" >taken 3>&- <<'END' &
import socket, sys
peer, _ = socket.create_server(("127.0.0.1", int(sys.argv[1]))).accept()
print("connected", flush=True)
while peer.recv(4096):
    pass
print("given up", flush=True)
END
}

# start_twins [NAME]: the nodes are a, and b or NAME.
start_twins() {
    start_node a
    start_node "${1:-b}"
    twin a only_a 2
    twin "${1:-b}" only_b 5
    start_top --nodes "$NODES" --window all
}

@test "shows each row's node, and adds up the kernels" {
    start_twins b.2 # The filter also reads the user's name, which may well have a b in it.
    on_screen '2 nodes'
    see_line '^ NODE +GPU'
    see_line '^ NODE .* JOB '
    see_line '^ a .* twins +0 +0 +3 '
    see_line '^ b\.2 .* twins +0 +0 +6 '
    see_line ' 7 .* shared$'
    see 'Complete'

    press BTab / b . 2 Enter
    see 'with "b.2"'
    see_line '^ b\.2 .* twins'
    run -1 line_matches '^ a .* twins'
    press q
    see '[0]>'
}

@test "narrows to a process or a GPU of one node, though another has its like" {
    start_twins
    press BTab End Enter
    see 'at b, all'
    see_line ' 5 .* shared$'
    off_screen only_a
    press Tab Enter
    see 'Launches 5 '

    press Escape
    see only_b
    press Escape
    see only_a

    on a produce here 0 gpu=0 name=kernel_here duration=10 record=1
    on b produce there 0 gpu=0 name=kernel_there duration=10 record=1
    press 1
    see kernel_there
    press Tab Home Enter
    see 'Processes on GPU 0 at a'
    see kernel_here
    off_screen there
}

@test "goes on without a node that stops, and takes it back" {
    start_twins
    press BTab End Enter
    see 'at b, all'
    stop_node b
    see 'INCOMPLETE, 1 of 2 nodes missing'
    see 'node b is missing'
    press Escape
    see_line ' 2 .* shared$'
    see_line '^ a .* twins'
    off_screen only_b
    press c
    see "$(address_of b): nothing"
    press Escape

    stop_node a
    see 'Trying again: no node has answered'
    restart_node a
    see_no 'Trying again'
    restart_node b
    see_line ' 7 .* shared$'
    see Complete
}

@test "asks once for the password of a key, however often it connects" {
    openssl pkey -in "$KSTAT_TLS_KEY" -aes128 -passout pass:secret -out locked.key
    start_node a
    start_node b
    stop_node b
    open_terminal
    enter kstatctl top --nodes "$NODES" --tls-key locked.key
    see 'pass phrase'
    enter secret
    see '1 of 2 nodes missing'
    restart_node b
    see Complete
    press q
    wait_until off_screen Complete
}

@test "stays live while it waits for a node that is silent, and quits without it" {
    start_node a
    start_node b
    on a produce job 0 name=before duration=1 record=1
    start_top --nodes "$NODES"
    stop_node b
    see '1 of 2 nodes missing'
    listen_silently "${PORT[b]}"
    wait_until test -s taken
    on a produce job 0 name=meanwhile duration=1 record=1
    see meanwhile
    same "$(<taken)" connected
    press q
    see '[0]>'
}

@test "prints once with the nodes that answer, and exits with 3" {
    start_three
    on a produce job 0 gpu=0 name=k duration=1000 record=2
    stop_node b
    stop_node c
    run -3 kstatctl top --nodes "$NODES"
    same "${lines[0]}" 'kstat top: 1 of 3 nodes'
    grep -qE '^a +0 +NVIDIA H100' <<<"$output"
    contains "$output" '2 of 3 nodes are missing'
}
