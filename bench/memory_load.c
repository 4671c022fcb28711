#include "bench/memory_load.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <nng/nng.h>
#include <nng/protocol/reqrep0/req.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "bench/bench.h"
#include "bench/daemon.h"
#include "bench/workload.h"
#include "proto/wire.h"

enum {
    CROWD_SHAPES = 500,
    PATIENCE_MS = 5 * 60 * 1000,
    LOWEST_PRIORITY = 19,
    SHARED_NAMES = 100,
    LAUNCHES_A_BATCH = 300,
    GAP_NS = 2 * LOAD_DURATION_NS,
};

/* So long ago that it is rolled up at once. */
static int64_t first_start_ns(void)
{
    return clock_wall_ns() - NS_PER_HOUR;
}

static void wait_for_end(int pipe_end)
{
    char byte;
    while (read(pipe_end, &byte, 1) > 0)
        continue;
}

static void record_in_crowd(int rank, int start, int stored, int stay)
{
    struct kstat_options options = KSTAT_OPTIONS_INIT;
    options.socket_dir = DAEMON_SOCKET_DIR;
    options.rank = rank;
    struct kstat_client *client;
    if (kstat_open(&client, &options) < 0)
        bench_fail("kstat_open failed");

    wait_for_end(start);
    int64_t start_ns = first_start_ns();
    for (uint32_t i = 0; i < CROWD_LAUNCHES_EACH; i++) {
        char name[WORKLOAD_NAME_SIZE];
        struct kstat_launch launch = workload_describe(i % CROWD_SHAPES, name);
        launch.start_ns = start_ns + (int64_t)i * GAP_NS;
        launch.duration_ns = LOAD_DURATION_NS;
        if (kstat_record(client, &launch) < 0)
            bench_fail("kstat_record failed");
    }
    if (kstat_flush(client, PATIENCE_MS) < 0)
        bench_fail("kstatd has stopped acknowledging");
    close(stored);
    wait_for_end(stay);
    kstat_close(client);
}

int load_crowd(int processes)
{
    int start[2];
    int stored[2];
    int stay[2];
    if (pipe2(start, O_CLOEXEC) < 0 || pipe2(stored, O_CLOEXEC) < 0 || pipe2(stay, O_CLOEXEC) < 0)
        bench_fail("cannot make a pipe: %s", strerror(errno));

    for (int rank = 0; rank < processes; rank++) {
        if (bench_fork() != 0)
            continue;

        /* Or on a machine with few cores they would leave none for kstatd. */
        setpriority(PRIO_PROCESS, 0, LOWEST_PRIORITY);
        close(start[1]);
        close(stay[1]);
        record_in_crowd(rank, start[0], stored[1], stay[0]);
        _exit(0);
    }
    close(start[1]);
    close(stored[1]);
    wait_for_end(stored[0]);
    close(start[0]);
    close(stored[0]);
    close(stay[0]);
    return stay[1];
}

static void put(struct wire_writer *batch, struct wire_record record)
{
    if (!wire_put(batch, &record))
        bench_fail("a batch is too small");
}

static void put_name(struct wire_writer *batch, uint32_t handle, int64_t number)
{
    char text[128];
    int len = snprintf(text, sizeof(text),
                       "triton_poi_fused__to_copy_add_convolution_native_layer_norm_relu_%" PRId64,
                       number);
    put(batch, (struct wire_record){WIRE_NAME, .name = {handle, {text, (size_t)len}}});
}

static void put_distinct(struct wire_writer *batch, uint32_t handle, int64_t number, bool names,
                         int64_t start_ns)
{
    uint32_t name = names ? handle : 1 + (handle - 1) % SHARED_NAMES;
    struct shape shape = {{(uint32_t)number + 1, 1, 1}, {256, 1, 1}, .occupancy = UNKNOWN};
    struct launch launch = {start_ns, LOAD_DURATION_NS, 7, number, handle, .achieved = UNKNOWN};

    if (name == handle)
        put_name(batch, name, names ? number : name);
    put(batch, (struct wire_record){WIRE_SHAPE, .shape = {handle, name, shape}});
    if (wire_put_launches(batch, &launch, 1) != 1)
        bench_fail("a batch is too small");
}

static void send_batch(nng_socket socket, const struct wire_writer *batch)
{
    struct wire_ack ack;
    do {
        uint8_t reply[WIRE_ACK_SIZE];
        size_t len = sizeof(reply);
        if (nng_send(socket, batch->data, batch->len, 0) != 0 ||
            nng_recv(socket, reply, &len, 0) != 0 || wire_read_ack(reply, len, &ack) < 0)
            bench_fail("kstatd has stopped acknowledging");
    } while (ack.status == WIRE_TRY_LATER);
    if (ack.status != WIRE_STORED)
        bench_fail("kstatd refused a batch");
}

static void send_process(nng_socket socket, int rank, int64_t count, bool names)
{
    static uint8_t message[WIRE_MESSAGE_MAX];
    struct wire_header header = {0};
    struct wire_writer batch;
    int64_t start_ns = first_start_ns();

    memcpy(header.producer, &rank, sizeof(rank));
    while (header.first < count) {
        wire_begin(&batch, message, sizeof(message), &header);
        if (header.first == 0)
            put(&batch, (struct wire_record){WIRE_PROCESS, .process = {.rank = rank}});
        for (int i = 0; i < LAUNCHES_A_BATCH && header.first < count; i++, header.first++)
            put_distinct(&batch, (uint32_t)header.first + 1, rank * count + header.first, names,
                         start_ns + header.first * GAP_NS);
        if (header.first == count)
            put(&batch, (struct wire_record){WIRE_GOODBYE, .goodbye = WIRE_GOODBYE_CLOSE});
        send_batch(socket, &batch);
    }
}

/* In a child, since a process that has used nng cannot fork. */
void load_distinct(int64_t count, bool names, int processes)
{
    pid_t child = bench_fork();
    if (child != 0) {
        bench_wait(child, "a producer");
        return;
    }

    nng_socket socket;
    if (nng_req0_open(&socket) != 0 ||
        nng_socket_set_ms(socket, NNG_OPT_RECVTIMEO, PATIENCE_MS) != 0 ||
        nng_dial(socket, "ipc://" DAEMON_SOCKET_DIR "/" INGEST_SOCKET_NAME, NULL, 0) != 0)
        bench_fail("cannot reach kstatd");
    for (int rank = 0; rank < processes; rank++)
        send_process(socket, rank, count / processes, names);
    _exit(0);
}
