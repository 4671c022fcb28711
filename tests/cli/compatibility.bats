#!/usr/bin/env bats
# This build keeps what each release promised.

load common

COMPAT=$BATS_TEST_DIRNAME/../compat

# check WHAT: against every release.
check() {
    local release
    for release in "$COMPAT"/[0-9]*; do
        "$COMPAT/release.py" "$1" "$release"
    done
}

@test "a released database opens, and gives the answers that it gave" {
    check database
}

@test "a released client's stream gets the same acknowledgements, and stores the same launches" {
    check stream
}

@test "every released command, flag, JSON key and metric is still there" {
    check names
}

@test "the checks notice a changed answer, a changed launch and a lost name" {
    cp -r "$COMPAT/0.1.0" changed
    chmod -R u+w changed
    zcat "$COMPAT/0.1.0/database.json.gz" | sed 's/"register_count": 32/"register_count": 33/' |
        gzip >changed/database.json.gz
    run -1 "$COMPAT/release.py" database changed
    contains "$output" "register_count: was 33, is 32"

    LC_ALL=C sed -i 's/=sum/=sun/' changed/killed.sent
    run -1 "$COMPAT/release.py" stream changed
    contains "$output" "was '=sum', is '=sun'"

    echo "json kernels .rows.colour" >>changed/names.txt
    run -1 "$COMPAT/release.py" names changed
    contains "$output" "json kernels .rows.colour is gone"
}
