#include "daemon/store/definitions.h"

#include "base/hash.h"
#include "base/text.h"
#include "daemon/store/names.h"

enum {
    TRACK_BYTES = 160, /* about, with its indexes and its GPU */
};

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

static int find_track(struct handles *handles, struct db *db, const struct wire_gpu *gpu,
                      uint64_t seed, struct buf *scratch, int64_t *track_id)
{
    const struct gpu_limits *limits = &gpu->limits;
    struct db_value texts[2];
    int64_t gpu_id;

    int rc = spell_texts((const struct wire_text[]){gpu->name, gpu->arch}, 2, scratch, texts);
    if (rc == 0)
        rc = find_gpu(db, gpu, seed, &gpu_id);
    if (rc < 0)
        return rc;
    return db_find_or_add(
        db, "SELECT id FROM tracks WHERE process_id = ? AND gpu_id = ?",
        DB_ARGS(db_integer(handles->process_id), db_integer(gpu_id)),
        "INSERT INTO tracks (process_id, gpu_id, gpu_index, gpu_name, gpu_arch, sm_count,"
        " warp_size, threads_per_sm, blocks_per_sm, registers_per_sm, registers_per_block,"
        " shared_bytes_per_sm, shared_bytes_per_block)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        DB_ARGS(db_integer(handles->process_id), db_integer(gpu_id), db_optional(gpu->index),
                texts[0], texts[1], db_optional(limits->sm_count), db_optional(limits->warp_size),
                db_optional(limits->threads_per_sm), db_optional(limits->blocks_per_sm),
                db_optional(limits->registers_per_sm), db_optional(limits->registers_per_block),
                db_optional(limits->shared_bytes_per_sm),
                db_optional(limits->shared_bytes_per_block)),
        track_id);
}

int define_gpu(struct handles *handles, struct db *db, const struct wire_gpu *gpu, uint64_t seed,
               struct buf *scratch)
{
    int64_t bound;
    int64_t track_id = 0;
    int rc = handles_look_up(handles, db, WIRE_GPU, gpu->handle, &bound);
    if (rc == 0)
        rc = allowance_load(&handles->allowance, db, handles->process_id);
    if (rc == 0)
        rc = gpu->handle > PROCESS_GPUS_MAX
                 ? handles_find(handles, db, WIRE_GPU, 0, &track_id)
                 : find_track(handles, db, gpu, seed, scratch, &track_id);
    if (rc < 0)
        return rc;
    if (bound)
        return bound == track_id ? 0 : -EBADMSG;
    handles_bind(handles, WIRE_GPU, gpu->handle, track_id);
    handles->allowance.process.bytes += gpu->handle > PROCESS_GPUS_MAX ? 0 : TRACK_BYTES;
    return 0;
}

int define_name(struct handles *handles, struct db *db, const struct wire_name *name,
                const char *demangled, struct buf *scratch)
{
    const struct wire_text given[] = {name->text, {demangled, demangled ? strlen(demangled) : 0}};
    struct holder holder = {db, handles->process_id, &handles->allowance};
    struct db_value texts[2];
    int64_t id = 0;

    int rc = spell_texts(given, 2, scratch, texts);
    if (rc == 0)
        rc = handles_look_up(handles, db, WIRE_NAME, name->handle, &id);
    if (rc == 0)
        rc = allowance_load(holder.allowance, db, holder.process_id);
    if (rc < 0 || id)
        return rc < 0 ? rc : names_check_kernel(&holder, id, texts[0]);
    rc = names_hold_kernel(&holder, texts[0], texts[1], &id);
    if (rc == 0)
        handles_bind(handles, WIRE_NAME, name->handle, id);
    return rc;
}

int define_shape(struct handles *handles, struct db *db, const struct wire_shape *shape)
{
    struct holder holder = {db, handles->process_id, &handles->allowance};
    int64_t kernel_id;
    int64_t id = 0;

    int rc = handles_find(handles, db, WIRE_NAME, shape->name, &kernel_id);
    if (rc == 0)
        rc = handles_look_up(handles, db, WIRE_SHAPE, shape->handle, &id);
    if (rc == 0)
        rc = allowance_load(holder.allowance, db, holder.process_id);
    if (rc < 0 || id)
        return rc < 0 ? rc : names_check_shape(&holder, id, kernel_id, &shape->shape);
    rc = names_hold_shape(&holder, kernel_id, &shape->shape, &id);
    if (rc == 0)
        handles_bind(handles, WIRE_SHAPE, shape->handle, id);
    return rc;
}

/* Returns 1, or 0 if there was no block. */
static int release_block(const struct holder *holder, int64_t *rows_left)
{
    enum wire_type type = WIRE_GPU;
    int64_t targets[BLOCK_HANDLES];
    int found = handles_take_block(holder->db, holder->process_id, &type, targets);
    int rc = found < 0 ? found : 0;

    --*rows_left;
    for (size_t i = 0; found > 0 && rc == 0 && type != WIRE_GPU && i < BLOCK_HANDLES; i++) {
        if (!targets[i])
            continue;
        rc = (type == WIRE_NAME ? names_release_kernel : names_release_shape)(holder, targets[i]);
        --*rows_left;
    }
    return rc < 0 ? rc : found;
}

int definitions_release(struct db *db, int64_t process_id, int64_t max_rows)
{
    struct allowance allowance = {0};
    struct holder holder = {db, process_id, &allowance};
    int more = allowance_load(&allowance, db, process_id);
    if (more < 0)
        return more == -ESTALE ? 0 : more;

    do {
        more = release_block(&holder, &max_rows);
    } while (more > 0 && max_rows > 0);
    if (more == 0)
        allowance.process = (struct usage){0};
    int rc = more < 0 ? more : allowance_save(&allowance, db, process_id);
    return rc < 0 ? rc : more;
}
