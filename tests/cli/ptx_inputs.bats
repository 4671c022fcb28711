#!/usr/bin/env bats
# What `kstatctl ptx` takes, and what it says of the rest.
# shellcheck disable=SC2154 # bats sets $stderr.

load ptx_command

@test "a row has the fixed keys, and no daemon is needed" {
    { module first && echo '.func helper() { ret; } .extern .func elsewhere();'; } >a.ptx
    same "$(ptx a.ptx --format json |
        jq -c '.rows[] | [.file, .name, .entry, .shared_bytes, .barriers, .branches, .findings]')" \
        '["a.ptx","first",true,0,0,0,[]]
["a.ptx","helper",false,0,0,0,[]]'
}

@test "standard input is read for - and for no path, but a terminal is not waited for" {
    same "$(module a | names -)" a
    same "$(module a | names)" a
    run on_terminal 'kstatctl ptx; echo "status $?"'
    same "${lines[-1]}" 'status 2'
    contains "$output" 'ptx needs PATH..., or PTX on standard input'
}

@test "a folder is read in the order of its names, without what is plainly something else" {
    mkdir -p d/sub d/.git
    module ten >d/10.ptx
    module two >d/2.ptx
    module unnamed >d/sub/cached
    module hidden >d/.git/x.ptx
    echo '# Notes' >d/README.md
    echo 'compiled already' >d/2.cu
    : >d/empty
    mkfifo d/pipe
    ln -s .. d/sub/loop
    ln -s 2.ptx d/again.ptx
    ln -s nowhere d/dangling
    run -0 names d
    same "$output" 'two ten unnamed'
}

@test "in a folder a faulty .ptx file is an error, and so is having no PTX at all" {
    mkdir d none
    module good >d/b.ptx
    echo hello >d/a.ptx
    run -1 --separate-stderr ptx d none --format json
    same "$(jq -c '[.rows[].name]' <<<"$output")" '["good"]'
    same "$stderr" 'kstatctl: d/a.ptx:1: it is not PTX, which starts with .version
kstatctl: none: there is no PTX in this folder'
}

@test "a byte-order mark, CRLF, UTF-16 and gzip change nothing" {
    module a b >plain
    { printf '\xef\xbb\xbf' && cat plain; } >marked
    sed 's/$/\r/' plain >crlf
    iconv -t UTF-16 crlf >wide
    gzip <plain >packed
    for file in plain marked crlf wide packed; do
        same "$(ptx "$file" --format json | jq -c '[.rows[] | .name, .line]')" '["a",4,"b",8]'
    done
}

@test "the output of cuobjdump is read, with the lines of that output" {
    {
        printf '\nmember libx.a:x.o:\n' && heading elf && heading ptx && module a
        heading ptx && TARGET=sm_90a module a
        heading elf
    } >dump.txt
    same "$(ptx dump.txt --format json | jq -c '[.rows[] | .target, .arch, .line]')" \
        '["sm_80","sm_80",18,"sm_90a","sm_90",31]'

    heading ptx >>dump.txt
    run -1 ptx dump.txt
    contains "$output" "dump.txt:46: the file is cut off after one of cuobjdump's headings"
    heading elf >dump.txt
    run -1 ptx dump.txt
    contains "$output" "it is cuobjdump's output, but holds no PTX"
}

@test "a faulty module costs only itself" {
    { module a && module b | head -n 5 && module c && module d; } >joined.ptx
    run -1 --separate-stderr ptx joined.ptx --format json
    same "$(jq -c '[.rows[].name], (.errors | length)' <<<"$output")" '["a","c","d"]
1'
}

@test "bad files get their name, line and cause, and the JSON has the rest" {
    module good >good.ptx
    module cut | head -n 6 >cut.ptx
    printf '\n\nint main() {}\n' >main.c
    printf '\033[32m.version\033[0m 8.0\n' >coloured.ptx
    : >empty.ptx
    run -1 --separate-stderr ptx cut.ptx main.c good.ptx coloured.ptx empty.ptx absent --format json
    same "$stderr" "kstatctl: cut.ptx:6: the file is cut off inside the function cut
kstatctl: main.c:3: it is not PTX, which starts with .version
kstatctl: coloured.ptx:1: it holds a terminal's colour codes: save it without them
kstatctl: empty.ptx:1: it is empty, not PTX
kstatctl: absent: cannot open: No such file or directory"
    same "$(jq -c '[.rows[].name], [.errors[] | .line], .errors[0].file' <<<"$output")" '["good"]
[6,3,1,1,null]
"cut.ptx"'

    run -1 --separate-stderr ptx main.c --format json
    same "$(jq -c .rows <<<"$output")" '[]'
    run -1 --separate-stderr ptx main.c good.ptx
    contains "$output" '1 function: 0 critical, 0 warnings, 0 info; 1 input could not be read'
}

@test "a file of faulty modules gets a bounded number of messages" {
    yes '.version 8.0 ?' | head -n 100000 >many.ptx
    run -1 ptx many.ptx
    same "${#lines[@]}" 11
    contains "$output" 'many.ptx:11: too many modules are faulty'
}

@test "endless and huge inputs are refused" {
    run -1 ptx /dev/zero
    contains "$output" '/dev/zero:1: it is not PTX'
    run -1 ptx < <(yes)
    contains "$output" 'standard input:1: it is not PTX'
    run -1 ptx < <(module a && cat /dev/zero)
    contains "$output" 'standard input: it is larger than 512 MiB'
    module a >huge.ptx
    truncate -s 100G huge.ptx
    run -1 ptx huge.ptx
    contains "$output" 'huge.ptx: it is larger than 512 MiB'
}

@test "wrong options say what is right" {
    run -2 ptx --arch sm_99 a.ptx
    contains "$output" 'sm_50'
    contains "$output" 'sm_121'
    contains "$output" 'h100'
    run -2 ptx --arch mi300x a.ptx
    contains "$output" "PTX is for NVIDIA's GPUs"
    for block in 0 16x 1x1x1x1 64x64 -1 1.5 1,024; do
        run -2 ptx --block "$block" a.ptx
    done
    run -2 ptx --fail-on warn a.ptx
    contains "$output" 'info|warning|critical'
}

@test "--kernel takes a part of either name, and fails if nothing has it" {
    module _ZN2ns5scaleEPf other >a.ptx
    same "$(names a.ptx --kernel 'ns::scale')" _ZN2ns5scaleEPf
    same "$(names a.ptx --kernel 2ns5)" _ZN2ns5scaleEPf
    run -1 ptx a.ptx --kernel absent
    contains "$output" "no function has 'absent' in its name"
}
