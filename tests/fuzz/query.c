/* A request, as the query socket gets it, to a small store. It is answered or refused with a
 * reason, and an ordinary user never sees another's texts. */
#include <stdlib.h>

#include "base/array.h"
#include "base/hash.h"
#include "base/random.h"
#include "daemon/sql/heap.h"
#include "daemon/store/upkeep.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/node.h"

#define SECRET "Zq7secret"

enum {
    USER = 1000,
    OTHER_USER = 1001,
};

static json_t *parse(const uint8_t *data, size_t len)
{
    return json_loadb((const char *)data, len, JSON_REJECT_DUPLICATES, NULL);
}

void fuzz_one(const uint8_t *data, size_t len)
{
    json_t *request = parse(data, len);
    struct buf pages = {0};
    if (!request)
        return;

    /* The administrator's exports have several pages, which takes long. */
    bool as_admin = XXH3_64bits(data, len) % 8 == 0;

    /* Only an administrator gets as far as a statement, which could then run for minutes. */
    if (json_object_get(request, "statement")) {
        as_admin = !as_admin;
        json_object_set_new(request, "time_limit_ns", json_integer(50 * NS_PER_MS));
    }
    node_ask(request, as_admin ? 0 : USER, &pages);
    if (!as_admin && !memmem(data, len, SECRET, strlen(SECRET)))
        assert_null(strstr(buf_text(&pages), SECRET));
    buf_free(&pages);
    node_restore();
}

static json_t *random_number(uint64_t *random)
{
    static const int64_t marks[] = {0, 0, OTHER_USER, NS_PER_MINUTE, BASE_NS, INT64_MAX, INT64_MIN};
    uint64_t mark = (uint64_t)marks[random_below(random, ARRAY_LEN(marks))];
    uint64_t distance = (uint64_t)random_magnitude(random, random_below(random, 2) ? 2 : 40);
    return json_integer((json_int_t)(random_below(random, 2) ? mark + distance : mark - distance));
}

static void set_random_key(json_t *request, uint64_t *random)
{
    static const char *const number_keys[] = {"since_ns", "until_ns", "window_ns",
                                              "rank",     "pid",      "uid"};
    static const char *const bound_keys[] = {"limit", "base_ns", "launches"};
    static const char *const text_keys[] = {"job", "gpu", "kernel"};
    static const char *const texts[] = {"", "1", "2", "odd", "GPU-01", "job", "\\x", "%"};

    json_t *filter = json_object_get(request, "filter");
    if (!json_is_object(filter))
        json_object_set_new(request, "filter", filter = json_object());

    uint32_t kind = random_below(random, 8);
    if (kind == 0) {
        const char *key = bound_keys[random_below(random, ARRAY_LEN(bound_keys))];
        json_object_set_new(request, key, random_number(random));
    } else if (kind == 1) {
        json_object_del(filter, json_object_iter_key(json_object_iter(filter)));
    } else if (kind < 4) {
        const char *key = text_keys[random_below(random, ARRAY_LEN(text_keys))];
        json_object_set_new(filter, key,
                            json_string(texts[random_below(random, ARRAY_LEN(texts))]));
    } else {
        const char *key = number_keys[random_below(random, ARRAY_LEN(number_keys))];
        json_object_set_new(filter, key, random_number(random));
    }
}

/* Most changes to bytes leave no JSON, so half of the changes are to keys and values. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t len, size_t len_max, unsigned seed)
{
    uint64_t random = seed;
    json_t *request = random_below(&random, 2) ? parse(data, len) : NULL;
    size_t new_len = 0;

    if (json_is_object(request)) {
        set_random_key(request, &random);
        new_len = json_dumpb(request, (char *)data, len_max, JSON_COMPACT);
    }
    json_decref(request);
    return new_len ? min_size(new_len, len_max) : LLVMFuzzerMutate(data, len, len_max);
}

static void send_launches(struct rig *rig, int sender, int64_t uid, size_t count)
{
    uint64_t random = (uint64_t)(rig->positions[sender] + sender);
    for (size_t i = 0; i < count; i++) {
        int64_t start_ns = BASE_NS + random_below(&random, 200) * NS_PER_SECOND;
        struct launch launch = plain_launch(start_ns, random_magnitude(&random, 38) - 1);
        if (uid == USER) {
            launch.shape = 1 + random_below(&random, SHAPES);
            launch.gpu = (uint16_t)random_below(&random, GPUS + 1);
        }
        rig->positions[sender] += (int64_t)wire_put_launches(&rig->batch, &launch, 1);
    }
    assert_int_equal(rig_apply(rig, sender, uid), 0);
    assert_int_equal(rig->ack.position, rig->positions[sender]);
}

static void put(struct rig *rig, struct wire_record record)
{
    assert_true(wire_put(&rig->batch, &record));
}

/* Its name is so long that a few launches fill a page. */
static void send_secret_process(struct rig *rig, int sender)
{
    static char name[KERNEL_NAME_MAX] = SECRET;
    const struct wire_text secret = {SECRET, strlen(SECRET)};
    struct wire_process process = {.pid = UNKNOWN, .command = secret, .job = secret};
    struct wire_gpu gpu = {1, .id.uuid = {1}, .name = secret};
    struct wire_header header = {{(uint8_t)sender}, 0};

    memset(name + secret.len, 'x', sizeof(name) - secret.len);
    memset(&gpu.limits, UNKNOWN, sizeof(gpu.limits));
    wire_begin(&rig->batch, rig->message, sizeof(rig->message), &header);
    put(rig, (struct wire_record){WIRE_PROCESS, .process = process});
    put(rig, (struct wire_record){WIRE_NOTE, .note = secret});
    put(rig, (struct wire_record){WIRE_GPU, .gpu = gpu});
    put(rig, (struct wire_record){WIRE_NAME, .name = {1, {name, sizeof(name)}}});
    put(rig, (struct wire_record){WIRE_SHAPE, .shape = {1, 1, {.occupancy = UNKNOWN}}});
    send_launches(rig, sender, OTHER_USER, 18);
}

/* Among compute kernels, some of them untimed, and overlapping at random. */
static void send_collectives(struct rig *rig, int sender)
{
    static const char *const names[] = {"ncclDevKernel_AllReduce", "ncclDevKernel_SendRecv"};
    uint64_t random = 1;
    rig_begin(rig, sender, rig->positions[sender]);
    for (uint32_t i = 0; i < ARRAY_LEN(names); i++) {
        struct shape shape = {.occupancy = UNKNOWN};
        put(rig, (struct wire_record){WIRE_NAME, .name = {3 + i, {names[i], strlen(names[i])}}});
        put(rig, (struct wire_record){WIRE_SHAPE, .shape = {SHAPES + 1 + i, 3 + i, shape}});
    }
    for (uint32_t i = 0; i < 24; i++) {
        int64_t duration_ns = i % 7 ? random_magnitude(&random, 38) : UNKNOWN;
        struct launch launch = plain_launch(BASE_NS + i * 8 * NS_PER_SECOND, duration_ns);
        launch.shape = SHAPES + i % 3;
        rig->positions[sender] += (int64_t)wire_put_launches(&rig->batch, &launch, 1);
    }
    send_launches(rig, sender, USER, 0);
}

/* The store has rollups, collectives, late launches, a hole, and processes that run and that have
 * gone. */
void fuzz_start(void)
{
    sql_heap_install();
    struct rig *rig = node_open();
    struct hole hole = {BASE_NS, BASE_NS + NS_PER_SECOND, 3, HOLE_BUFFER_FULL};

    for (int sender = 0; sender < 2; sender++) {
        rig_begin(rig, sender, 0);
        send_launches(rig, sender, USER, 12);
    }
    send_collectives(rig, 0);
    send_secret_process(rig, 2);
    rig_depart(rig, 2);
    rig_roll_up(rig, UPKEEP_EVERYTHING);

    rig_begin(rig, 0, rig->positions[0]);
    put(rig, (struct wire_record){WIRE_HOLE, .hole = {1, hole}});
    send_launches(rig, 0, USER, 3);
    node_save();

    static const char *const seeds[] = {
        "{'op': 'status', 'version': 1}",
        "{'op': 'kernels', 'by': 'kernel', 'filter': {'kernel': 'odd'}}",
        "{'op': 'kernels', 'by': 'shape', 'busy': true}",
        "{'op': 'processes', 'filter': {'since_ns': 1740000030000000000}}",
        "{'op': 'gpus', 'filter': {'until_ns': 1740000130000000000, 'gpu': '1'}}",
        "{'op': 'backup'}",
        "{'op': 'history', 'step_ns': 60000000000, 'filter': {'kernel': 'odd'}}",
        "{'op': 'history', 'step_ns': 7000000000, 'stats': true}",
        "{'op': 'swarms'}",
        "{'op': 'sql', 'statement': 'SELECT * FROM timeline WHERE rank IN (0, 1.5)', 'limit': 3}",
        "{'op': 'sql', 'statement': 'SELECT * FROM minutes JOIN shapes USING (shape_id), holes'}",
        "{'op': 'ranks', 'filter': {'kernel': 'odd'}}",
        "{'op': 'collectives', 'limit': 5, 'launches': 20}",
        "{'op': 'collectives', 'filter': {'kernel': 'even', 'since_ns': 1740000030000000000}}",
        "{'op': 'gaps', 'limit': 3, 'filter': {'kernel': 'odd'}}",
        "{'op': 'last', 'limit': 2, 'filter': {'until_ns': 1740000130000000000}}",
        "{'op': 'jobs', 'filter': {'uid': 1000}}",
        "{'op': 'launches', 'limit': 20}",
        "{'op': 'export', 'format': 'chrome', 'base_ns': 5}",
        "{'op': 'export', 'format': 'json'}",
        "{'op': 'export', 'format': 'csv'}",
        "{'op': 'pause', 'filter': {'pid': 100}}",
        "{'op': 'purge', 'filter': {'since_ns': 1740000030000000000}, 'last_mark': 2}",
        "{'op': 'purge', 'filter': {'until_ns': 1740000130000000000}, 'confirm': true}",
        "{'op': 'purge', 'filter': {'rank': 1}, 'confirm': true}",
        "{'op': 'resume', 'check': false}",
    };
    for (size_t i = 0; i < ARRAY_LEN(seeds); i++) {
        struct buf seed = {0};
        for (const char *c = seeds[i]; *c; c++)
            buf_putc(&seed, (char)(*c == '\'' ? '"' : *c));
        fuzz_seed(&seed);
    }
}
