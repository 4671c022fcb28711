# shellcheck disable=SC2154 # bats's run sets $stderr

load ctl

# refused MESSAGE ARGUMENT...
refused() {
    run -2 --separate-stderr kstatctl "${@:2}"
    same "$output" ""
    contains "$stderr" "$1"
    contains "$stderr" "Run 'kstatctl help"
}

command_names() {
    kstatctl --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' | grep -vx help
}

@test "every command has help that fits 80 columns, by each way of asking" {
    (($(command_names | wc -l) >= 7))
    for name in $(command_names); do
        run -0 kstatctl help "$name"
        contains "$output" "Usage: kstatctl $name"
        same "$(kstatctl "$name" --help)" "$output"
        same "$(kstatctl -h "$name")" "$output"
        (($(wc -L <<<"$output") <= 80))
    done
}

@test "every example in the help is right usage" {
    # With files that are not there, --nodes fails before it looks for any host.
    export KSTAT_TLS_CERT=none KSTAT_TLS_KEY=none KSTAT_TLS_CA=none
    for name in $(command_names); do
        examples=$(kstatctl help "$name" | sed -n '/^Examples:/,$s/^  kstatctl //p')
        [[ $examples ]]
        while read -r example; do
            run bash -c "kstatctl $example || true" </dev/null
            [[ $output != *"kstatctl help"* ]]
        done <<<"$examples"
    done
}

@test "the manual names every command and option" {
    manual=$(<"$BATS_TEST_DIRNAME/../../man/kstatctl.1.scd")
    for name in $(command_names); do
        for word in "$name" $(kstatctl help "$name" | grep -oE -- '--[a-z][a-z-]*'); do
            contains "$manual" "*$word*"
        done
    done
}

@test "the options of the connection have one place in every help" {
    for name in '' status kernels export; do
        same "$(kstatctl help $name | sed -n '/^Connection:/,/^$/s/^  --\([a-z-]*\).*/\1/p' | xargs)" \
            'socket-dir db timeout nodes tls-cert tls-key tls-ca'
    done
}

@test "a command that needs no daemon passes over the global options that name one" {
    printf '.version 8.0\n.target sm_80\n.address_size 64\n.entry k() { ret; }\n' >k.ptx
    same "$(ask '.rows[0].name' --socket-dir none --db none.db ptx --no-ptxas k.ptx)" '"k"'
    [[ ! -e none.db ]]
}

@test "--version needs no command" {
    run -0 kstatctl --version
    [[ $output =~ ^kstatctl\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
}

@test "a mistyped word gets a suggestion" {
    refused "did you mean 'kernels'?" kernles
    refused "did you mean 'processes'?" help proc
    refused "did you mean --since?" kernels --snice=1h
    refused "did you mean --format?" -format json kernels
    refused "did you mean 'shape'?" kernels --by shapes
    refused "there is no command 'zzz'" zzz
}

@test "a bad value says what is wanted" {
    refused "name a command"
    refused "--since needs a value" kernels --since
    refused "--job needs a value" kernels --job=
    refused "--full takes no value" kernels --full=yes
    refused "give a time such as 15m" kernels --since 15
    refused "times reach from" kernels --until 9999-01-01
    refused "give a whole number" kernels --rank -1
    refused "give a whole number" kernels --pid 12x
    refused "give a number of rows" kernels --limit -3
    refused "there is no such user" kernels --user no-such-user
    refused "1m|5m|15m|all" kernels --window 2h
    refused "give a length of time" status --timeout 0s
    refused "give a number of kernels" last -n 0
    refused "say what to purge" purge --yes
    refused "sql takes one STATEMENT, and 'b' is a second" sql a b
}

@test "an option must belong to its command" {
    refused "it takes table|json|csv" kernels --format chrome
    refused "it takes chrome|json|csv" --format table export
    refused "--by does not apply to summary" summary --by shape
    refused "--job does not apply to status" --job x status
    refused "kernels takes only options" kernels gemm
}

@test "options that contradict each other are refused" {
    refused "give either --window" kernels --window 5m --since 1h
    refused "--since is later than --until" kernels --since 1h --until 2h
    refused "name them with -o" export --split rank
    refused "name them with -o" export --split rank -o /dev/stdout
}

@test "a message cannot steer the terminal" {
    refused 'a\x1b[2J' $'a\e[2J'
}

@test "options stand anywhere, and a value may look like a command" {
    start_daemon
    produce status '' name=tick record=2
    same "$(kstatctl --job status --format=json summary | field launches)" 2
    same "$(kstatctl summary --job=status --format json | field launches)" 2
}
