#!/usr/bin/env bats
# kstatd's configuration file, at the start and on SIGHUP.

load common

# refused PART: both a check and a start exit 1 with a message that holds the part.
refused() {
    run -1 kstatd --config kstatd.conf --check-config
    contains "$output" "$1"
    run -1 timeout 20 kstatd --config kstatd.conf --socket-dir run --db kstat.db
    contains "$output" "$1"
}

start_configured() {
    kstatd --config kstatd.conf "$@" 2>>kstatd.log 3>&- &
    DAEMON_PID=$!
    wait_until daemon_answers
}

# reload LINE...
reload() {
    printf '%s\n' "$@" >kstatd.conf
    kill -HUP "$DAEMON_PID"
}

# logged COUNT PART
logged() {
    same "$(grep -cF "$2" kstatd.log)" "$1"
}

@test "each setting is a key in the file, and a flag wins" {
    printf '%s\n' '# A comment' "socket-dir = $KSTAT_SOCKET_DIR" 'db = new/folder/a.db' \
        'node-name = from-file' >kstatd.conf
    start_configured --node-name=from-flag
    shows "[\"from-flag\",\"$WORK/new/folder/a.db\"]" '.rows[0] | [.node, .db]' status
}

@test "the file may be written as people write them" {
    printf '%s\r\n' $'\xef\xbb\xbf; A comment' '[kstatd]' "  Socket_Dir: $KSTAT_SOCKET_DIR   # why" \
        '' $'\tdb="a #1.db"' "# $(printf %0300d 0)" $'# An old Mac\rnode-name =\xc2\xa0gpu#7' >kstatd.conf
    start_configured
    shows "[\"gpu#7\",\"$WORK/a #1.db\"]" '.rows[0] | [.node, .db]' status
}

@test "a bad file is refused with its name, the line and the cause" {
    while IFS='|' read -r line cause; do
        printf '%b\n' '# A comment' 'node-name = a' "$line" >kstatd.conf
        refused "kstatd.conf:3: $cause"
    done <<END
sockets = here|there is no key 'sockets'; the keys are: socket-dir
max-szie = 1G|there is no key 'max-szie': did you mean 'max-size'?
--db = a.db|there is no key '--db': did you mean 'db'?
private = yes|there is no key 'private': give it as the flag --private
max-size = 10|max-size must be a size from 1M to 1024T, such as 10G, not '10'
max-size = 1,5G|max-size must be a size
max-size = 1 5G|max-size must be a size
max-size = 9999999999T|max-size must be a size
min-free = 5%|min-free must be auto or a size from 0 to 1024T, such as 1G, not '5%'
keep-for = 90|keep-for must be a length of time from 1s to 36500d, such as 90d, not '90'
keep-for = 0|keep-for must be a length of time
user-queries = -1|user-queries must be a whole number from 1 to
sync = ful|sync must be one of normal|full, not 'ful': did you mean 'full'?
db|expected 'key = value'
db =|db needs a value
db = 'a.db|the value's quote is not closed
node-name = b|node-name is set twice
db = $(printf %0300d 0)|the line is too long
d\\0b\\0|this is not UTF-8
END
    rm kstatd.conf
    refused "cannot read kstatd.conf: No such file"
    [[ ! -e kstat.db ]]
}

@test "a check says that a file is valid, and starts nothing" {
    printf '%s\n' 'max-size = 1.5 GiB' 'min-free = Auto' 'keep-for = 1 week' 'sync = FULL' \
        'keep-final = 0' 'admin-group =' 'db = a.db' 'socket-dir = run' >kstatd.conf
    run -0 kstatd --config kstatd.conf --check-config
    same "$output" "kstatd.conf is valid"
    [[ ! -e a.db && ! -e run ]]
}

@test "a reload names what it changed and what waits for a restart, and flags still win" {
    printf '%s\n' 'node-name = a' 'keep-for = 1d' 'max-size = 1G' >kstatd.conf
    start_daemon --config kstatd.conf --hourly-after 1h
    reload 'node-name = b' 'sync = full' 'max-size = 1024M' 'hourly-after = 2h' 'db = other.db'
    wait_until grep -qx 'kstatd: warning: only a restart changes node-name' kstatd.log
    grep -qx 'kstatd: reloaded kstatd.conf; changed: keep-for, sync' kstatd.log
    shows '"a"' '.rows[0].node' status
}

@test "after a bad reload the old settings stay, and status shows it until a good one" {
    local faults='[.rows[0].faults[] | [.name, .count]]'
    echo 'max-size = 1G' >kstatd.conf
    start_daemon --config kstatd.conf
    reload 'max-size = 2G' 'snyc = full'
    wait_until shows '[["config",1]]' "$faults" status
    kill -HUP "$DAEMON_PID"
    wait_until shows '[["config",2]]' "$faults" status
    logged 1 "the old settings stay: kstatd.conf:2: there is no key 'snyc': did you mean 'sync'?"
    contains "$(kstatctl status)" "kstatd.conf:2"

    rm kstatd.conf
    kill -HUP "$DAEMON_PID"
    wait_until logged 1 'kstatd.conf is gone'
    contains "$(query '.rows[0].faults[0].message' status)" 'is gone'

    reload 'max-size = 1G'
    wait_until logged 1 'changed: nothing'
    shows '[]' "$faults" status
}

@test "a pipe that is used up does not bring back the defaults" {
    start_daemon --config <(echo 'max-size = 1T')
    kill -HUP "$DAEMON_PID"
    wait_until logged 1 'is a pipe'
    logged 0 reloaded
}
