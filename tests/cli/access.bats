#!/usr/bin/env bats
# Who may see: every request, asked by real second and third users.

load protocol
load users

ADMINS=64100

setup() {
    common_setup
    need_users
}

# request_as WHO JSON
request_as() {
    printf %s "$2" >request.json
    as "$1" nng_ask run/query.sock request.json
}

# sees_jobs WHO JOBS
sees_jobs() {
    sees "$1" "$2" '[.rows[].job] | sort' jobs
}

produce_for_both() {
    produce_as "$ALICE" a name=k record=1
    produce_as "$BOB" b name=k record=1
}

# reload_with GROUP
reload_with() {
    echo "admin-group = $1" >kstatd.conf
    : >kstatd.log
    kill -HUP "$DAEMON_PID"
    wait_until grep -q reloaded kstatd.log
}

# The replies to every request about processes, with each filter that could probe for another's.
all_that_alice_learns() {
    local op filter n=0
    for op in '"kernels", "busy": true' '"kernels", "by": "shape_and_gpu"' '"kernels", "by": "shape"' \
        '"processes"' '"jobs"' '"gpus"' '"extents"' \
        '"packed_kernels", "by": "shape"' '"ranks"' '"collectives"' \
        '"launches"' '"export", "format": "'{chrome,json,csv}'"' '"'{pause,resume}'", "check": true' \
        '"history"' '"history", "stats": true, "step_ns": '{10000,60000000000} \
        '"sql", "statement": "SELECT * FROM launches"' \
        '"purge"' '"swarms"' '"gaps"' '"last"'; do
        for filter in '' "\"uid\": $BOB" '"uid": 0' '"uid": -1' '"job": "shared"' '"job": "secret"' \
            '"rank": 7' '"kernel": "secret"' '"gpu": "A100"' "\"pid\": $1"; do
            echo "{\"op\": $op, \"filter\": {$filter}}" >"request-$n"
            n=$((n + 1))
        done
    done
    as "$ALICE" nng_ask run/query.sock request-* | sed 's/"now_ns":[0-9]*//'
    request_as "$ALICE" '{"op": "status"}' |
        jq -c '.rows[0] | [.processes, .kernels, .stored_launches, .chunks, .chunk_bytes, .dropped,
            .first_ns, .last_ns, .pauses, .clients, .bad_messages]'
}

@test "nothing that others do changes any answer that a user gets" {
    start_daemon --probe-timeout 0
    produce_as "$ALICE" shared gpu=0 name=_Z4minev block=64 start="$T0" duration=10 record=3
    wait_until shows 0 '.rows[0].clients' status

    # Bob's process is started first and held, so that its pid can be asked about both times.
    mkfifo go
    (read -r <go && RANK=7 KSTAT_JOB=secret KSTAT_BUFFER_SIZE=64K exec setpriv --reuid "$BOB" \
        ./scripted_producer gpu=1 name=secret start="$T0" duration=7 flood=9000 vanish=1) 3>&- &
    held=$!
    all_that_alice_learns "$held" >before
    echo >go
    wait "$held"
    produce_as "$BOB" shared gpu=0 name=_Z4minev block=64 start=$((T0 - 5)) duration=99 record=4
    produce shared 7 gpu=0 name=secret record=1
    as "$BOB" kstatctl pause --job shared
    kstatctl pause --user "$BOB" --job secret
    request_as "$BOB" 'not JSON'
    all_that_alice_learns "$held" >after

    diff before after
    grep -q 'mine()' after
    shows '["secret"]' '[.rows[].name]' kernels --pid "$held"
}

@test "swarms are of the user's own launches alone" {
    start_daemon
    produce_as "$BOB" b gpu=0 name=secret start="$T0" duration=2000 step=20000 record=60
    produce_as "$ALICE" a gpu=0 name=mine start="$T0" duration=2000 step=20000 record=3
    same "$(request_as "$ALICE" '{"op": "swarms"}' | jq -c '[.rows[] | [.raw_name, .single.launches]]')" \
        '[["mine",2]]'
    sees "$ALICE" '[]' .rows advise
    sees "$BOB" '[["tiny_kernels",59]]' '[.rows[] | [.rule, .launches]]' advise
}

@test "a user's gaps ignore others on the GPU, and say so" {
    start_daemon
    produce_as "$BOB" b gpu=0 name=secret start=$((T0 + 100)) duration=900 record=1
    produce_as "$ALICE" a gpu=0 name=mine start="$T0" duration=100 step=1000 record=2
    sees "$ALICE" '[900,"mine"]' '[.rows[0].idle_ns, .longest[0].after_name]' gaps
    contains "$(as "$ALICE" kstatctl gaps)" "Only your own processes count"
    sees "$ALICE" '["mine"]' '[.rows[].name]' last
    shows 0 '.rows[0].idle_ns' gaps
}

@test "a process's number tells nothing of other users' processes" {
    start_daemon
    produce_for_both
    produce_for_both
    sees "$BOB" '[1,2]' '[.rows[].process] | sort' processes
    sees "$BOB" '[1,2]' '[.rows[].process]' launches

    # With the uid it still keeps them apart, also through an export.
    kstatctl export --format json -o all.json
    shows 4 '[.rows[].processes] | add' import --db copy.db all.json
}

@test "another's cursor is as unknown as one that never was" {
    start_daemon
    produce_as "$ALICE" a name=k record=3000
    cursor=$(request_as "$ALICE" '{"op": "launches"}' | sed -n 1p | jq -e .next)
    same "$(request_as "$BOB" "{\"op\": \"next\", \"cursor\": $cursor}")" \
        "$(request_as "$BOB" '{"op": "next", "cursor": "0"}')"
    request_as "$ALICE" "{\"op\": \"next\", \"cursor\": $cursor}" | sed -n 1p | jq -e '.launches > 0'
}

@test "another user's job cannot be the baseline of a diff" {
    start_daemon
    produce_for_both
    run -1 as "$ALICE" kstatctl diff --job a --against-job b
    contains "$output" "the baseline has no launches"
    contains "$output" "Jobs recorded: a."
    shows '[1]' '[.rows[].baseline_launches]' diff --job a --against-job b
}

@test "a user who has another's producer id writes into a process of their own" {
    start_daemon
    batch 1 0 "$(process a)" "$(gpu 1 sm_90)" "$(kernel 1 k)" "$(launch 1 1000 10 1)" >alice.bin
    as "$ALICE" nng_ask run/ingest.sock alice.bin >/dev/null
    wait_until shows '["no_goodbye"]' '[.rows[].state]' processes
    as "$ALICE" kstatctl export --format json >before

    # Carrying on from her position, jumping past it, and starting anew with her handles and GPU.
    batch 1 1 "$(launch 1 2000 10 1)" "$(goodbye)" >next.bin
    batch 1 9 "$(launch 1 2000 10 1)" >gap.bin
    batch 1 0 "$(process a)" "$(gpu 1 sm_70)" "$(kernel 1 k)" "$(launch 1 3000 99 1)" "$(goodbye)" >anew.bin
    same "$(as "$BOB" nng_ask run/ingest.sock next.bin gap.bin anew.bin | hex)" \
        "$(ack 1 0)$(ack 1 0)$(ack 0 1)"

    as "$ALICE" kstatctl export --format json | diff before -
    shows "[[$ALICE,10,\"no_goodbye\",0],[$BOB,99,\"closed\",0]]" \
        '[.rows[] | [.uid, .total_ns, .state, .dropped]] | sort' processes
    shows '[["sm_90",2]]' '[.rows[] | [.arch, .launches]]' gpus
}

@test "a later user's word on a GPU does not change the limiters shown for a shape" {
    start_daemon
    store 1 "$(gpu 1 sm_90)" "$(kernel 1 k)" "$(launch 1 1000 10 1)"
    wide_warps=$(record 2 0 "$(le 4 1 0)$(le 8 1 0)$(le 4 1 -1 64 -1 -1 -1 -1 -1 -1)$(text Card)$(text sm_90)")
    batch 1 0 "$(process j)" "$wide_warps" "$(kernel 1 k)" "$(launch 1 2000 10 1)" >bob.bin
    same "$(as "$BOB" nng_ask run/ingest.sock bob.bin | hex)" "$(ack 0 1)"
    shows '[[2,"registers"]]' '[.rows[] | [.launches, .occupancy_limiters]]' kernels --by shape
}

@test "members of admin-group see all, by their primary or a supplementary group" {
    start_daemon --admin-group "$ADMINS"
    produce_for_both
    sees_jobs "$ALICE" '["a"]'
    sees_jobs "$ALICE:$ADMINS" '["a","b"]'
    sees_jobs "$ALICE:$ALICE:7,$ADMINS" '["a","b"]'
    sees_jobs "$ALICE:0:0,${ADMINS}0" '["a"]'
    sees "$ALICE:$ADMINS" '["b"]' '[.rows[].job]' jobs --user "$BOB"
    sees "$ALICE:$ADMINS" 2 '.rows[0].processes' status

    as "$ALICE:$ADMINS" kstatctl pause --user "$BOB"
    run -1 as "$BOB" kstatctl resume
}

@test "a user purges only their own, and a member of admin-group anyone's" {
    start_daemon --admin-group "$ADMINS"
    produce_as "$ALICE" train name=k record=1
    produce_as "$BOB" train name=k record=2
    run -1 as "$ALICE" kstatctl purge --yes --user "$BOB"
    contains "$output" "only an administrator"
    same "$(request_as "$ALICE" '{"op": "purge", "confirm": true, "filter": {"uid": -1}}' | jq -r .error.code)" bad_request
    as "$ALICE" kstatctl purge --yes --job train
    shows "[[$BOB,2]]" '[.rows[] | [.uid, .launches]]' jobs
    as "$ALICE:$ADMINS" kstatctl purge --yes --user "$BOB"
    shows '[]' .rows jobs
}

@test "only administrators run SQL, and the reader of a file" {
    start_daemon --admin-group "$ADMINS"
    produce_for_both
    local statement='SELECT job FROM launches ORDER BY 1'
    run -1 as "$ALICE" kstatctl sql "$statement"
    contains "$output" "only an administrator may run SQL"
    sees "$ALICE:$ADMINS" '["a","b"]' '[.rows[].job]' sql "$statement"

    kstatctl backup copy.db
    chown "$ALICE" copy.db
    cp "$KSTAT_BUILD/kstatd" .
    sees "$ALICE" '["a","b"]' '[.rows[].job]' sql --db copy.db "$statement"
}

@test "only administrators take a backup" {
    start_daemon --admin-group "$ADMINS"
    produce_for_both
    install -d -o "$ALICE" hers
    run -1 as "$ALICE" kstatctl backup hers/copy.db
    contains "$output" "only an administrator"
    same "$(ls -A hers)" ""
    as "$ALICE:$ADMINS" kstatctl backup hers/copy.db
    shows '["a","b"]' '[.rows[].job] | sort' jobs --db hers/copy.db
}

@test "a member by the group database sees all without having the group" {
    need_namespaces
    echo "alice:x:$ALICE:$ALICE::/:" >passwd
    echo "watchers:x:$ADMINS:$(seq -s, -f 'user%g' 2000),alice" >group
    daemon_runs_under unshare --mount sh -c \
        'mount --bind passwd /etc/passwd && mount --bind group /etc/group && exec "$@"' -
    start_daemon --admin-group watchers
    produce_for_both
    sees_jobs "$ALICE" '["a","b"]'
    sees_jobs "$BOB" '["b"]'
    sees_jobs "$BOB:$ADMINS" '["a","b"]'
}

@test "a group database that hangs holds up nobody but the first who asks" {
    need_namespaces
    mkfifo group
    daemon_runs_under unshare --mount sh -c 'mount --bind group /etc/group && exec "$@"' -
    start_daemon --admin-group watchers
    produce_for_both
    sees_jobs "$ALICE" '["a"]' 3>&- &
    first=$!
    sees_jobs "$BOB" '["b"]' 3>&- &
    second=$!

    # One of the two lookups is opening the pipe, which lasts until it has a writer.
    wait_until grep -q 'lookup of admin-group watchers hangs' kstatd.log
    wait_until eval "has_ended $first || has_ended $second"
    sees_jobs 0 '["a","b"]'
    : >group
    wait "$first"
    wait "$second"
}

@test "a reload changes the group at once, also for an answer that is being read" {
    echo "admin-group = $ADMINS" >kstatd.conf
    start_daemon --config kstatd.conf
    produce_as "$BOB" b name=k record=3000
    cursor=$(request_as "$ALICE:$ADMINS" '{"op": "launches"}' | sed -n 1p | jq -e .next)

    reload_with kstat-no-such-group
    same "$(request_as "$ALICE:$ADMINS" "{\"op\": \"next\", \"cursor\": $cursor}" | jq -r .error.code)" expired
    sees_jobs "$ALICE:$ADMINS" '[]'
    same "$(grep -c 'kstat-no-such-group is not a group' kstatd.log)" 1

    reload_with "$ALICE"
    sees_jobs "$ALICE" '["b"]'
}

@test "kstatd's own user sees all" {
    chown "$BOB" .
    daemon_runs_under setpriv --reuid "$BOB" --regid "$BOB" --clear-groups
    start_daemon
    produce_for_both
    sees_jobs "$BOB" '["a","b"]'
    sees_jobs "$ALICE:$BOB" '["a"]'
    sees_jobs 0 '["a","b"]'
}

@test "a user's resume fails while an administrator's pause covers it, even if nothing runs" {
    start_daemon
    kstatctl pause --job night
    run -1 as "$ALICE" kstatctl resume --job night --rank 1
    contains "$output" "an administrator's order overrules this"
    as "$ALICE" kstatctl resume --job day
    as "$ALICE" kstatctl resume

    kstatctl resume --job night --user "$ALICE"
    as "$ALICE" kstatctl resume --job night
    run -1 as "$BOB" kstatctl resume --job night

    kstatctl pause --job day --rank 1
    run -1 as "$ALICE" kstatctl resume --job day
    as "$ALICE" kstatctl resume --job day --rank 0
    kstatctl resume --job night --rank 1
    as "$BOB" kstatctl resume --job night --rank 1
    run -1 as "$BOB" kstatctl resume --job night
}

@test "a report holds nothing of another user's" {
    start_daemon
    produce_as "$BOB" secret gpu=1 name=secret start="$T0" duration=2000 record=60
    produce_as "$ALICE" a gpu=0 name=mine start="$T0" duration=2000 record=3
    as "$ALICE" kstatctl report >alice.html
    as "$ALICE" kstatctl report --format json >alice.json
    as "$ALICE" kstatctl report --job other >nearby.html
    grep -q '<code>mine</code>' alice.html
    run -1 grep -E 'secret|A100' alice.html alice.json nearby.html
    kstatctl report | grep -c '<code>secret</code>'
}
