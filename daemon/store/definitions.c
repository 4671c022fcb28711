#include "daemon/store/definitions.h"

#include "base/hash.h"
#include "base/text.h"

int spell_texts(const struct wire_text *texts, size_t count, struct buf *scratch,
                struct db_value *values)
{
    buf_clear(scratch);
    for (size_t i = 0; i < count; i++) {
        size_t before = scratch->len;
        text_put_repaired(scratch, texts[i].data, texts[i].len);
        values[i].len = scratch->len - before;
    }
    const char *at = buf_text(scratch);
    for (size_t i = 0; i < count && !scratch->failed; at += values[i++].len)
        values[i] = db_optional_text(at, values[i].len);
    return buf_status(scratch);
}

/* -1 if the handle is not defined. */
static int look_up(struct handles *handles, struct db *db, enum wire_type type, uint32_t handle,
                   int64_t *target)
{
    return db_value_of(
        db, "SELECT target FROM handles WHERE process_id = ? AND type = ? AND handle = ?",
        DB_ARGS(db_integer(handles->process_id), db_integer(type), db_integer(handle)), target);
}

static int bind_handle(struct handles *handles, struct db *db, enum wire_type type, uint32_t handle,
                       int64_t target)
{
    int64_t bound;
    int rc = look_up(handles, db, type, handle, &bound);
    if (rc == 0 && bound > 0 && bound != target)
        rc = -EBADMSG;
    if (rc == 0 && bound < 0)
        rc =
            db_run(db, "INSERT INTO handles (process_id, type, handle, target) VALUES (?, ?, ?, ?)",
                   DB_ARGS(db_integer(handles->process_id), db_integer(type), db_integer(handle),
                           db_integer(target)));
    return rc < 0 ? rc : idmap_put(&handles->known, handle_key(type, handle), (uint64_t)target);
}

int handles_load(struct handles *handles, struct db *db, enum wire_type type, uint32_t handle,
                 int64_t *target)
{
    const struct db_value *process = DB_ARGS(db_integer(handles->process_id));
    int rc;
    if (type == WIRE_GPU && handle == 0)
        rc = db_find_or_add(db, "SELECT id FROM tracks WHERE process_id = ? AND gpu_id IS NULL",
                            process, "INSERT INTO tracks (process_id) VALUES (?)", process, target);
    else
        rc = look_up(handles, db, type, handle, target);
    if (rc < 0 || *target <= 0)
        return rc < 0 ? rc : -ESTALE;
    return idmap_put(&handles->known, handle_key(type, handle), (uint64_t)*target);
}

static int find_gpu(struct db *db, const struct wire_gpu *gpu, uint64_t seed, int64_t *gpu_id)
{
    static const uint8_t none[UUID_SIZE];
    struct gpu_id id = gpu->id;
    if (memcmp(id.uuid, none, sizeof(none)) == 0) {
        XXH128_hash_t hash = XXH3_128bits_withSeed(&gpu->handle, sizeof(gpu->handle), seed);
        memcpy(id.uuid, &hash, sizeof(id.uuid));
        id.made_up = true;
    }

    char text[UUID_TEXT_SIZE];
    gpu_id_format(&id, text);
    const struct db_value *uuid = DB_ARGS(db_optional_text(text, strlen(text)));
    return db_find_or_add(db, "SELECT id FROM gpus WHERE uuid = ?", uuid,
                          "INSERT INTO gpus (uuid) VALUES (?)", uuid, gpu_id);
}

int define_gpu(struct handles *handles, struct db *db, const struct wire_gpu *gpu, uint64_t seed,
               struct buf *scratch)
{
    const struct gpu_limits *limits = &gpu->limits;
    struct db_value texts[2];
    int64_t gpu_id;
    int64_t track_id;

    int rc = spell_texts((const struct wire_text[]){gpu->name, gpu->arch}, 2, scratch, texts);
    if (rc == 0)
        rc = find_gpu(db, gpu, seed, &gpu_id);
    if (rc < 0)
        return rc;
    rc = db_find_or_add(
        db, "SELECT id FROM tracks WHERE process_id = ? AND gpu_id = ?",
        DB_ARGS(db_integer(handles->process_id), db_integer(gpu_id)),
        "INSERT INTO tracks (process_id, gpu_id, gpu_index, gpu_name, gpu_arch, sm_count, "
        "warp_size,"
        " threads_per_sm, blocks_per_sm, registers_per_sm, registers_per_block, "
        "shared_bytes_per_sm,"
        " shared_bytes_per_block) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        DB_ARGS(db_integer(handles->process_id), db_integer(gpu_id), db_optional(gpu->index),
                texts[0], texts[1], db_optional(limits->sm_count), db_optional(limits->warp_size),
                db_optional(limits->threads_per_sm), db_optional(limits->blocks_per_sm),
                db_optional(limits->registers_per_sm), db_optional(limits->registers_per_block),
                db_optional(limits->shared_bytes_per_sm),
                db_optional(limits->shared_bytes_per_block)),
        &track_id);
    return rc < 0 ? rc : bind_handle(handles, db, WIRE_GPU, gpu->handle, track_id);
}

int define_name(struct handles *handles, struct db *db, const struct wire_name *name,
                const char *demangled, struct buf *scratch)
{
    const struct wire_text given[] = {name->text, {demangled, demangled ? strlen(demangled) : 0}};
    struct db_value texts[2];
    int64_t id;

    int rc = spell_texts(given, 2, scratch, texts);
    if (rc < 0)
        return rc;
    const struct db_value *row =
        DB_ARGS(db_integer((int64_t)XXH3_64bits(texts[0].data, texts[0].len)), texts[0]);
    rc = db_find_or_add(db, "SELECT id FROM kernels WHERE hash = ? AND raw_name = ?", row,
                        "INSERT INTO kernels (hash, raw_name) VALUES (?, ?)", row, &id);

    /* Also for a known kernel: the demangler may have been out of reach the first time. */
    if (rc == 0 && demangled)
        rc = db_run(db, "UPDATE kernels SET name = ? WHERE id = ? AND name IS NULL",
                    DB_ARGS(texts[1], db_integer(id)));
    return rc < 0 ? rc : bind_handle(handles, db, WIRE_NAME, name->handle, id);
}

static struct db_value dimension(uint32_t size)
{
    return db_optional(size ? (int64_t)size : UNKNOWN);
}

#define SHAPE_COLUMNS                                                                              \
    "(hash, kernel_id, grid_x, grid_y, grid_z, block_x, block_y, block_z, cluster_x, cluster_y,"   \
    " cluster_z, shared_bytes, static_shared_bytes, dynamic_shared_bytes, registers, local_bytes," \
    " flags, occupancy)"
#define SHAPE_VALUES "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"

int define_shape(struct handles *handles, struct db *db, const struct wire_shape *shape)
{
    int64_t kernel_id;
    int64_t id;
    int rc = handles_find(handles, db, WIRE_NAME, shape->name, &kernel_id);
    if (rc < 0)
        return rc;

    struct shape s = shape->shape;
    s.reserved = 0;
    const struct db_value *row = DB_ARGS(
        db_integer((int64_t)XXH3_64bits_withSeed(&s, sizeof(s), (uint64_t)kernel_id)),
        db_integer(kernel_id), dimension(s.grid[0]), dimension(s.grid[1]), dimension(s.grid[2]),
        dimension(s.block[0]), dimension(s.block[1]), dimension(s.block[2]),
        dimension(s.cluster[0]), dimension(s.cluster[1]), dimension(s.cluster[2]),
        db_optional(s.shared_bytes), db_optional(s.static_shared_bytes),
        db_optional(s.dynamic_shared_bytes), db_optional(s.registers), db_optional(s.local_bytes),
        db_integer(s.flags), db_optional_real(s.occupancy));
    rc = db_find_or_add(db, "SELECT id FROM shapes WHERE " SHAPE_COLUMNS " IS " SHAPE_VALUES, row,
                        "INSERT INTO shapes " SHAPE_COLUMNS " VALUES " SHAPE_VALUES, row, &id);

    /* A launch has 32 bits for it. */
    if (rc == 0 && id > UINT32_MAX)
        rc = -EOVERFLOW;
    return rc < 0 ? rc : bind_handle(handles, db, WIRE_SHAPE, shape->handle, id);
}
