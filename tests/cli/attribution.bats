#!/usr/bin/env bats
# Whose launch: real cgroups and pid namespaces, and kstatctl jobs.

load users

PRODUCER=$KSTAT_BUILD/tests/tools/scripted_producer
POD=5f1c2b3a-0d4e-4f60-8a7b-9c0d1e2f3a4b
ID=0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef

teardown() {
    local status=0
    common_teardown || status=$?
    [[ ! ${CGROUP:-} ]] || wait_until find "$CGROUP" -depth -type d -delete
    return "$status"
}

# Makes a cgroup below this process's own, with no controllers.
need_cgroups() {
    if grep -qE 'slurm|pod|[0-9a-f]{64}' /proc/self/cgroup; then
        skip "the tests run inside a job or a container, which would count first"
    fi
    local mount
    mount=$(findmnt -nft cgroup2 -o TARGET) || skip "cgroup v2 is not mounted"
    CGROUP=$(mktemp -d "$mount$(sed -n 's/^0:://p' /proc/self/cgroup)/kstat-test.XXXXXX") ||
        skip "cgroups cannot be made here"
}

# inside PATH COMMAND...
inside() (
    mkdir -p "$CGROUP/$1"
    echo "$BASHPID" >"$CGROUP/$1/cgroup.procs"
    exec env "${@:2}"
)

@test "a process is tied to the Slurm job, pod or container of its cgroup" {
    need_cgroups
    start_daemon
    slurm=slurmstepd.scope/job_4711/step_0/user/task_0
    unnumbered=slurmstepd.scope/sEKNKTV3WPV500/step_0/user/task_0
    pod=kubepods.slice/kubepods-pod${POD//-/_}.slice/cri-containerd-$ID.scope
    inside "$slurm" RANK=0 "$PRODUCER" name=k record=1
    inside "$slurm" RANK=1 SLURM_JOB_ID=1 "$PRODUCER" name=k record=1
    inside "$slurm" RANK=2 SLURM_JOB_ID=1 KSTAT_JOB=named "$PRODUCER" name=k record=1
    inside "$unnumbered" RANK=3 SLURM_JOB_ID=4712 "$PRODUCER" name=k record=1
    inside "$pod" RANK=4 "$PRODUCER" name=k record=1
    inside "docker/$ID" RANK=5 "$PRODUCER" name=k record=1

    same "$(ask '.rows | sort_by(.rank)[] | [.job, .slurm_job, .pod, .container]' processes)" \
        "$(printf '%s\n' '["4711","4711",null,null]' '["4711","4711",null,null]' \
            '["named","4711",null,null]' '["4712","sEKNKTV3WPV500",null,null]' \
            "[\"$POD\",null,\"$POD\",\"$ID\"]" "[\"${ID:0:12}\",null,null,\"$ID\"]")"
    shows '[1]' '[.rows[].launches]' jobs --job "$POD"
    contains "$(kstatctl processes --full --rank 4)" "$ID  $POD"

    # An import is of another time and place than the command that makes it.
    echo '[{"ph": "X", "cat": "kernel", "name": "k", "ts": 1, "dur": 1}]' >trace.json
    inside "$pod" kstatctl import trace.json
    shows '[[null,null]]' '[.rows[] | [.pod, .container]]' processes --job trace
}

@test "the container that kstatd is in itself is shown, but names no job" {
    need_cgroups
    start_daemon
    inside "docker/$ID" true
    echo "$DAEMON_PID" >"$CGROUP/docker/$ID/cgroup.procs"
    inside "docker/$ID" "$PRODUCER" name=k record=1
    shows "[[null,\"$ID\"]]" '[.rows[] | [.job, .container]]' processes
}

@test "two containers that each see pid 1 stay apart" {
    need_namespaces
    start_daemon
    unshare --pid --fork --mount-proc "$PRODUCER" name=a record=2 >first &
    unshare --pid --fork --mount-proc "$PRODUCER" name=b record=3 >second
    wait $!
    same "$(cat first second | xargs)" "1 0 1 0"
    shows '[[2,3],2,true]' '.rows | [(map(.launches) | sort), (map(.pid) | unique | length), all(.pid > 1)]' processes
    shows '["b"]' '[.rows[].name]' kernels --pid "$(ask '.rows[] | select(.launches == 3).pid' processes)"
}

@test "a pid that is used again is another process" {
    need_namespaces
    unshare --pid --fork --mount-proc sh -c 'echo 9 >/proc/sys/kernel/ns_last_pid' ||
        skip "a pid namespace's next pid cannot be chosen here"
    export -f start_daemon stop_daemon has_ended daemon_answers wait_until
    WORK=$WORK PRODUCER=$PRODUCER unshare --pid --fork --mount-proc bash -e <<'END'
start_daemon
for job in first second; do
    echo 9999 >/proc/sys/kernel/ns_last_pid
    KSTAT_JOB=$job "$PRODUCER" name=k record=${#job}
done
stop_daemon
END
    shows '[[10000,"first",5],[10000,"second",6]]' '[.rows[] | [.pid, .job, .launches]] | sort' \
        processes --db kstat.db
}

@test "a daemon that cannot see pids says so once, and records all the same" {
    need_namespaces
    daemon_runs_under unshare --pid --fork --mount-proc --kill-child
    start_daemon
    produce one '' name=k record=1
    produce two '' name=k record=2
    shows '[[null,1],[null,2]]' '[.rows[] | [.pid, .launches]] | sort' processes
    same "$(grep -c 'cannot see the pids.*hostPID' kstatd.log)" 1
    kill_daemon
}

@test "a daemon that /proc hides other users from says so" {
    need_users
    need_namespaces
    hide='mount -t proc -o hidepid=invisible proc /proc'
    unshare --mount sh -c "$hide" || skip "this kernel has no hidepid for one mount"
    chown "$BOB" .
    daemon_runs_under unshare --mount sh -c "$hide"' && exec "$@"' - \
        setpriv --reuid "$BOB" --regid "$BOB" --clear-groups
    start_daemon
    produce_as "$BOB" own name=k record=1
    run -1 grep hidepid kstatd.log
    produce_as "$ALICE" hidden name=k record=1
    same "$(grep -c 'without hidepid' kstatd.log)" 1
}

@test "two jobs on one GPU are each credited with their own part" {
    start_daemon
    produce a 0 gpu=0 name=k start="$T0" step=1000 duration=300 record=10 duration=1000 record=1
    produce b 0 gpu=0 name=k start=$((T0 + 200)) step=1000 duration=200 record=10
    shows '[["a",11,4000,4000,1,1,0],["b",10,2000,2000,1,1,0]]' \
        '[.rows[] | [.job, .launches, .total_ns, .busy_ns, .processes, .gpus, .dropped]]' jobs
    shows true '[.rows[].busy_share] == [4000 / 11000, 2000 / 9200]' jobs
    shows '[5000]' '[.rows[].busy_ns]' gpus
    kstatctl jobs --job b --format json >b.json
    same "$(field first_ns <b.json) $(field end_ns <b.json)" "$((T0 + 200)) $((T0 + 9400))"

    # A launch that is running when the window begins is part of the busy time and of the span.
    shows true '[.rows[].busy_share] == [500 / 1200]' jobs --job a \
        --since @1751253120.000000100 --until @1751253120.000002000
    shows '[]' .rows jobs --kernel absent
}

@test "a job's busy share is over its GPUs, and not known where they cannot be told apart" {
    start_daemon
    produce wide 0 gpu=0 name=k start="$T0" duration=1000 record=1
    produce wide 1 gpu=0 name=k start="$T0" duration=1000 record=1
    produce wide 2 gpu=1 name=k start="$T0" duration=500 record=1
    shows '[[3,2,2500,0.75]]' '[.rows[] | [.processes, .gpus, .busy_ns, .busy_share]]' jobs

    produce blind 0 name=k start="$T0" duration=1000 record=1
    shows '[[null,1]]' '[.rows[] | [.gpus, .busy_share]]' jobs --job blind
    produce blind 1 name=k start="$T0" duration=1000 record=1
    shows '[[2000,null]]' '[.rows[] | [.busy_ns, .busy_share]]' jobs --job blind
    produce untimed 0 gpu=0 name=k record=1
    shows '[[1,null,null,null]]' '[.rows[] | [.launches, .total_ns, .busy_ns, .busy_share]]' jobs --job untimed

    KSTAT_BUFFER_SIZE=64K produce lossy 0 name=k flood=200000
    ((PRODUCER_DROPPED > 0))
    shows "[[$((200000 - PRODUCER_DROPPED)),$PRODUCER_DROPPED]]" '[.rows[] | [.launches, .dropped]]' jobs --job lossy
}

@test "the parts of a job from several daemons merge" {
    for node in 0 1; do
        start_daemon --db "$node.db"
        produce train "$node" gpu="$node" name=k start=$((T0 + node)) step=1000 duration=$((1000 - 500 * node)) record=2
        produce "only-$node" 0 gpu="$node" name=k start=5 duration=1 record=1
        echo '{"op": "jobs"}' | "$KSTAT_BUILD/tests/tools/nng_ask" run/query.sock /dev/stdin >"$node.json"
        stop_daemon
    done

    # A stand-in gives both daemons' rows as one answer.
    python3 - 3>&- <<'END' &
import json, os, socket, struct
first, second = (json.load(open(f"{node}.json")) for node in (0, 1))
first["rows"] += second["rows"]
with socket.socket(socket.AF_UNIX) as listener:
    listener.settimeout(30)
    listener.bind("run/soon.sock")
    listener.listen()
    os.rename("run/soon.sock", "run/query.sock")
    peer = listener.accept()[0].makefile("rwb")
peer.write(b"\0SP\0\0\x31\0\0")
peer.flush()
peer.read(8)
while frame := peer.read(9):
    reply = peer.read(struct.unpack(">BQ", frame)[1])[:4] + json.dumps(first).encode() + b"\n"
    peer.write(struct.pack(">BQ", 1, len(reply)) + reply)
    peer.flush()
END
    wait_until test -S run/query.sock
    shows '[3,["train",2,2,4,3000,true]]' \
        '.rows | [length, (.[0] | [.job, .processes, .gpus, .launches, .busy_ns, .busy_share == 3000 / 4000])]' jobs
    wait $!
}

@test "two users' jobs of one name stay apart" {
    need_users
    start_daemon
    produce_as "$ALICE" train name=k record=1
    produce_as "$BOB" train name=k record=2
    produce train '' name=k record=3
    shows "[[\"$ALICE\",1],[\"$BOB\",2],[\"root\",3]]" '[.rows[] | [.user, .launches]] | sort' jobs --job train
}
