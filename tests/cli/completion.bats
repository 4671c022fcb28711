#!/usr/bin/env bats
# Bash completion, against the real programs' help and the tables that it comes from.

load common

SOURCE=$BATS_TEST_DIRNAME/../..

# offers WORD...: the completions of the last word, a line each. The words are split as bash splits
# them, so = and : stand alone. What is left to readline shows as <default> or <dirnames>.
offers() {
    # shellcheck disable=SC2016
    bash -c 'source "$0"
        compopt() { echo "<$2>"; }
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) current=${!#}
        _kstat "$1" "${current#=}"
        printf "%s\n" "${COMPREPLY[@]}"' "$SOURCE/completion/kstat.bash" "$@" | grep .
}

# names_in FILE: the first string of each entry of the table in that source file.
names_in() {
    sed -nE 's/^ +(\{|\{?\.name = )"([a-z-]+)",.*/\2/p' "$SOURCE/$1" | sort -u
}

@test "it offers every command" {
    same "$(offers kstatctl '' | grep -vx help | sort)" "$(names_in ctl/command.c)"
    same "$(offers kstatctl help ker)" kernels
    same "$(offers kstatctl --db status ker)" kernels
}

@test "it offers every option of kstatctl, each with the commands that take it" {
    same "$(for command in $(names_in ctl/command.c); do
        offers kstatctl "$command" --
    done | cut -c3- | sort -u)" "$(names_in ctl/options.c)"
    same "$(offers kstatctl import --sal)" --salvage
    same "$(offers kstatctl kernels --sal)" ''
}

@test "it offers every flag of kstatd" {
    same "$(offers kstatd '' | cut -c3- | sort)" "$(names_in daemon/settings.c)"
    same "$(offers kstatd --read-only --max-s)" --max-size
    same "$(offers kstatd --max-size '')" ''
    same "$(offers kstatd --db '')" '<default>'
    contains "$(offers kstatd --admin-group roo)" root
}

@test "an option's choices are those of the command" {
    same "$(offers kstatctl kernels --format '' | xargs)" 'table json csv'
    same "$(offers kstatctl export --format '' | xargs)" 'chrome json csv'
    same "$(offers kstatctl export --format = | xargs)" 'chrome json csv'
    same "$(offers kstatctl --since 03 : 12 kernels --by = s)" shape
    same "$(offers kstatctl kernels --window 1 | xargs)" '1m 15m'
    contains "$(offers kstatctl kernels --user roo)" root
}

@test "paths are left to readline" {
    same "$(offers kstatctl export -o '')" '<default>'
    same "$(offers kstatctl --socket-dir '')" '<dirnames>'
    same "$(offers kstatctl import --salvage a.json '')" '<default>'
}

@test "after run come a program and its own arguments" {
    contains "$(offers kstatctl run --job a -- kstatc)" kstatctl
    same "$(offers kstatctl run python --j)" '<default>'
}

@test "an unknown command or a missing program offers nothing, silently" {
    same "$(offers kstatctl kernles -- 2>&1)" ''
    same "$(offers ./nowhere/kstatctl '' 2>&1)" ''
}
