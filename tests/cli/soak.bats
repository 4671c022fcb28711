#!/usr/bin/env bats
# The soak runs, and notices what it is there to notice.

load common

soak() {
    TMPDIR=$WORK "$BATS_TEST_DIRNAME/../../bench/soak/run" --process-launches 30000 "$@"
}

setup() {
    common_setup
    chmod 755 "$WORK"
}

@test "a small soak holds in every check and leaves no files" {
    run -0 soak --launches 1200000 --max-size 4M --kills 2
    contains "$output" "and 2 kills"
    contains "$output" "holds   uid $EUID: accepted = counted"
    contains "$output" "holds   database and WAL"
    contains "$output" "holds   queries"
    contains "$output" "holds   integrity_check: ok"
    same "$(ls -A)" ""
}

@test "a soak fails if kstatd overruns its cap, or lacks a launch that was accepted" {
    mkdir -p faulty/bench
    cp "$KSTAT_BUILD/kstatctl" faulty
    cat >faulty/kstatd <<END
#!/bin/sh
exec "$KSTAT_BUILD/kstatd" "\$@" --max-size 1G
END
    cp "$KSTAT_BUILD/bench/soak-producer" honest
    cat >faulty/bench/soak-producer <<END
#!/bin/sh
"$WORK/honest" "\$@" | awk '{ print \$1 + 1, \$2, \$3 }'
END
    chmod +x faulty/kstatd faulty/bench/soak-producer

    run -1 soak --build faulty --launches 400000 --max-size 1M --kills 0
    contains "$output" "FAILED  uid $EUID: accepted = counted"
    contains "$output" "FAILED  database and WAL"
}
