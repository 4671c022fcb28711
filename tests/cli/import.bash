# Shared by the tests of kstatctl import: writing small traces, and looking at what was stored.

# kernel NAME TS DUR [ARGS]: one Kineto event. NAME is JSON text without its quotes.
kernel() {
    printf '{"ph":"X","cat":"kernel","name":"%s","pid":0,"tid":7,"ts":%s,"dur":%s,"args":{%s}}' \
        "$1" "$2" "$3" "${4-\"device\":0,\"stream\":7}"
}

# trace EVENT...: an event on each line, from line 2.
trace() {
    local separator=
    printf '{"traceEvents":['
    for event; do
        printf '%s\n%s' "$separator" "$event"
        separator=,
    done
    printf '\n]}\n'
}

# long_trace COUNT: that many launches of 2 microseconds.
long_trace() {
    printf '{"traceEvents":[\n'
    seq "$1" | sed "s/.*/$(kernel step '&0' 2),/"
    printf '{"ph":"i"}]}\n'
}

# values 'KEY...' COMMAND...: the first value of each key in the command's JSON, exactly.
values() {
    local keys=$1 json found=()
    shift
    json=$(kstatctl "$@" --format json) || return
    for key in $keys; do
        found+=("$(field "$key" <<<"$json")")
    done
    echo "${found[*]}"
}

# launches JQ_FILTER [OPTION...]: the filter's result for the array of stored launches.
launches() {
    local filter=$1
    shift
    kstatctl export --format json "$@" | jq -c "$filter"
}

# refused FILE MESSAGE [OPTION...]: the import fails, says that, and stores nothing.
refused() {
    local said status=0
    said=$(kstatctl import "$1" "${@:3}" 2>&1) || status=$?
    same "$status" 1
    contains "$said" "$1: "
    contains "$said" "$2"
    same "$(values launches summary)" 0
}

# everything [OPTION...]: every launch with every field but the database's own id of its process.
everything() {
    kstatctl export --format json "$@" | sed -E 's/"process":[0-9]+,//; s/,$//' | LC_ALL=C sort
}

# Each export of the daemon's launches, imported into a new database, gives the same answers.
survives_round_trips() {
    local keys='launches kernels total_ns busy_ns mean_ns min_ns max_ns first_ns'
    keys+=' theoretical_occupancy achieved_occupancy hottest_kernel'
    everything "$@" >before
    for format in chrome json csv; do
        rm -f copy.db*
        kstatctl export --format "$format" -o "copy.$format" "$@"
        same "$(kstatctl import --db copy.db "copy.$format" 2>&1 >/dev/null)" ""
        same "$(values "$keys" summary --db copy.db)" "$(values "$keys" summary "$@")"
        everything --db copy.db >after
        diff before after | head -c 4000
        cmp before after
    done
}
