# Messages spelled byte by byte from docs/protocol.md, and sent through a stock libnng socket.

load common

NNG_ASK=$KSTAT_BUILD/tests/tools/nng_ask

# le SIZE VALUE...: little-endian integers, in hexadecimal.
le() {
    local value i
    for value in "${@:2}"; do
        for ((i = 0; i < $1; i++)); do
            printf %02x $(((value >> 8 * i) & 255))
        done
    done
}

hex() {
    od -An -v -tx1 | tr -d ' \n'
}

unhex() {
    printf %b "$(sed 's/../\\x&/g')"
}

text() {
    local bytes
    bytes=$(printf %s "$1" | hex)
    echo "$(le 4 $((${#bytes} / 2)))$bytes"
}

# record TYPE COUNT PAYLOAD
record() {
    echo "$(le 2 "$1" "$2")$(le 4 $((${#3} / 2)))$3"
}

# process JOB
process() {
    record 1 0 "$(le 4 0 -1 3)$(text nng)$(text producer)$(text "$1")$(text '')"
}

# gpu HANDLE ARCH: its UUID starts with the handle.
gpu() {
    record 2 0 "$(le 4 "$1" 0)$(le 8 "$1" 0)$(le 4 "$1" -1 -1 -1 -1 -1 -1 -1 -1)$(text Card)$(text "$2")"
}

# kernel HANDLE NAME: with a shape of that handle, of 256 threads with 64 registers, and an occupancy
# of 0.25 by the producer's word.
kernel() {
    printf %s "$(record 3 0 "$(le 4 "$1")$(text "$2")")"
    record 4 0 "$(le 4 "$1" "$1" 4 1 1 256 1 1 0 0 0 0 0 0 64 0 0 0)$(le 8 0x3fd0000000000000)"
}

# launch SHAPE START_NS DURATION_NS [GPU]
launch() {
    record 5 1 "$(le 8 "$2" "$3" 7 -1)$(le 4 "$1" 0 -1)$(le 2 "${4:-0}" 0)"
}

goodbye() {
    record 7 0 "$(le 4 1)"
}

# batch PRODUCER FIRST RECORD...: the bytes.
batch() {
    local IFS=
    echo "$(printf KSTB | hex)$(le 2 1 0)$(le 8 "$1" 0 "$2")${*:3}" | unhex
}

# ack STATUS POSITION
ack() {
    echo "$(printf KSTA | hex)$(le 2 1 "$1")$(le 8 "$2" 0)"
}

# ingest FILE...: prints the acknowledgements in hexadecimal.
ingest() {
    "$NNG_ASK" "$KSTAT_SOCKET_DIR/ingest.sock" "$@" >acks || return
    hex <acks
}

# store PRODUCER RECORD...: a whole process, of the job "j", in one batch.
store() {
    batch "$1" 0 "$(process j)" "${@:2}" "$(goodbye)" >stored.bin
    contains "$(ingest stored.bin)" "$(ack 0 0 | cut -c1-16)"
}

# request JSON
request() {
    printf %s "$1" | "$NNG_ASK" "$KSTAT_SOCKET_DIR/query.sock" /dev/stdin
}
