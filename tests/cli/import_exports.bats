#!/usr/bin/env bats
# kstatctl import of kstat's own formats, as exported and as people save them.

load common
load import

setup() {
    common_setup
    start_daemon
}

clean_csv() {
    cat <<'END'
kernel_name,grid_x,grid_y,grid_z,block_x,block_y,block_z,shared_memory_bytes,register_count,elapsed_ms,achieved_occupancy,theoretical_occupancy
größe,4096,1,1,256,1,1,49152,24,1.250,0.5,0.75
scale,2,1,1,64,1,1,0,16,1234.5,0.7,
scale,2,1,1,64,1,1,0,,,,
END
}

# reads_as_clean: the file on standard input gives the launches that clean_csv gives.
reads_as_clean() {
    cat >saved
    rm -f saved.db*
    kstatctl import --db saved.db --job clean saved
    same "$(everything --db saved.db)" "$(everything)"
}

@test "every field comes back from each export" {
    local gpu='"gpu_uuid":"GPU-00112233-4455-6677-8899-aabbccddeeff","gpu_index":1,"gpu_arch":"sm_90"'
    local one='"process":1,"pid":7,"job":"=train","rank":0,"host":"n1","command":"py","source":"cupti"'
    local twin=${one/\"process\":1/\"process\":2}
    cat >full.json <<END
[{"kernel_name":"f","raw_name":"_Z5scalePf","grid_dim":[4,3,2],"block_dim":[32,2,2],
  "cluster_dim":[2,1,1],"static_shared_bytes":16,"dynamic_shared_bytes":32,"register_count":72,
  "local_memory_bytes":8,"achieved_occupancy":0.123456,"start_ns":1766650000000000001,
  "duration_ns":1500,"stream":18446744073709551615,"correlation_id":9007199254740993,"graph_id":3,
  $gpu,"gpu_name":"H100","gpu_sm_count":132,$one},
 {"kernel_name":"twin","start_ns":1766650000000000002,"duration_ns":1500,"stream":0,$gpu,
  "gpu_name":"H100","gpu_sm_count":132,$twin},
 {"kernel_name":"untimed","start_ns":1766650000000000003,$one},
 {"kernel_name":"instant","start_ns":1766650000000000004,"duration_ns":0,"gpu_index":0,
  "theoretical_occupancy":0.3333333333333333,"job":"other","rank":5}]
END
    kstatctl import full.json
    same "$(values 'launches total_ns busy_ns' summary)" "4 3000 3000"
    same "$(values 'start_ns stream correlation_id' launches)" \
        "1766650000000000001 18446744073709551615 9007199254740993"
    same "$(launches '.[0] | [.kernel_name, .grid_dim, .block_dim, .cluster_dim, .shared_memory_bytes,
        .register_count, .local_memory_bytes, .achieved_occupancy, .graph_id]')" \
        '["scale(float*)",[4,3,2],[32,2,2],[2,1,1],48,72,8,0.123456,3]'
    same "$(launches '.[0] | [.gpu_uuid, .gpu_name, .gpu_sm_count, .pid, .job, .host, .source]')" \
        '["GPU-00112233-4455-6677-8899-aabbccddeeff","H100",132,7,"=train","n1","cupti"]'
    survives_round_trips
}

@test "awkward names come back from each export" {
    local names=('say \"hi\"' 'a,b;c' 'line\r\nbreak' 'back\\slash' '=1+1' "'quoted" '-x' ' padded '
        '\u001b[31m' '</script>' '核' 'kernel_name' 'Total' 'null' '\"ph\":' "$(printf '%065536d' 0)")
    local events=()
    for name in "${names[@]}"; do
        events+=("$(kernel "$name" "$((${#events[@]} * 10))" 5)")
    done
    trace "${events[@]}" >names.json
    kstatctl import names.json
    same "$(launches 'map(.raw_name)')" "$(jq -c '.traceEvents | map(.name)' names.json)"
    survives_round_trips
}

@test "the files of a split export give back stream 0 and an unknown stream" {
    trace "$(kernel a 1 1 '"device":0,"stream":0')" "$(kernel a 3 1 '"device":0')" >zero.json
    kstatctl import --rank 2 zero.json
    mkdir split
    kstatctl export --format chrome --split rank -o split/trace.json
    kstatctl import --db copy.db split
    same "$(everything --db copy.db)" "$(everything)"
}

@test "--job replaces the jobs that an export recorded" {
    printf 'kernel_name,start_ns,job\na,1,x\na,2,y\na,3,\n' >jobs.csv
    same "$(kstatctl import jobs.csv --format json | jq -c '[.rows[].job]')" '["x","y","jobs"]'
    same "$(values 'job processes launches' import --job all jobs.csv)" '"all" 3 3'
}

@test "launches without start times are laid end to end, and the import says so" {
    clean_csv >clean.csv
    run -0 kstatctl import clean.csv
    contains "$output" "laid end to end"
    same "$(values 'launches total_ns busy_ns mean_ns' summary)" "3 1235750000 1235750000 617875000"
    same "$(launches 'map([.start_ns, .achieved_occupancy])')" \
        '[[0,0.5],[1250000,0.7],[1235750000,null]]'
    same "$(values already_stored import clean.csv)" 3
}

@test "JSON with only the first fields imports as an array, as lines and as rows" {
    local launch='{"kernel_name":"k","grid_dim":[2,1,1],"elapsed_ms":1e-3,"achieved_occupancy":null}'
    echo "[$launch,$launch]" >array.json
    printf '%s\n' "$launch" "$launch" >lines.jsonl
    kstatctl import array.json lines.jsonl
    kstatctl launches --job array --format json >rows.json
    kstatctl import --job rows rows.json
    for job in array lines rows; do
        same "$(values 'launches total_ns busy_ns' summary --job "$job")" "2 2000 2000"
    done
}

@test "CSV as people save it gives what the clean file gives" {
    clean_csv >clean.csv
    kstatctl import clean.csv
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' clean.csv; } | reads_as_clean
    tr '\n' '\r' <clean.csv | reads_as_clean
    tr , '\t' <clean.csv | iconv -f UTF-8 -t UTF-16 | reads_as_clean
    { echo 'sep=;' && tr ,. ';,' <clean.csv; } | reads_as_clean
    tr , ';' <clean.csv | reads_as_clean
    tr ,. ';,' <clean.csv | sed 's/4096/4.096/; s/49152/49 152/; s/1234,5/1.234,5/' | reads_as_clean
    sed 's/4096/"4,096"/; s/,0.5,/,50%,/; s/,,,,$/,N\/A,-,null,/' clean.csv | reads_as_clean
    sed -E 's/([^,]*),(.*)/\2 , "\1"/; 1s/_/ /g; 1s/.*/\U&/' clean.csv | reads_as_clean
    { printf '"Run 7, Friday\n\n' && sed 's/$/,\n,,,\n/' clean.csv; } | reads_as_clean
    { sed '2{p;s/.*//;x;p;d};1h' clean.csv && echo 'Total,,,,,,,,,1235.75,,'; } | reads_as_clean
}

@test "launches under a key of another program's are told where they belong" {
    echo '{"kernels": [{"kernel_name": "k", "elapsed_ms": 1}]}' >wrapped.json
    refused wrapped.json 'must be the whole file, or under the key "rows"'
}

@test "a column that kstat does not know is named" {
    printf 'kernel_name,elapsed_ms,registres\nk,1,32\n' >typo.csv
    run -0 kstatctl import typo.csv
    contains "$output" 'no field for: "registres"'
}

@test "damaged or ambiguous CSV gets its line, the value and the fix" {
    printf 'kernel_name,start_ns\nk,1\nk,1.77E+18\n' >rounded.csv
    refused rounded.csv 'line 3: start_ns is "1.77E+18": a spreadsheet has dropped its last digits'
    printf 'kernel_name;elapsed_ms\nk;1.500\n' >mark.csv
    refused mark.csv 'line 2: elapsed_ms is "1.500": its mark may be decimal'
    printf 'kernel_name,elapsed_ms\nf<a,b>,1\n' >unquoted.csv
    refused unquoted.csv "line 2: the row has 3 cells and the header 2"
    printf 'kernel_name,elapsed_ms\nf\ng,1\n' >short.csv
    refused short.csv "line 2: the row has 1 cell and the header 2"
    printf 'kernel_name,start_ns\nk,1\nk,\n' >mixed.csv
    refused mixed.csv "line 3: start_ns is missing"
    printf 'kernel_name,elapsed_ms,Elapsed MS\nk,1,2\n' >twice.csv
    refused twice.csv "line 1: two columns are elapsed_ms"
    printf 'kernel_name,elapsed_ms,achieved_occupancy\nk,1,85\n' >percent.csv
    refused percent.csv 'achieved_occupancy is "85": it must be a fraction from 0 to 1'
}

@test "cut-off exports are refused, and can be salvaged" {
    clean_csv | head -c -10 >cut.csv
    refused cut.csv "line 4: the file ends early"
    printf '[{"kernel_name":"k","elapsed_ms":1},\n{"kernel_name":"k","elapsed_ms":2' >cut.json
    refused cut.json "--salvage keeps the 1 whole launch before"
    kstatctl import --salvage cut.csv cut.json
    same "$(values launches summary)" 3
}
