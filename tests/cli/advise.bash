# Shared by the tests of kstatctl advise: jobs made to order.

load common

setup() {
    common_setup
    start_daemon
}

# job NAME RUN...: each RUN is KEY=VALUE words for launches that follow each other. They are healthy
# ones on an H100 but for those words. An empty value is not known.
job() {
    printf '%s\n' "${@:2}" | awk '
        BEGIN {
            count = split("kernel_name=k grid_x=10560 grid_y=1 grid_z=1 block_x=256 block_y=1 " \
                "block_z=1 register_count=32 shared_memory_bytes=0 local_memory_bytes=0 " \
                "achieved_occupancy= duration_ns=100000 graph_id= correlation_id= stream=7 " \
                "gpu_index=0 gpu_arch=sm_90 gpu_sm_count=132 gpu_warp_size=32", defaults)
            for (i = 1; i <= count; i++) {
                split(defaults[i], pair, "=")
                keys[i] = pair[1]
                printf "%s,", keys[i]
            }
            print "start_ns"
        }
        {
            words = split("launches=10 gap=1000", word)
            for (i = 1; i <= count; i++) word[++words] = defaults[i]
            for (i = 1; i <= NF; i++) word[++words] = $i
            for (i = 1; i <= words; i++) {
                split(word[i], pair, "=")
                value[pair[1]] = pair[2]
            }
            if (value["grid_x"] == "") value["grid_y"] = value["grid_z"] = ""
            if (value["at"] != "") now = value["at"]
            value["at"] = ""
            for (n = 0; n < value["launches"]; n++) {
                for (i = 1; i <= count; i++) printf "%s,", value[keys[i]]
                printf "1790000%012.0f\n", now
                now += value["duration_ns"] + value["gap"]
            }
        }' >"$1.csv"
    kstatctl import --job "$1" "$1.csv" >/dev/null
}

# finds 'RULE:KERNEL...' OPTION...: exactly those, in that order.
finds() {
    shows "\"$1\"" '[.rows[] | "\(.rule):\(.name)"] | join(" ")' advise "${@:2}"
}

# says PART OPTION...: in the text for people, wherever its lines break.
says() {
    contains "$(kstatctl advise "${@:2}" | tr -s ' \n' ' ')" "$1"
}
