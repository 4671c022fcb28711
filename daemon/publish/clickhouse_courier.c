#include "daemon/publish/clickhouse_courier.h"

#include "daemon/faults.h"
#include "daemon/log.h"
#include "daemon/publish/clickhouse_rows.h"
#include "daemon/store/editor.h"

/* A table of names that was emptied or made anew fills up again within this time. */
#define NAMES_LIFE_NS NS_PER_DAY

enum {
    REMEMBERED_MAX = 1 << 16, /* names, and refused cells */
};

void courier_forget(struct courier *courier)
{
    idmap_free(&courier->named);
    idmap_free(&courier->refused);
    courier->place = (struct bookmark){0};
    courier->parcels_max = BATCH_PARCELS_MAX;
    fault_clear(FAULT_CLICKHOUSE_REFUSED,
                "rollups that ClickHouse refused are no longer set aside");
}

static int insert(struct courier *courier, const char *table, const char *columns,
                  struct gzip *rows, struct rebuff *rebuff)
{
    if (!rows->plain_bytes)
        return 0;
    if (gzip_finish(rows) < 0)
        return error_set(&rebuff->why, -ENOMEM, "out of memory");
    return clickhouse_insert(
        &(struct insertion){courier->target, table, columns, &rows->out, courier->interrupted},
        rebuff);
}

static void age_names(struct courier *courier)
{
    int64_t now_ns = clock_steady_ns();
    if (courier->named.count > REMEMBERED_MAX || now_ns - courier->named_since_ns > NAMES_LIFE_NS)
        idmap_free(&courier->named);
    if (!courier->named.count)
        courier->named_since_ns = now_ns;
}

/* Names go first, so that no row is without one. */
static int send_batch(struct courier *courier, struct rollup_batch *batch, struct rebuff *rebuff)
{
    int rc = insert(courier, KERNELS_TABLE, KERNELS_COLUMNS, &batch->kernels, rebuff);
    for (size_t i = 0; rc == 0 && i < batch->names.capacity; i++)
        if (batch->names.slots[i].key)
            (void)idmap_put(&courier->named, batch->names.slots[i].key, 1);
    return rc < 0 ? rc : insert(courier, ROLLUPS_TABLE, ROLLUPS_COLUMNS, &batch->rollups, rebuff);
}

struct receipts {
    const struct parcel *parcels;
    size_t count;
};

static int settle_some(void *argument, struct db *db)
{
    const struct receipts *receipts = argument;
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < receipts->count; i++)
        rc = unsent_settle(db, &receipts->parcels[i]);
    return rc;
}

static int settle(struct courier *courier, const struct rollup_batch *batch)
{
    int rc = 0;
    for (size_t done = 0; rc == 0 && done < batch->count;) {
        size_t most = (size_t)max_i64(editor_rows_max(courier->writer), 1);
        struct receipts receipts = {batch->parcels + done, min_size(batch->count - done, most)};
        rc = writer_call(courier->writer, settle_some, &receipts);
        done += receipts.count;
    }
    return rc;
}

static void move_on(struct courier *courier, const struct rollup_batch *batch)
{
    if (batch->rollups.plain_bytes) {
        fault_clear(FAULT_CLICKHOUSE, "ClickHouse takes rollups again");
        courier->complaint.text[0] = '\0';
    }
    courier->place = batch->full ? batch->end : (struct bookmark){0};
    courier->parcels_max = min_size(courier->parcels_max * 2, BATCH_PARCELS_MAX);
}

static size_t parcels_in(const struct rollup_batch *batch)
{
    return batch->count + (batch->end.next_shape != 0);
}

/* Once the parcel at fault is alone, the rest goes on without it. It stays in the backlog, since
 * the fault may be the table's. */
static void isolate(struct courier *courier, const struct rollup_batch *batch,
                    const struct rebuff *rebuff)
{
    if (parcels_in(batch) > 1)
        return;

    int64_t cell_id = batch->count ? batch->parcels[0].cell_id : batch->end.begun.cell_id;
    if (courier->refused.count >= REMEMBERED_MAX)
        idmap_clear(&courier->refused);
    (void)idmap_put(&courier->refused, (uint64_t)cell_id, 1);
    courier->place = (struct bookmark){.after_cell_id = cell_id};

    bool known = fault_get(FAULT_CLICKHOUSE_REFUSED, NULL);
    fault_raise(FAULT_CLICKHOUSE_REFUSED,
                "ClickHouse refuses some rollups: %s. They stay in the backlog, and are tried "
                "again after a reload",
                rebuff->why.text);
    if (!known && rebuff->words.text[0])
        log_line(LOG_LEVEL_WARNING, "ClickHouse says: %s", rebuff->words.text);
}

/* The server may come back without what it had, or be another behind the same name. */
static void complain(struct courier *courier, const struct rebuff *rebuff)
{
    idmap_free(&courier->named);
    fault_restate(FAULT_CLICKHOUSE, "cannot send to ClickHouse at %s: %s; rollups wait",
                  courier->target->url, rebuff->why.text);
    if (rebuff->words.text[0] && strcmp(courier->complaint.text, rebuff->why.text) != 0)
        log_line(LOG_LEVEL_WARNING, "ClickHouse says: %s", rebuff->words.text);
    courier->complaint = rebuff->why;
}

bool courier_deliver(struct courier *courier)
{
    struct rollup_batch batch = {0};
    struct rebuff rebuff = {0};
    struct batch_order order = {
        .db = courier->db,
        .node = courier->node,
        .from = courier->place,
        .parcels_max = courier->parcels_max,
        .named = &courier->named,
        .refused = &courier->refused,
        .interrupted = courier->interrupted,
    };

    age_names(courier);
    int rc = batch_gather(&batch, &order);
    if (rc < 0)
        error_format(&rebuff.why, "the backlog cannot be read: %s", strerror(-rc));
    else
        rc = send_batch(courier, &batch, &rebuff);
    if (rc == 0 && (rc = settle(courier, &batch)) < 0)
        error_format(&rebuff.why, "what it took cannot be noted: %s", strerror(-rc));

    /* Its size may be what a proxy, the timeout or the server's memory would not take. This also
     * makes each try at a dead server cheap, whatever the backlog. */
    if (rc < 0)
        courier->parcels_max = max_size(parcels_in(&batch) / 2, 1);

    if (rc == 0)
        move_on(courier, &batch);
    else if (rc == -EBADMSG)
        isolate(courier, &batch, &rebuff);
    else if (rc != -EINTR)
        complain(courier, &rebuff);

    bool more = rc == -EBADMSG || (rc == 0 && batch.full);
    batch_free(&batch);
    return more;
}
