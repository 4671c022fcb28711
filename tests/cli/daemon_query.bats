#!/usr/bin/env bats
# The query socket, as any nng binding sees it.

load protocol

# 40 kernels whose names make an answer of several pages.
store_long_names() {
    local name i
    name=$(head -c 60000 /dev/zero | tr '\0' n)
    for ((i = 0; i < 40; i++)); do
        echo "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"$name$i\",\"ts\":$i,\"dur\":1}"
    done | jq -s '{traceEvents: .}' >long.json
    kstatctl import long.json
}

wal_is_small() {
    (($(stat -c %s kstat.db-wal) < 256 * 1024))
}

next() {
    request "{\"op\": \"next\", \"cursor\": $1}"
}

# next_two CURSOR: the number and the first line of each reply, to it and to the page after it.
next_two() {
    python3 "$BATS_TEST_DIRNAME/../tools/ask_at_once.py" "$KSTAT_SOCKET_DIR/query.sock" \
        "{\"op\": \"next\", \"cursor\": $1}" "{\"op\": \"next\", \"after\": $1}"
}

@test "a request that makes no sense gets a code and a reason" {
    start_daemon
    while IFS='|' read -r message code reason; do
        run -0 request "$message"
        same "$(jq -r .error.code <<<"$output")" "$code"
        contains "$output" "$reason"
    done <<'END'
{"op": |bad_request|a request is a JSON object
[]|bad_request|needs
{"op": "dance"}|unsupported|dance
{"op": "status", "version": 2}|unsupported|version 1
{"op": "kernels", "colour": 1}|bad_request|colour
{"op": "kernels", "by": "size"}|bad_request|shape
{"op": "kernels", "filter": {"jobs": "a"}}|bad_request|jobs
{"op": "kernels", "filter": {"rank": "one"}}|bad_request|integer
{"op": "launches", "limit": -1}|bad_request|limit
{"op": "last", "limit": 0}|bad_request|is a count from 1 to 100
{"op": "gaps", "limit": "all"}|bad_request|is a count from 0 to 1000
{"op": "collectives", "launches": 0}|bad_request|is a count from 1
{"op": "export", "format": "xml"}|bad_request|xml
{"op": "next"}|bad_request|cursor
{"op": "next", "cursor": "a", "after": "b"}|bad_request|cursor
{"op": "next", "cursor": "0123456789abcdef"}|expired|ask again
{"op": "next", "cursor": "0123456789abcdef0123"}|expired|ask again
{"op": "next", "after": "0123456789abcdef"}|expired|ask again
END
}

@test "a window of any size is answered" {
    start_daemon
    store 1 "$(kernel 1 k)" "$(launch 1 1000 10)"
    while read -r rows filter; do
        for op in kernels processes gpus; do
            same "$(request "{\"op\": \"$op\", \"filter\": $filter}" |
                jq '[.rows[].stats.launches] | add // 0')" "$rows"
        done
        same "$(request "{\"op\": \"launches\", \"filter\": $filter}" | head -n 1 | jq .launches)" "$rows"
    done <<'END'
1 {"since_ns": -9223372036854775807, "until_ns": 9223372036854775807}
1 {"window_ns": 9223372036854775807}
1 {"since_ns": 1000, "until_ns": 1001}
0 {"until_ns": 1000}
0 {"since_ns": 9223372036854775807}
0 {"until_ns": -9223372036854775807}
0 {"since_ns": 2000, "until_ns": 0}
0 {"window_ns": -5}
END
}

@test "a long answer comes in pages, and each cursor works once" {
    start_daemon
    store_long_names
    request '{"op": "kernels"}' >page
    first=$(jq .next page)
    jq -r '.rows[].name' page >names
    while cursor=$(jq -e .next page); do
        next "$cursor" >page
        jq -r '.rows[].name' page >>names
    done
    same "$(sort -u names | wc -l) $(wc -l <names)" "40 40"
    same "$(next "$first" | jq -r .error.code)" expired
}

@test "the page after the next can be asked for at once, or later, and comes once" {
    start_daemon
    store_long_names
    request '{"op": "kernels"}' >page1
    next_two "$(jq .next page1)" >replies
    same "$(cut -c 1 replies | xargs)" "1 2"
    sed -n 's/^1 //p' replies >page2
    sed -n 's/^2 //p' replies >page3
    same "$(next "$(jq .next page2)" | jq -r .error.code)" expired

    next "$(jq .next page3)" >page4
    request "{\"op\": \"next\", \"after\": $(jq .next page3)}" >page5
    same "$(jq .next page5)" null
    same "$(jq -r '.rows[].name' page? | sort | uniq -u | wc -l)" 40
}

@test "the page after the last is refused, and only once the last has been sent" {
    start_daemon
    store_long_names
    second=$(request '{"op": "launches", "limit": 12}' | sed -n 1p | jq .next)
    next_two "$second" >replies
    same "$(sed -n '1s/^1 //p' replies | jq -c '[.launches > 0, .next]')" '[true,null]'
    same "$(sed -n '2s/^2 //p' replies | jq -r .error.code)" expired
}

@test "a resume that lists more than a page of processes comes to its end" {
    start_daemon
    # JSON spells each of these bytes with six.
    label=$(text "$(head -c 255 /dev/zero | tr '\0' '\1')")
    batch 1 0 "$(record 1 0 "$(le 4 0 -1 3)$(text nng)$label$label$(text '')")" >hello.bin
    python3 "$BATS_TEST_DIRNAME/../tools/many_producers.py" "$KSTAT_SOCKET_DIR/ingest.sock" \
        hello.bin 800 kstatctl resume --format json --timeout 10s >resumed.json
    (($(stat -c %s resumed.json) > 2 * 1024 * 1024))
    same "$(jq -c '[.rows[].process] | [length, (unique | length)]' resumed.json)" '[800,800]'
}

@test "answers that their readers left do not pile up or hold the WAL" {
    start_daemon
    store_long_names
    oldest=$(request '{"op": "launches"}' | sed -n 1p | jq .next)
    for ((i = 0; i < 20; i++)); do
        newest=$(request '{"op": "launches"}' | sed -n 1p | jq .next)
    done
    same "$(next "$oldest" | jq -r .error.code)" expired

    # Megabytes pass through the WAL, which could not be emptied under an open transaction.
    sed 's/"name": "n/"name": "m/' long.json >more.json
    kstatctl import more.json
    wait_until wal_is_small
    same "$(next "$newest" | sed -n 1p | jq '.launches > 0')" true
}

@test "a damaged chunk is left out and reported" {
    start_daemon
    store 1 "$(kernel 1 k)" "$(launch 1 1000 10)" "$(launch 1 70000000000 20)"
    wait_until shows 0 '.rows[0].pending_launches' status
    sqlite3 -cmd '.timeout 5000' kstat.db "UPDATE chunks SET data = zeroblob(40) WHERE first_ns = 1000"

    shows '[30,true]' '[.rows[0].total_ns, .coverage.complete]' summary
    shows '[[20],false,1]' '[[.rows[].duration_ns], .coverage.complete, .coverage.damaged_chunks]' launches
}

@test "another user sees only their own processes" {
    ((EUID == 0)) || skip "only root can become another user"
    start_daemon
    store 1 "$(kernel 1 secret)" "$(launch 1 1000 10)"
    chmod 755 .
    cp "$NNG_ASK" ask
    printf '#!/bin/sh\nexec setpriv --reuid 65534 --regid 65534 --clear-groups ./ask "$@"\n' >other
    chmod 755 other
    NNG_ASK=./other store 1 "$(kernel 1 own)" "$(launch 1 1000 10)"

    echo '{"op": "kernels"}' >all
    echo '{"op": "kernels", "filter": {"uid": 0}}' >roots
    echo '{"op": "status"}' >status
    same "$(./other run/query.sock all roots | jq -c '[.rows[].name]' | xargs)" '[own] []'
    same "$(./other run/query.sock status | jq -c '.rows[0] | [.processes, .kernels, .stored_launches]')" '[1,1,1]'
    shows '["own","secret"]' '[.rows[].name] | sort' kernels
    same "$(stat -c %a kstat.db kstat.db-wal | xargs)" "600 600"
}
