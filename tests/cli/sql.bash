# Shared by the tests of `kstatctl sql`.

load ctl

# Runs until it is stopped, and reads nothing.
ENDLESS='WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)'
export ENDLESS

# rows STATEMENT [OPTION...]: CSV with no header, and with spaces between the rows.
rows() {
    local csv
    csv=$(kstatctl sql --format csv "$@" 2>notes) || { cat notes >&2 && return 1; }
    tail -n +2 <<<"$csv" | tr -d '\r' | paste -sd' '
}

# gives ROWS STATEMENT [OPTION...]
gives() {
    same "$(rows "${@:2}" || echo failed)" "$1"
}

# refuses MESSAGE STATEMENT [OPTION...]: with status 1 and no output.
refuses() {
    local status=0
    kstatctl sql --format json "${@:2}" >refused.out 2>refused.err || status=$?
    contains "$(<refused.err)" "$1" && same "$status $(<refused.out)" "1 "
}

is_rolled_up() {
    shows 0 '.rows[0].pending_launches' status
}
