# Shared by the tests of how `kstatctl ptx` reads and prints: small modules, and a PATH of their own.

load ctl

# kernel NAME [TUNING]: four lines, and nothing to find.
kernel() {
    printf '.visible .entry %s() %s\n{\n    ret;\n}\n' "$1" "${2:-}"
}

# module NAME...: three lines, and then a kernel for each name.
module() {
    local name
    printf '.version 8.0\n.target %s\n.address_size 64\n' "${TARGET:-sm_80}"
    for name; do kernel "$name"; done
}

# heading KIND: the six lines that cuobjdump prints before "ptx" or "elf" code.
heading() {
    printf '\nFatbin %s code:\n================\narch = sm_80\ncode version = [8,0]\n\n' "$1"
}

# The command, with only the tools that are in $WORK/bin.
ptx() {
    PATH=$WORK/bin "$KSTAT_BUILD/kstatctl" ptx "$@"
}

# names ARGUMENT...: the functions that it finds, in order, with spaces between them.
names() {
    local json
    json=$(ptx --format json "$@") || return
    jq -r '[.rows[].name] | join(" ")' <<<"$json"
}

# stand_in NAME: a tool that runs the script on standard input.
stand_in() {
    mkdir -p "$WORK/bin"
    { printf '#!%s\nPATH=%q\n' "$BASH" "$PATH" && cat; } >"$WORK/bin/$1"
    chmod +x "$WORK/bin/$1"
}
