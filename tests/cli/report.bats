#!/usr/bin/env bats
# kstatctl report: what the page and its data say.
# shellcheck disable=SC2154 # run sets $stderr

load report

@test "its sections say what their own commands do" {
    generate job --ranks 3 --slow-gpu 1=20
    produce job '' gpu=0 name=small grid=2 block=256 start=1750000000001000000 duration=9000000 record=1
    report
    holds "$(ask '.rows[0]' summary | jq -Sc .)" '.summary | to_entries | sort_by(.key) | from_entries'
    holds "$(ask .rows kernels)" '[.rows[] | del(.shape_count, .histogram, .shapes)]'
    holds "$(ask '[.rows[] | [.rule, .evidence]]' advise)" '[.advice[] | [.rule, .evidence]]'
    holds "$(ask '[.rows[] | [.rank, .delay_caused_ns]]' stragglers)" \
        '[.ranks.rows[] | [.rank, .delay_caused_ns]]'
    holds true '([.timeline.buckets[].launches] | add) == .summary.launches'
    holds true 'all(.rows[]; (.histogram.launches | add) == .launches)'
    holds '[[528,1,1],[132,1,1]]' '[.rows[] | select(.name | endswith("_tn")) | .shapes[].grid_dim]'
    says ranks 'Delay caused Waited Came last Kernels slower by' '1 yes' slow_gpu
    says advice small_grid "$(jq -r '.advice[0].evidence' r.json)" "$(jq -r '.advice[0].change' r.json)"
}

@test "its rows have every key of kernels, in the same order" {
    produce_sample
    same "$(kstatctl report --format csv | sed -n '1s/\r$//p')" \
        "$(kstatctl kernels --format csv | sed -n '1s/\r$//p'),shape_count"
}

@test "a planted straggler is among the findings, and a healthy job has none" {
    generate slow --slow-gpu 2=20
    generate healthy
    report --job slow
    grep -q 'id="found-ranks" class="bad"' r.html
    says found-ranks 'ank 2'
    holds '[2]' '[.ranks.rows[] | select(.straggler) | .rank]'

    report --job healthy
    grep -q 'id="found-ranks" class="good"' r.html
    run -1 grep 'class="marked"' r.html
    says found-coverage Complete
}

@test "known launches give known figures, bars and histograms" {
    produce train 0 gpu=0 block=256 registers=64 shared=0 grid=8 name=_Z4gemmv start="$T0" \
        step=1000000 duration=250000 record=99 duration=1000000 achieved=0.4 record=1
    report --since @1751253120 --until @1751253120.1
    holds '[1000000,100,0.25,1000]' \
        '.timeline | [.step_ns, (.buckets | length), .buckets[0].busy_share, .buckets[0].launches_per_second]'
    holds '[99,1,true]' '.rows[0].histogram | [.launches[0], .launches[-1],
        (.edges_ns | .[0] <= 250000 and .[1] > 250000 and .[-2] <= 1e6 and .[-1] > 1e6)]'
    says summary 'Busy share 25.8%' 'Launches 100' 'Total time 25.8 ms' 'Theoretical occupancy 50.0%' \
        'Achieved occupancy 40.0% Achieved occupancy is known for 1 of the 100 launches.'
    says busy 'A bar is 1.00 ms' '0 20 ms 40 ms' 'counts from 2025-06-30 03:12:00.000000'
    same "$(grep -c 'y="75.0%" height="25.0%"><title>.*: 25.0%' r.html)" 99
    says kernel-1 'gemm() _Z4gemmv' '8 256 64 0 B 100 25.8 ms' registers
}

@test "a drop in the launch rate is found, by the local clock" {
    produce steady '' gpu=0 name=k start="$T0" duration=1000 step=100000000 record=1200
    produce slowed '' gpu=0 name=k start="$T0" duration=1000 step=100000000 record=600 \
        step=250000000 record=240
    TZ=IST-5:30 report --job slowed
    says found-shift 'fell from 10 to 4 a second, at about 2025-06-30 08:43:00'
    says busy '08:42:00 08:42:15 08:42:30'
    grep -q '08:42:00 to 2025-06-30 08:43:59 UTC+05:30' r.html
    report --job steady
    holds null .timeline.rate_shift
}

@test "what is not known is not 0, and an empty section says why" {
    produce_sample
    report --job serve
    holds '[null,null,null,null]' \
        '[.summary.total_ns, .timeline.busy_share, .rows[0].mean_ns, .rows[0].histogram]'
    says found-coverage '5 launches have no duration'
    says summary 'Busy share not known' 'Total time not known' 'Theoretical occupancy not known'
    says busy 'No launch has a duration' 'Launches a second'
    says kernel-1 '5 – – – – – – –'
    says ranks "$(jq -r .ranks.verdict r.json | head -n 1)"
    says advice 'nothing to rank'
}

@test "dropped launches come first, and are marked in the charts" {
    KSTAT_BUFFER_SIZE=64K produce lossy '' gpu=0 name=k start="$T0" duration=5000 flood=100000
    ((PRODUCER_DROPPED > 0))
    run -0 --separate-stderr kstatctl report --until @1751253121 -o r.html
    contains "$stderr" 'This answer is incomplete'
    grep -q 'id="found-coverage" class="caution"' r.html
    says found-coverage 'ran out of buffer'
    says busy 'lower bound' 'at least'
    shows "[false,$PRODUCER_DROPPED]" '.coverage | [.complete, .dropped]' report
}

@test "a window is pinned, so that later launches stay out and it can be asked for again" {
    local selection
    for window in 1m all; do
        produce "$window" 0 gpu=0 name=k duration=10 record=5
        report --job "$window" --window "$window"
        produce "$window" 0 gpu=0 name=k duration=10 record=7
        selection=$(python3 "$TOOLS/page_text.py" r.html selection)
        # shellcheck disable=SC2086 # The selection is several words.
        shows "$(jq -c '[5, .about.filter]' r.json)" '[.summary.launches, .about.filter]' \
            report $selection
    done
    holds '["job","until_ns"]' '.about.filter | keys'
    shows true '.about.filter | .until_ns - .since_ns | . > 5.9e10 and . < 9e10' report --window 1m
}

# This producer's clock is a day behind, so its launches keep landing inside the window.
@test "launches that arrive while it is made are counted, and named on the page" {
    "$KSTAT_BUILD/tests/tools/busy_producer" >/dev/null 3>&- &
    local producer=$!
    wait_until shows true '.rows[0].launches > 0' summary
    wait_until eval 'report && holds true ".about.launches_changed > 0"' || true
    kill "$producer"
    wait "$producer"
    holds true '.summary.launches + .about.launches_changed == ([.rows[].launches] | add)'
    says found-coverage 'arrived while the report was made'
}

@test "an empty selection gives a page that says what else there is" {
    produce_sample
    run -0 --separate-stderr kstatctl report --job trian -o r.html
    same "$output" ''
    contains "$stderr" 'no launches match'
    contains "$(grep train <<<"$stderr")" 'kstatctl: '
    says findings 'No launches match' train
    shows '[[],0,true]' '[.rows, .summary.launches, .coverage.complete]' report --job trian
}

@test "a report never replaces a database" {
    produce_sample
    for file in kstat.db kstat.db-wal kstat.db-shm; do
        run -1 kstatctl report -o "$file"
        contains "$output" "$file holds a database"
    done
    stop_daemon
    run -1 kstatctl report --db kstat.db -o ./kstat.db
    contains "$output" "holds a database"
    shows 12 '.rows[0].launches' summary --db kstat.db
}

@test "names are text wherever they stand" {
    import_hostile_names
    report --job "$HOSTILE_JOB"
    says kernels '</script><script>alert(1)</script>' '&lt;b&gt;' '" onmouseover="alert(1)' '%s%n' \
        'exe.\u202egnp\u2066' 'line\nbreak\x1b[31m' 'größe_核 שלום' "$(printf '<%.0s' {1..7000})>end"
    says busy '<iframe src=x>'
    run -1 env LC_ALL=C grep -P '[\x00-\x09\x0b-\x1f]|\xe2\x80\xae|\xe2\x81\xa6' r.html
    eval "set -- $(python3 "$TOOLS/page_text.py" r.html selection)"
    same "$2" "$HOSTILE_JOB"

    report --job "$HOSTILE_JOB" --kernel '<p>'
    says findings '<p>'
}

@test "the page goes to a file or a pipe, and data to standard output" {
    produce_sample
    kstatctl report >r.html
    says summary 'Launches 12'
    kstatctl report -o r.html.gz
    zgrep -q '^</html>' r.html.gz
    same "$(kstatctl report --format csv --limit 1 | cut -d, -f1,3,14 | tr -d '\r' | xargs)" \
        'name,launches,shape_count gemm,3,2'

    contains "$(on_terminal 'kstatctl report')" 'name it with -o FILE.html'
    run -2 kstatctl report --format json -o -
    run -2 kstatctl report --format json -o data.JSON
    contains "$output" 'redirect standard output'
    run -1 kstatctl report -o missing/r.html
    contains "$output" 'cannot write missing/r.html'
}

@test "a report that fails leaves the older file as it was" {
    produce_sample
    mkdir out
    echo older >out/r.html
    run -1 bash -c 'ulimit -f 8 && kstatctl report -o out/r.html'
    same "$(ls -A out) $(<out/r.html)" 'r.html older'
}

@test "real recordings give sound pages with their own figures" {
    need_corpus
    kstatctl import "$KSTAT_CORPUS"/kineto/{dlrm-8-ranks,{h100-qwen,mi250-toy}.json.gz} \
        "$KSTAT_CORPUS/awkward/names.json"
    for job in h100-qwen mi250-toy names dlrm-8-ranks; do
        report --job "$job"
        says found-coverage Complete
        holds "$(ask '.rows[0].launches' summary --job "$job")" '[.rows[].histogram.launches[]] | add'
    done
    holds '[7,2104]' '[.ranks.rows[0].rank, .summary.launches]'
    says found-ranks 'ank 7'
    says found-kernels ncclKernel_SendRecv 66.1%
}
