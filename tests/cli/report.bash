# Shared by the tests of kstatctl report.

load ctl

TOOLS=$BATS_TEST_DIRNAME/../tools

setup() {
    common_setup
    export TZ=UTC
    start_daemon
}

# report [OPTION...]: writes r.html, and the same data to r.json.
report() {
    kstatctl report -o r.html --format json "$@" >r.json
}

# holds VALUE JQ_FILTER
holds() {
    same "$(jq -c "$2" r.json)" "$1"
}

# says ID PART...: the text of that element of the page has each.
says() {
    local text part
    text=$(python3 "$TOOLS/page_text.py" r.html "$1")
    for part in "${@:2}"; do
        contains "$text" "$part" || return
    done
}

# generate JOB [OPTION...]: see tests/tools/make_job.py.
generate() {
    python3 "$TOOLS/make_job.py" "$@"
    kstatctl import "$1" >/dev/null
}

# shellcheck disable=SC2034 # The tests read it.
HOSTILE_JOB='</title><script>alert(1)</script>'\''"'

# Twelve kernels, the first with the least time, on two ranks whose job and GPU are hostile too.
import_hostile_names() {
    python3 - <<'END'
import json
names = ['</script><script>alert(1)</script>', '<img src=x onerror=alert(1)>', '<!--', '&lt;b&gt;',
         '" onmouseover="alert(1)', "' onfocus='alert(1)", '</svg></code></td></table><b>',
         'exe.\u202egnp\u2066', 'line\nbreak\x1b[31m', 'größe_核 שלום', '%s%n', '<' * 7000 + '>end']
for rank in 0, 1:
    events = [{"ph": "X", "cat": "kernel", "name": name, "ts": 1000 * n, "dur": 100 + n,
               "args": {"device": rank, "stream": 7, "grid": [1, 1, 1], "block": [33, 1, 1],
                        "registers per thread": 32, "shared memory": 0}}
              for n, name in enumerate(names)]
    gpu = {"id": rank, "name": "<iframe src=x>", "computeMajor": 9, "computeMinor": 0, "numSms": 132}
    with open(f"hostile-{rank}.json", "w") as file:
        json.dump({"traceEvents": events, "deviceProperties": [gpu],
                   "distributedInfo": {"rank": rank}}, file)
END
    kstatctl import --job "$HOSTILE_JOB" hostile-?.json >/dev/null
}
