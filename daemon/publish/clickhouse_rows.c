#include "daemon/publish/clickhouse_rows.h"

#include <inttypes.h>
#include <openssl/sha.h>

#include "base/text.h"
#include "daemon/store/theoretical.h"
#include "gpu/collective.h"

/* Never 0. With a weaker hash, any user could rename a kernel for the whole fleet, or replace the
 * rows of another's import. */
static uint64_t hash_of(const void *data, size_t len)
{
    unsigned char digest[SHA256_DIGEST_LENGTH] = {0};
    uint64_t id = 0;
    SHA256(data, len, digest);
    for (size_t i = 0; i < sizeof(id); i++)
        id |= (uint64_t)digest[i] << (8 * i);
    return id ? id : 1;
}

uint64_t rows_kernel_id(const struct kernel *kernel)
{
    return hash_of(kernel->raw_name, strlen(kernel->raw_name));
}

static void put_key(struct buf *out, const char *key)
{
    buf_puts(out, ",\"");
    buf_puts(out, key);
    buf_puts(out, "\":");
}

static void put_text(struct buf *out, const char *key, const char *text)
{
    put_key(out, key);
    text_put_json(out, text ? text : "", text ? strlen(text) : 0);
}

static void put_number(struct buf *out, const char *key, int64_t value)
{
    put_key(out, key);
    if (value < 0)
        buf_puts(out, "null");
    else
        buf_put_i64(out, value);
}

static void put_id(struct buf *out, const char *key, uint64_t id)
{
    put_key(out, key);
    buf_put_u64(out, id);
}

static void put_dimensions(struct buf *out, const char *key, const uint32_t size[3])
{
    put_key(out, key);
    if (size[0] || size[1] || size[2])
        buf_printf(out, "[%" PRIu32 ",%" PRIu32 ",%" PRIu32 "]", size[0], size[1], size[2]);
    else
        buf_puts(out, "[]");
}

static void put_histogram(struct buf *out, const char *key, const struct histogram *histogram,
                          bool counts)
{
    put_key(out, key);
    buf_putc(out, '[');
    for (size_t i = 0; i < histogram->count; i++) {
        if (i)
            buf_putc(out, ',');
        buf_put_i64(out, counts ? histogram->entries[i].count : histogram->entries[i].bin);
    }
    buf_putc(out, ']');
}

void rows_put_kernel(struct buf *out, const struct kernel *kernel)
{
    buf_printf(out, "{\"kernel\":%" PRIu64, rows_kernel_id(kernel));
    put_text(out, "name", kernel->name);
    put_text(out, "raw_name", kernel->raw_name);
    put_number(out, "collective", collective_kind(kernel->name) != COLLECTIVE_NONE);
    buf_puts(out, "}\n");
}

int rows_find_origin(struct row_origin *origin, struct db *db, const struct parcel *parcel,
                     const char *node)
{
    struct buf *out = &origin->start;
    struct db_rows rows = db_query(
        db,
        "SELECT (SELECT database_id FROM clickhouse), host, uuid, gpu_name, job, rank, uid, pid,"
        " imported, gpu_arch, warp_size, uid || ' ' || hex(producer) || ' ' || ifnull(uuid, '')"
        " FROM tracks JOIN processes ON processes.id = process_id"
        " LEFT JOIN gpus ON gpus.id = gpu_id WHERE tracks.id = ?",
        DB_ARGS(db_integer(parcel->track_id)));
    if (!db_next(&rows))
        return db_done(&rows, rows.status < 0 ? rows.status : -EUCLEAN);

    const char *identity = db_text_at(&rows, 11);
    if (!identity)
        return db_done(&rows, -ENOMEM);
    origin->import = parcel->imported ? hash_of(identity, strlen(identity)) : 0;

    buf_clear(out);
    buf_printf(out, "{\"minute\":%" PRId64, parcel->minute * 60);
    if (!origin->import)
        put_id(out, "segment", parcel->key);
    put_id(out, "revision", parcel_revision(parcel));
    put_number(out, "database_id", origin->import ? 0 : db_integer_at(&rows, 0));
    put_text(out, "node", db_text_at(&rows, 1) ? db_text_at(&rows, 1) : node);
    put_text(out, "gpu_uuid", db_text_at(&rows, 2));
    put_text(out, "gpu_name", db_text_at(&rows, 3));
    put_text(out, "job", db_text_at(&rows, 4));
    put_number(out, "rank", db_integer_at(&rows, 5));
    put_number(out, "uid", db_integer_at(&rows, 6));
    put_number(out, "pid", db_integer_at(&rows, 7));
    put_number(out, "imported", db_integer_at(&rows, 8));
    origin->track = (struct track){
        .arch = gpu_arch_find(db_text_at(&rows, 9)),
        .limits.warp_size = (int32_t)db_integer_at(&rows, 10),
    };
    return db_done(&rows, buf_status(out));
}

static void put_occupancy(struct buf *out, const struct theoretical *theoretical,
                          const struct stats *stats)
{
    put_key(out, "theoretical_occupancy");
    if (theoretical->occupancy < 0)
        buf_puts(out, "null");
    else
        buf_put_double(out, theoretical->occupancy);
    put_text(out, "limiters", theoretical->limiters);
    put_number(out, "achieved_launches", stats->achieved_launches);
    put_number(out, "achieved_sum", stats->achieved_sum);
}

/* A shape has another id in each database, and after each purge. */
static uint64_t imported_segment(uint64_t import, uint64_t kernel_id, const struct shape *shape)
{
    struct {
        uint64_t import;
        uint64_t kernel_id;
        struct shape shape;
    } content = {import, kernel_id, *shape};
    return hash_of(&content, sizeof(content));
}

void rows_put_rollup(struct buf *out, const struct row_origin *origin,
                     const struct kernel_shape *shape, uint64_t kernel_id,
                     const struct stats *stats)
{
    struct theoretical theoretical = theoretical_of(&shape->shape, &origin->track);
    buf_put(out, origin->start.data, origin->start.len);
    if (origin->import)
        put_id(out, "segment", imported_segment(origin->import, kernel_id, &shape->shape));
    put_number(out, "shape", origin->import ? 0 : shape->id);
    put_id(out, "kernel", kernel_id);
    put_dimensions(out, "grid", shape->shape.grid);
    put_dimensions(out, "block", shape->shape.block);
    put_dimensions(out, "cluster", shape->shape.cluster);
    put_number(out, "shared_bytes", shape->shape.shared_bytes);
    put_number(out, "registers", shape->shape.registers);
    put_number(out, "local_bytes", shape->shape.local_bytes);

    put_number(out, "launches", stats->launches);
    put_number(out, "timed", stats->timed);
    put_number(out, "total_ns", stats->total_ns);
    put_number(out, "min_ns", stats_min_ns(stats));
    put_number(out, "max_ns", stats_max_ns(stats));
    put_histogram(out, "bins", &stats->durations, false);
    put_histogram(out, "counts", &stats->durations, true);
    put_occupancy(out, &theoretical, stats);
    buf_puts(out, "}\n");
}
