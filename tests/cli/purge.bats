# kstatctl purge. Who may purge what is in access.bats.
# shellcheck disable=SC2030,SC2031 # each test has its own PRODUCERS

load protocol
load faults

record() {
    KSTAT_JOB=$1 "$KSTAT_BUILD/tests/tools/scripted_producer" name="$1_kernel" duration=700 \
        start=1790000040000000000 step=1000000000 record="$2" >/dev/null
}

two_jobs() {
    start_daemon
    record secret 200
    record other 100
}

@test "it shows what would go and asks, and only a yes deletes" {
    two_jobs
    run -1 kstatctl purge --job secret <<<n
    contains "$output" "this deletes 200 launches of 1 process for good"
    contains "$output" "nothing was deleted"
    run -1 kstatctl purge --job secret </dev/null
    contains "$output" "confirm with --yes"
    shows 300 '.rows[0].launches' summary

    run -0 kstatctl purge --job secret <<<yes
    contains "$output" "deleted 200 launches of 1 process"
    shows '[["other_kernel"],true]' '[(.rows | map(.name)), .coverage.complete]' kernels
    shows '[100,1,1]' '.rows[0] | [.stored_launches, .processes, .kernels]' status
}

@test "by time it takes exactly the window, and later answers say so" {
    two_jobs
    shows '[["secret",100],["other",70]]' '.rows | map([.job, .launches])' \
        purge --yes --since @1790000070 --until @1790000170
    shows '[130,91000,"purged"]' '[.rows[0].launches, .rows[0].busy_ns, .coverage.holes[0].cause]' summary
    shows '[60,true]' '[.rows[0].launches, .coverage.complete]' summary --until @1790000070

    kstatctl purge --yes --until @1790000200
    shows '["secret"]' '.rows | map(.job)' processes
}

@test "it needs a filter, refuses those that it cannot honour, and says when nothing matches" {
    two_jobs
    run -2 kstatctl purge --yes
    contains "$output" "--job"
    run -2 kstatctl purge --yes --kernel secret
    contains "$(request '{"op":"purge","confirm":true,"filter":{"gpu":"0"}}')" bad_request
    contains "$(request '{"op":"purge","confirm":true,"filter":{"job":null}}')" bad_request
    contains "$(request '{"op":"purge","confirm":true}')" bad_request
    run -0 kstatctl purge --job nonesuch </dev/null
    contains "$output" "Nothing matches"
    shows 300 '.rows[0].launches' summary
}

@test "a process that starts while the question is open is left alone" {
    two_jobs
    mkfifo reply
    kstatctl purge --job secret <reply 2>asked 3>&- &
    PRODUCERS=($!)
    exec 4>reply
    wait_until grep -q 'Delete them' asked
    record secret 7 4>&-
    echo y >&4
    wait_for_producers
    shows 7 '.rows[0].launches' summary --job secret
}

@test "a running process goes on recording as a new one" {
    start_daemon
    start_producers 16M
    wait_until has stored_launches -gt 1000
    local purged
    purged=$(query '.rows[0].launches' purge --yes --user "$(id -u)")
    wait_until has stored_launches -gt 1000
    kill -TERM "${PRODUCERS[@]}"
    wait_for_producers
    (($(query '.rows[0].launches' summary) + purged >= $(books_total accepted)))
    (($(query '.rows[0].launches' summary) < $(books_total accepted)))
    shows '[1,true]' '[(.rows | length), .coverage.complete]' processes
}

@test "with --db it purges a file, creates none, and the same trace can be imported again" {
    two_jobs
    kstatctl export --job secret --format json -o secret.json
    kstatctl import --db archive.db --job a secret.json
    kstatctl purge --db archive.db --job a --yes
    shows 0 '.rows[0].launches' summary --db archive.db
    kstatctl import --db archive.db --job a secret.json
    shows 200 '.rows[0].launches' summary --db archive.db

    run -1 kstatctl purge --db missing.db --job a --yes
    [[ ! -e missing.db ]]
}
