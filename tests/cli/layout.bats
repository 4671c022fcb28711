#!/usr/bin/env bats
# The source is laid out as docs/architecture.md says.

load common

ROOT=$BATS_TEST_DIRNAME/../..

# The folder and the last cell of each row of the table of folders that has one.
rules() {
    # shellcheck disable=SC2016 # These are Markdown's backticks.
    sed -nE 's/^\| `([a-z]+)\/` \|.*\| ([a-z][^|]*) \|$/\1 \2/p' "$ROOT/docs/architecture.md"
}

@test "each folder includes only what the table allows" {
    local folder allowed used
    (($(rules | wc -l) >= 9))
    while read -r folder allowed; do
        while read -r used; do
            [[ $used == "$folder" ]] || contains "$folder may include: $allowed," " $used,"
        done < <(grep -rhoP --include='*.[ch]' '^#include "\K\w+(?=/)' "$ROOT/$folder" | sort -u)
    done < <(rules)
}

@test "every link within the README and the docs leads somewhere" {
    local page link target
    for page in "$ROOT"/README.md "$ROOT"/docs/*.md; do
        while read -r link; do
            target=${link%%#*}
            target=$(dirname "$page")/${target:-${page##*/}}
            [[ -e $target ]] || same "$page: $link" "a file"
            [[ $link != *#* ]] ||
                contains "$page: $(sed -nE 's/^#+ //p' "$target" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-' | xargs) " " ${link#*#} "
        done < <(grep -oP '\]\(\K(?!https?:)[^) ]+(?=\))' "$page")
    done
}
