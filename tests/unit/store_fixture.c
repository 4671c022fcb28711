#include "tests/unit/store_fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/array.h"
#include "daemon/log.h"
#include "daemon/store/upkeep.h"
#include "tests/unit/unit.h"

static void open_parts(struct rig *rig)
{
    struct error error;
    assert_int_equal(store_open(rig->path, false, &kstat_schema, &rig->store, &error), 0);
    assert_int_equal(writer_start(rig->store, &rig->writer), 0);
    assert_int_equal(producers_open("node", &rig->producers), 0);
    assert_int_equal(store_connect(rig->store, &rig->db, &error), 0);
}

static void close_parts(struct rig *rig)
{
    db_close(rig->db);
    writer_stop(rig->writer);
    producers_close(rig->producers);
    store_close(rig->store);
}

int rig_setup(void **state)
{
    struct rig *rig = *state = calloc(1, sizeof(*rig));
    if (!rig)
        return -1;
    snprintf(rig->dir, sizeof(rig->dir), "/tmp/kstat-test.XXXXXX");
    assert_non_null(mkdtemp(rig->dir));
    snprintf(rig->path, sizeof(rig->path), "%s/kstat.db", rig->dir);
    rig->now_ns = BASE_NS;
    log_set_level(LOG_LEVEL_ERROR);
    open_parts(rig);
    return 0;
}

int rig_teardown(void **state)
{
    struct rig *rig = *state;
    close_parts(rig);
    int rc = unlink(rig->path) | rmdir(rig->dir);
    free(rig->sent);
    free(rig);
    return rc;
}

void rig_reopen(struct rig *rig)
{
    close_parts(rig);
    open_parts(rig);
    rig_depart(rig, 0);
}

static void put(struct rig *rig, struct wire_record record)
{
    assert_true(wire_put(&rig->batch, &record));
}

static void define_everything(struct rig *rig, int sender)
{
    put(rig, (struct wire_record){WIRE_PROCESS, .process = {.pid = UNKNOWN, .rank = sender}});
    for (uint32_t handle = 1; handle <= GPUS; handle++) {
        struct wire_gpu gpu = {handle, .id.uuid = {(uint8_t)handle}, .index = (int32_t)handle};
        memset(&gpu.limits, UNKNOWN, sizeof(gpu.limits));
        put(rig, (struct wire_record){WIRE_GPU, .gpu = gpu});
    }
    put(rig, (struct wire_record){WIRE_NAME, .name = {1, {"even", 4}}});
    put(rig, (struct wire_record){WIRE_NAME, .name = {2, {"odd", 3}}});
    for (uint32_t handle = 1; handle <= SHAPES; handle++) {
        struct shape shape = {.grid = {handle, 1, 1}, .occupancy = UNKNOWN};
        put(rig, (struct wire_record){WIRE_SHAPE, .shape = {handle, 1 + handle % 2, shape}});
    }
}

void rig_begin(struct rig *rig, int sender, int64_t first)
{
    struct wire_header header = {{(uint8_t)sender}, first};
    wire_begin(&rig->batch, rig->message, sizeof(rig->message), &header);
    if (first == 0)
        define_everything(rig, sender);
}

struct application {
    struct rig *rig;
    struct batch batch;
};

static int apply(void *argument, struct db *db)
{
    struct application *application = argument;
    struct rig *rig = application->rig;
    return producers_apply(rig->producers, db, &application->batch, rig->now_ns, &rig->ack);
}

int rig_apply(struct rig *rig, int sender, int64_t uid)
{
    struct application application = {
        rig,
        {uid, 100 + sender, (uint32_t)sender + 1, rig->message, .len = rig->batch.len},
    };
    application.batch.age_ns = rig->now_ns;
    int rc = writer_call(rig->writer, apply, &application);
    if (rc < 0)
        producers_forget(rig->producers);
    return rc;
}

void rig_send(struct rig *rig, int sender, const struct launch *launches, size_t count,
              size_t batch_max)
{
    assert_int_equal(
        array_reserve(&rig->sent, &rig->sent_capacity, rig->sent_count + count, sizeof(*rig->sent)),
        0);
    for (size_t i = 0; i < count; i++)
        rig->sent[rig->sent_count++] = (struct sent){launches[i], sender};

    for (size_t done = 0; done < count;) {
        rig_begin(rig, sender, rig->positions[sender]);
        size_t fitted =
            wire_put_launches(&rig->batch, launches + done, min_size(count - done, batch_max));
        done += fitted;
        rig->positions[sender] += (int64_t)fitted;
        assert_int_equal(rig_apply(rig, sender, rig->uids[sender]), 0);
        assert_int_equal(rig->ack.status, WIRE_STORED);
        assert_int_equal(rig->ack.position, rig->positions[sender]);
    }
}

static int depart(void *argument, struct db *db)
{
    struct application *application = argument;
    return producers_depart(application->rig->producers, db, application->batch.connection,
                            application->rig->now_ns);
}

void rig_depart(struct rig *rig, uint32_t connection)
{
    struct application application = {rig, {.connection = connection}};
    assert_int_equal(writer_call(rig->writer, depart, &application), 0);
}

void rig_roll_up(struct rig *rig, int64_t now_ns)
{
    int rc;
    while ((rc = upkeep_round(rig->db, rig->writer, now_ns, &rig->upkeep_place)) > 0)
        continue;
    assert_int_equal(rc, 0);
}

static int execute(void *sql, struct db *db)
{
    return db_script(db, sql);
}

void rig_execute(struct rig *rig, const char *sql)
{
    assert_int_equal(writer_call(rig->writer, execute, (char *)sql), 0);
}

int64_t rig_value(struct rig *rig, const char *sql)
{
    int64_t value;
    assert_int_equal(db_value_of(rig->db, sql, NULL, &value), 0);
    return value;
}

void rig_assert_sums(struct rig *rig)
{
    assert_int_equal(
        rig_value(rig,
                  "SELECT count(*) FROM cells AS c WHERE (stored, chunks, chunk_bytes, pending)"
                  " != (SELECT total(launches), count(*), total(length(data)),"
                  "  total(launches * (id > rolled_through)) FROM chunks WHERE cell_id = c.id)"
                  " OR rollup_bytes !="
                  "  (SELECT total(length(data)) FROM segments WHERE cell_id = c.id)"),
        0);
    assert_int_equal(
        rig_value(rig,
                  "SELECT count(*) FROM holdings AS h WHERE (stored, pending, chunks, chunk_bytes,"
                  "  spared_bytes, other_bytes"
                  "  - (SELECT total(500 + defined_bytes) FROM processes WHERE uid = h.uid)"
                  "  - (SELECT total(length(data)) FROM hours WHERE uid = h.uid))"
                  " != (SELECT total(stored), total(pending), total(chunks), total(chunk_bytes),"
                  "  total(spared * chunk_bytes), total(250 + rollup_bytes)"
                  "  FROM cells WHERE uid = h.uid)"),
        0);
}

void rig_assert_empty(struct rig *rig)
{
    assert_int_equal(rig_value(rig,
                               "SELECT count(*) FROM (SELECT 1 FROM processes"
                               " UNION ALL SELECT 1 FROM tracks UNION ALL SELECT 1 FROM gpus"
                               " UNION ALL SELECT 1 FROM cells UNION ALL SELECT 1 FROM chunks"
                               " UNION ALL SELECT 1 FROM segments UNION ALL SELECT 1 FROM hours"
                               " UNION ALL SELECT 1 FROM busy UNION ALL SELECT 1 FROM holes"
                               " UNION ALL SELECT 1 FROM handles UNION ALL SELECT 1 FROM shapes"
                               " UNION ALL SELECT 1 FROM kernels)"),
                     0);
}

void rig_select(struct rig *rig, const struct filter *filter, struct selection *selection)
{
    struct vantage vantage = {rig->now_ns, true, NULL};
    assert_int_equal(selection_load(selection, rig->db, filter, &vantage), 0);
}

struct launch plain_launch(int64_t start_ns, int64_t duration_ns)
{
    return (struct launch){
        .start_ns = start_ns,
        .duration_ns = duration_ns,
        .correlation_id = UNKNOWN,
        .shape = 1,
        .achieved = UNKNOWN,
        .gpu = 1,
    };
}
