#!/usr/bin/env bats
# A report in headless Chromium. Every visit also fails on a console message or a request.
# shellcheck disable=SC2016 # $ selects an element

load report

setup() {
    common_setup
    command -v chromium >/dev/null || skip "chromium is not installed"
    start_daemon
}

# visit [OPTION...] EXPRESSION...: puts what they give in `output`.
visit() {
    output=$(python3 "$TOOLS/browser.py" r.html "$@")
}

# gives VALUE...
gives() {
    same "$output" "$(printf '%s\n' "$@")"
}

SHOWN='$$("#kernel-table > tbody > tr").filter((row) => row.checkVisibility())'
NAMES=$SHOWN'.map((row) => row.querySelector("summary").textContent).join(" ")'
PAPER='getComputedStyle(document.body).backgroundColor'
FITS='document.documentElement.scrollWidth <= innerWidth'

# click KEY: on that heading of the kernels, and gives their names.
click() {
    echo "\$('#kernel-table > thead [data-key=$1] button').click(), $NAMES"
}

# typing TEXT
typing() {
    echo "\$('input').value = '$1', \$('input').dispatchEvent(new Event('input')), $NAMES"
}

produce_twenty_kernels() {
    local n runs=()
    for n in {1..20}; do runs+=("name=k$n" "duration=${n}000" record=1); done
    produce job '' gpu=0 start="$T0" "${runs[@]}"
}

@test "kernels sort by value and not by text, with the unknown last, and filter by any name" {
    produce job '' gpu=0 start="$T0" name=untimed record=2 name=k10 duration=900 record=1000 \
        name=k9 duration=2000 record=30 name=_Z1a6hidden duration=1100000 record=1
    report
    visit "$NAMES" "$(click mean_ns)" "$(click mean_ns)" "$(click launches)" "$(click name)" \
        '$$("[aria-sort]").map((heading) => heading.textContent)' \
        "$(typing K)" '$("output").value' "$(typing 'hidden _z1a')" "$(typing k9)" \
        "\$('#found-kernels a').click(), $NAMES" '$("#kernel-1 .whole").checkVisibility()'
    gives '"a k10 k9 untimed"' '"a k9 k10 untimed"' '"k10 k9 a untimed"' '"k10 k9 untimed a"' \
        '"a k9 k10 untimed"' '["Kernel"]' '"k9 k10"' '"2 of the 4 on this page match"' '"a"' '"k9"' \
        '"a k9 k10 untimed"' true
}

@test "a long table unfolds, and the colours follow the system until they are switched" {
    produce_twenty_kernels
    report
    visit --scheme dark "$SHOWN.length" "\$('.more').click(), $SHOWN.length" \
        "$PAPER" "\$('#colours').click(), $PAPER"
    gives 15 20 '"rgb(18, 22, 28)"' '"rgb(255, 255, 255)"'
}

@test "paper is light, and has every kernel" {
    produce_twenty_kernels
    report --full
    visit --scheme dark --media print "$PAPER" '$("nav").checkVisibility()' \
        '$$(".whole").filter((name) => name.checkVisibility()).length'
    gives '"rgb(255, 255, 255)"' false 20
}

@test "without scripts everything is there, and a kernel still opens" {
    produce_twenty_kernels
    report
    visit --no-scripts '$$("button, input").length' "$SHOWN.length" \
        '$$("#busy .bar").some((bar) => bar.getBoundingClientRect().height > 50)' \
        '$("#kernel-20 table").checkVisibility()' \
        '$("#kernel-20 summary").click(), $("#kernel-20 table").checkVisibility()'
    gives 0 20 true false true
}

@test "hostile names add no element, and do not widen a phone's page" {
    import_hostile_names
    report --full
    visit --width 360 '$$("img, iframe, [onerror], [onfocus], [onmouseover], td b").length' \
        document.scripts.length '$("#kernel-12 .whole").textContent' \
        '$("#kernel-1 .whole").textContent.length' "$(click name).length > 0" "$FITS" \
        'document.title.slice(18, 41)'
    gives 0 1 '"</script><script>alert(1)</script>"' 7004 true true '"</title><script>alert(1"'
}

@test "the policy stops a script, a picture and a fetch that got into the page anyway" {
    produce_twenty_kernels
    report
    echo text >other.txt
    sed -i 's|^<main>|&<script>document.title = "ran"</script><img src="other.txt">|' r.html
    run -1 python3 "$TOOLS/browser.py" r.html document.title \
        'fetch("data:,x").then(() => "fetched", () => "refused")'
    contains "$output" '"kstat report: job job"'
    contains "$output" '"refused"'
    same "$(grep -c 'Content Security Policy directive' <<<"$output")" 3
}
