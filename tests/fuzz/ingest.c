/* Batches into an empty store. An input is a list of steps, each a byte of `enum step`, a batch and
 * the separator. Afterwards the store must hold each acknowledged launch once, and no other. */
#include <stdlib.h>

#include "base/array.h"
#include "base/hash.h"
#include "daemon/store/aggregate.h"
#include "daemon/store/playback.h"
#include "daemon/store/upkeep.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/node.h"

#define SEPARATOR "\n--\n"

enum step {
    STEP_OTHER_USER = 1 << 0,
    STEP_THEN_DEPART = 1 << 1,
    STEP_THEN_ROLL_UP = 1 << 2,
    STEP_THEN_FORGET = 1 << 3, /* as a restart of kstatd does */
};

enum {
    STEPS_MAX = 8,
    USER = 1000,
};

/* Of launches in any order. */
struct sum {
    int64_t launches;
    int64_t total_ns;
    uint64_t hash;
};

struct model {
    struct dict positions; /* by user and producer */
    struct sum acknowledged;
};

static struct rig *rig;

static void sum_add(struct sum *sum, struct launch launch)
{
    launch.shape = launch.gpu = 0;
    sum->launches++;
    sum->total_ns = add_saturated(sum->total_ns, max_i64(launch.duration_ns, 0));
    sum->hash += XXH3_64bits(&launch, sizeof(launch));
}

static void note_acknowledged(struct model *model, int64_t uid)
{
    struct bytes in = bytes_over(rig->message, rig->batch.len);
    struct wire_header header;
    struct wire_record record;
    struct launch launch;
    int rc;

    assert_int_equal(wire_read_header(&in, &header), 0);
    int64_t at = header.first;
    header.first = uid;
    int64_t *position = dict_add(&model->positions, &header, sizeof(header), NULL);
    assert_true(at <= *position);

    for (; (rc = wire_read(&in, &record)) > 0; at += record.count) {
        for (int i = 0; record.type == WIRE_LAUNCHES && i < record.count; i++) {
            wire_get_launch(&record.launches, (size_t)i, &launch);
            if (at + i >= *position)
                sum_add(&model->acknowledged, launch);
        }
    }
    assert_int_equal(rc, 0);
    *position = max_i64(*position, at);
    assert_int_equal(rig->ack.position, *position);
}

/* In a copy of its own size, where ASan sees a read past the end. */
static void read_form(const uint8_t *batch, size_t len)
{
    void *copy = malloc(len);
    struct bytes in = bytes_over(memcpy(copy, batch, len), len);
    struct wire_header header;
    struct wire_record record;

    if (wire_read_header(&in, &header) == 0)
        while (wire_read(&in, &record) > 0)
            continue;
    free(copy);
}

static void take_step(struct model *model, uint8_t step, const uint8_t *batch, size_t len)
{
    int sender = step & STEP_OTHER_USER;

    read_form(batch, len);
    memcpy(rig->message, batch, len);
    rig->batch.len = len;

    /* Any other failure would hold up everybody's batches. */
    int rc = rig_apply(rig, sender, USER + sender);
    assert_true(rc == 0 || rc == -EBADMSG || rc == -ESTALE);
    if (rc == 0 && rig->ack.status == WIRE_STORED)
        note_acknowledged(model, USER + sender);

    if (step & STEP_THEN_DEPART)
        rig_depart(rig, (uint32_t)sender + 1);
    if (step & STEP_THEN_ROLL_UP)
        rig_roll_up(rig, UPKEEP_EVERYTHING);
    if (step & STEP_THEN_FORGET)
        producers_forget(rig->producers);
}

static void read_back(const struct sum *acknowledged)
{
    struct reader reader = {.db = rig->db};
    struct selection selection;
    struct playback playback;
    struct launch_view view;
    struct stats stats = {0};
    struct sum stored = {0};
    int rc;

    rig_select(rig, &FILTER_ALL, &selection);
    for (size_t i = 0; i < selection.track_count; i++)
        assert_int_equal(aggregate_into(&reader, &selection.tracks[i], WINDOW_ALL, &stats), 0);
    assert_int_equal(stats.launches, acknowledged->launches);
    assert_int_equal(stats.total_ns, acknowledged->total_ns);

    assert_int_equal(playback_open(&playback, &selection, WINDOW_ALL), 0);
    while ((rc = playback_next(&playback, &reader, &view)) > 0)
        sum_add(&stored, *view.launch);
    assert_int_equal(rc, 0);
    assert_int_equal(stored.launches, acknowledged->launches);
    assert_int_equal(stored.hash, acknowledged->hash);

    playback_free(&playback);
    stats_free(&stats);
    reader_free(&reader);
    selection_free(&selection);
}

/* Nothing that a producer sends may keep an administrator from being answered. */
static void ask_one(uint64_t choice)
{
    static const char *const requests[] = {
        "{\"op\": \"status\"}",
        "{\"op\": \"kernels\", \"by\": \"shape\", \"busy\": true}",
        "{\"op\": \"processes\"}",
        "{\"op\": \"jobs\"}",
        "{\"op\": \"gpus\"}",
        "{\"op\": \"launches\"}",
        "{\"op\": \"export\", \"format\": \"chrome\"}",
        "{\"op\": \"export\", \"format\": \"csv\"}",
    };
    struct buf pages = {0};
    json_t *request = json_loads(requests[choice % ARRAY_LEN(requests)], 0, NULL);
    assert_int_equal(node_ask(request, 0, &pages), 0);
    buf_free(&pages);
}

void fuzz_one(const uint8_t *data, size_t len)
{
    struct model model = {.positions = DICT_OF(int64_t)};
    struct bytes in = bytes_over(data, min_size(len, WIRE_MESSAGE_MAX));

    for (int i = 0; i < STEPS_MAX && in.left > 1 && !in.failed; i++) {
        const uint8_t *step = bytes_take(&in, 1);
        const uint8_t *end = memmem(in.at, in.left, SEPARATOR, strlen(SEPARATOR));
        size_t batch_len = end ? (size_t)(end - in.at) : in.left;
        take_step(&model, *step, bytes_take(&in, batch_len), batch_len);
        bytes_take(&in, strlen(SEPARATOR));
    }
    read_back(&model.acknowledged);
    ask_one(XXH3_64bits(data, len));
    dict_free(&model.positions);
    node_restore();
}

static void put(struct wire_record record)
{
    assert_true(wire_put(&rig->batch, &record));
}

static void begin_batch(int64_t first, bool imported)
{
    struct wire_process process = {.imported = imported, .pid = 42, .job = {"job", 3}};
    struct wire_gpu gpu = {1, .name = {"GPU", 3}, .arch = {"sm_90", 5}};
    struct shape shape = {{4, 1, 1}, {128, 1, 1}, .registers = 32, .occupancy = 0.5};

    wire_begin(&rig->batch, rig->message, sizeof(rig->message), &(struct wire_header){{1}, first});
    if (first)
        return;
    memset(&gpu.limits, UNKNOWN, sizeof(gpu.limits));
    gpu.id.uuid[0] = !imported;
    put((struct wire_record){WIRE_PROCESS, .process = process});
    put((struct wire_record){WIRE_GPU, .gpu = gpu});
    put((struct wire_record){WIRE_NAME, .name = {1, {"tick", 4}}});
    put((struct wire_record){WIRE_SHAPE, .shape = {1, 1, shape}});
}

static void end_batch(struct buf *seed, int step, size_t launches)
{
    const struct launch some[] = {
        plain_launch(BASE_NS + 5, 1000),
        plain_launch(BASE_NS - 5, 2 * NS_PER_MINUTE),
        plain_launch(BASE_NS + 9, UNKNOWN),
    };
    if (launches)
        wire_put_launches(&rig->batch, some, launches);
    buf_putc(seed, (char)step);
    buf_put(seed, rig->message, rig->batch.len);
    buf_puts(seed, SEPARATOR);
}

/* A process begins, goes on at that position, and says goodbye. */
static void seed_life(int step, int64_t position, bool imported)
{
    struct hole hole = {BASE_NS, HOLE_OPEN, 3, HOLE_BUFFER_FULL};
    struct buf seed = {0};

    begin_batch(0, imported);
    end_batch(&seed, step, 2);
    begin_batch(position, imported);
    put((struct wire_record){WIRE_HOLE, .hole = {1, hole}});
    put((struct wire_record){WIRE_NOTE, .note = {"note", 4}});
    end_batch(&seed, step & STEP_THEN_ROLL_UP, 3);
    begin_batch(position + 3, imported);
    put((struct wire_record){WIRE_GOODBYE, .goodbye = WIRE_GOODBYE_CLOSE});
    end_batch(&seed, 0, 0);
    fuzz_seed(&seed);
}

void fuzz_start(void)
{
    struct buf seed = {0};

    rig = node_open();
    node_save();

    begin_batch(0, false);
    end_batch(&seed, STEP_THEN_ROLL_UP, 1);
    fuzz_seed(&seed);
    seed_life(STEP_THEN_ROLL_UP, 2, false);
    seed_life(STEP_THEN_DEPART | STEP_THEN_FORGET, 1, false);
    seed_life(STEP_OTHER_USER | STEP_THEN_ROLL_UP, 0, false);
    seed_life(0, 0, true);
    seed_life(0, 9, false);
}
