#include "daemon/store/producers.h"

#include <stdlib.h>

#include "base/hash.h"
#include "daemon/store/append.h"
#include "daemon/store/bounds.h"
#include "daemon/store/definitions.h"
#include "daemon/store/misdated.h"
#include "daemon/store/orders.h"
#include "daemon/store/process_row.h"

enum {
    /* Past either, all that is remembered is dropped and read again as it is needed. */
    REMEMBERED_PRODUCERS_MAX = 8192,
    REMEMBERED_BLOCKS_MAX = 1 << 15,

    /* A longer batch may have ended for want of room: the longest name would not have fitted. */
    CROWDED_BATCH_BYTES = WIRE_MESSAGE_MAX - KERNEL_NAME_MAX - 1024,
};

_Static_assert(WIRE_MESSAGE_MAX / sizeof(struct launch) <= CHUNK_LAUNCHES_MAX,
               "a batch fits a chunk");

struct producers {
    const char *node;
    int64_t run; /* in the upper half of a stored connection: tells this daemon's from an earlier
                    one's */
    struct idmap handles; /* struct handles, by process id */
    size_t block_count;
    struct appender appender;
    struct entries entries;
    struct buf texts;
};

/* Of a batch's new launches. */
struct times {
    int64_t first_ns; /* INT64_MAX if there are none */
    int64_t final_ns; /* the start of the last of them */
    int64_t end_ns;
    int64_t longest_ns;
};

/* One batch being applied. */
struct applying {
    struct producers *producers;
    struct db *db;
    const struct batch *batch;
    struct wire_header header;
    int64_t now_ns;

    struct process_row process; /* with its position before this batch, until it is saved */
    struct handles *handles;
    int64_t position; /* that of the next record */
    size_t names;     /* name records passed */
    struct times times;
    bool has_holes;
    struct receipt *receipt; /* NULL for an import too */
};

int producers_open(const char *node, struct producers **out)
{
    *out = calloc(1, sizeof(**out));
    if (!*out)
        return -ENOMEM;
    (*out)->node = node;

    int64_t now_ns = clock_wall_ns();
    (*out)->run = (int64_t)(XXH3_64bits(&now_ns, sizeof(now_ns)) >> 33 << 32);
    return 0;
}

static void free_handles(struct handles *handles)
{
    if (handles)
        handles_free(handles);
    free(handles);
}

void producers_forget(struct producers *producers)
{
    for (size_t i = 0; i < producers->handles.capacity; i++)
        free_handles(producers->handles.slots[i].pointer);
    idmap_free(&producers->handles);
    producers->block_count = 0;
}

void producers_close(struct producers *producers)
{
    producers_forget(producers);
    appender_free(&producers->appender);
    entries_free(&producers->entries);
    buf_free(&producers->texts);
    free(producers);
}

static void forget_process(struct producers *producers, int64_t process_id)
{
    struct handles *handles = idmap_get_pointer(&producers->handles, (uint64_t)process_id);
    producers->block_count -= handles ? handles->known.count : 0;
    idmap_remove(&producers->handles, (uint64_t)process_id);
    free_handles(handles);
}

static struct handles *handles_of(struct producers *producers, int64_t process_id)
{
    if (producers->handles.count > REMEMBERED_PRODUCERS_MAX ||
        producers->block_count > REMEMBERED_BLOCKS_MAX)
        producers_forget(producers);

    struct handles *handles = idmap_get_pointer(&producers->handles, (uint64_t)process_id);
    if (handles)
        return handles;
    handles = calloc(1, sizeof(*handles));
    if (!handles || idmap_put_pointer(&producers->handles, (uint64_t)process_id, handles) < 0) {
        free(handles);
        return NULL;
    }
    handles->process_id = process_id;
    return handles;
}

/* Its sums are in locals, which stores to the entries cannot be taken to change. */
static int take_launches(struct applying *applying, const struct wire_record *record)
{
    struct entries *entries = &applying->producers->entries;
    if (entries_reserve(entries, record->count) < 0)
        return -ENOMEM;

    struct entry *entry = entries->items + entries->count;
    struct times times = applying->times;
    int64_t track_id = 0;
    int gpu = UNKNOWN;
    int64_t stored_already = max_i64(applying->process.position - applying->position, 0);
    for (int64_t i = stored_already; i < record->count; i++) {
        struct launch launch;
        int64_t shape_id;
        wire_get_launch(&record->launches, (size_t)i, &launch);
        if (!launch_is_valid(&launch) || launch.shape == 0)
            return -EBADMSG;
        int rc = handles_find(applying->handles, applying->db, WIRE_SHAPE, launch.shape, &shape_id);
        if (rc == 0 && launch.gpu != gpu)
            rc = handles_find(applying->handles, applying->db, WIRE_GPU, launch.gpu, &track_id);
        if (rc < 0)
            return rc;

        gpu = launch.gpu;
        launch.shape = (uint32_t)shape_id;
        launch.gpu = 0;
        *entry++ = (struct entry){launch, track_id};
        times.first_ns = min_i64(times.first_ns, launch.start_ns);
        times.final_ns = launch.start_ns;
        times.end_ns = max_i64(times.end_ns, launch_end_ns(&launch));
        times.longest_ns = max_i64(times.longest_ns, launch.duration_ns);
    }
    entries->count = (size_t)(entry - entries->items);
    applying->times = times;
    return 0;
}

static int take_record(struct applying *applying, const struct wire_record *record)
{
    const char *const *demangled = applying->batch->demangled;
    struct buf *texts = &applying->producers->texts;

    switch (record->type) {
    case WIRE_GPU:
        return define_gpu(applying->handles, applying->db, &record->gpu,
                          XXH3_64bits_withSeed(applying->header.producer, WIRE_PRODUCER_SIZE,
                                               (uint64_t)applying->batch->uid),
                          texts);
    case WIRE_NAME:
        return define_name(applying->handles, applying->db, &record->name,
                           demangled ? demangled[applying->names++] : NULL, texts);
    case WIRE_SHAPE:
        return define_shape(applying->handles, applying->db, &record->shape);
    case WIRE_LAUNCHES:
        return take_launches(applying, record);
    case WIRE_HOLE:
        applying->has_holes = true;
        return process_row_save_hole(applying->db, applying->process.id, record->hole.number,
                                     &record->hole.hole, applying->receipt);
    case WIRE_GOODBYE:
        applying->process.state =
            record->goodbye == WIRE_GOODBYE_EXIT ? PROCESS_EXITED : PROCESS_CLOSED;
        return 0;
    case WIRE_NOTE:
        return process_row_save_note(applying->db, applying->process.id, &record->note, texts);
    default:
        return 0;
    }
}

static int take_records(struct applying *applying, struct bytes in)
{
    size_t left_out = applying->batch->left_out;
    struct wire_record record;
    int rc;

    for (size_t left = in.left; (rc = wire_read(&in, &record)) > 0; left = in.left) {
        if (in.left < left_out) {
            if (left <= left_out || record.type != WIRE_LAUNCHES)
                return 0;
            record.count = (uint16_t)(record.count * (left - left_out) / (left - in.left));
        }

        /* A process that said goodbye stays ended while a repeated import tells nothing new. */
        if (applying->position + record.count > applying->process.position)
            applying->process.state = PROCESS_RUNNING;
        rc = take_record(applying, &record);
        if (rc < 0)
            return rc;
        applying->position += record.count;
    }
    return rc;
}

/* A backlog is sent thread by thread, so what still waits can be as old as anything in the batch.
 */
static int save_process(struct applying *applying)
{
    const struct batch *batch = applying->batch;
    bool more_waits = batch->len > CROWDED_BATCH_BYTES || batch->left_out;
    struct process_news news = {
        .connection = applying->producers->run | batch->connection,
        .now_ns = applying->now_ns,
        .has_records = batch->len > WIRE_HEADER_SIZE,
        .end_ns = applying->times.end_ns,
        .behind_ns = more_waits ? applying->times.first_ns : UNKNOWN,
        .longest_ns = applying->times.longest_ns,
        .final_ns = applying->times.final_ns,
        .age_ns = batch->age_ns,
    };
    applying->process.position = max_i64(applying->process.position, applying->position);
    int rc = process_row_save(applying->db, &applying->process, &news);
    if (rc == 0 && applying->has_holes)
        rc = bounds_merge_holes(applying->db, applying->process.id);
    if (rc == 0 && applying->process.running_on != news.connection)
        rc = bounds_thin_connection(applying->db, news.connection, news.now_ns);
    return rc;
}

static int store_batch(struct applying *applying, struct bytes records)
{
    struct producers *producers = applying->producers;
    applying->handles = handles_of(producers, applying->process.id);
    if (!applying->handles)
        return -ENOMEM;
    if (applying->process.state == PROCESS_NO_GOODBYE)
        applying->process.state = PROCESS_RUNNING;

    size_t blocks_before = applying->handles->known.count;
    producers->entries.count = 0;
    int rc = take_records(applying, records);
    producers->block_count += applying->handles->known.count - blocks_before;

    if (rc == 0)
        rc = handles_save(applying->handles, applying->db);
    if (rc == 0)
        rc = misdated_count(applying->db, applying->process.id, &producers->entries,
                            applying->now_ns);
    if (rc == 0 && applying->receipt)
        rc = receipt_take(applying->receipt, applying->process.id,
                          applying->process.state == PROCESS_RUNNING, &producers->entries);
    if (rc == 0)
        rc = appender_store(&producers->appender, applying->db, &producers->entries,
                            (struct stamp){applying->batch->uid, applying->batch->age_ns});
    if (applying->process.state != PROCESS_RUNNING)
        forget_process(producers, applying->process.id);
    return rc < 0 ? rc : save_process(applying);
}

int producers_apply(struct producers *producers, struct db *db, const struct batch *batch,
                    int64_t now_ns, struct wire_ack *ack)
{
    struct applying applying = {producers, db, batch, .now_ns = now_ns,
                                .times = {.first_ns = INT64_MAX, .end_ns = UNKNOWN}};
    struct bytes records = bytes_over(batch->data, batch->len);
    if (wire_read_header(&records, &applying.header) < 0)
        return -EBADMSG;
    applying.position = applying.header.first;
    if (batch->receipt)
        receipt_begin(batch->receipt, batch->uid, applying.header.producer);

    *ack = (struct wire_ack){.status = WIRE_START_OVER};
    int rc = process_row_find(db, batch->uid, &applying.header, &applying.process);
    if (rc < 0)
        return rc;
    int64_t lost = applying.header.first - applying.process.position;
    if (lost > 0 && !applying.process.id)
        return 0;
    if (lost > 0) {
        forget_process(producers, applying.process.id);
        return process_row_end_rolled_back(db, applying.process.id, lost, now_ns,
                                           applying.process.imported ? NULL : batch->receipt);
    }

    if (!applying.process.id) {
        struct bytes ahead = records;
        struct wire_record first;
        rc = wire_read(&ahead, &first);
        if (rc <= 0 || first.type != WIRE_PROCESS)
            return rc < 0 ? rc : 0;
        struct newcomer newcomer = {batch, &applying.header, &first.process, producers->node,
                                    now_ns};
        rc = process_row_add(db, &newcomer, &producers->texts, &applying.process);
    }
    applying.receipt = applying.process.imported ? NULL : batch->receipt;
    if (rc == 0)
        rc = store_batch(&applying, records);

    bool paused = false;
    if (rc == 0)
        rc = orders_say_pause(db, applying.process.id, &paused);
    if (rc == 0)
        *ack = (struct wire_ack){WIRE_STORED, paused ? WIRE_CONTROL_PAUSE : 0,
                                 applying.process.position};
    return rc;
}

int producers_depart(struct producers *producers, struct db *db, uint32_t connection,
                     int64_t now_ns)
{
    const char *sql = "UPDATE processes SET state = 3, gone_ns = ?"
                      " WHERE state = 0 AND connection = ? RETURNING id";
    if (connection == 0)
        sql = "UPDATE processes SET state = 3, gone_ns = ?"
              " WHERE state = 0 AND connection >> 32 << 32 != ? RETURNING id";

    struct db_rows rows =
        db_query(db, sql, DB_ARGS(db_integer(now_ns), db_integer(producers->run | connection)));
    while (db_next(&rows))
        forget_process(producers, db_integer_at(&rows, 0));
    int rc = db_done(&rows, 0);
    return rc < 0 ? rc : orders_remove_orphans(db);
}
