#include "daemon/store/handles.h"

#include <stdlib.h>

enum {
    BLOCK_ROW_BYTES = 16, /* about what a row takes beside its targets */
};

void handles_free(struct handles *handles)
{
    idmap_free_with_values(&handles->known);
}

/* Each target is a varint of its difference from the one before, up to the last that is defined. */
static size_t encode(const int64_t targets[BLOCK_HANDLES], uint8_t *out)
{
    uint8_t *at = out;
    size_t len = 0;
    for (size_t i = 0; i < BLOCK_HANDLES; i++) {
        at = varint_write(at, zigzag_encode((uint64_t)(targets[i] - (i ? targets[i - 1] : 0))));
        if (targets[i])
            len = (size_t)(at - out);
    }
    return len;
}

/* Returns the length of the column, or -EUCLEAN. */
static int64_t decode(struct db_rows *rows, int column, int64_t targets[BLOCK_HANDLES])
{
    size_t len;
    const void *data = db_blob_at(rows, column, &len);
    struct bytes in = bytes_over(data, len);
    uint64_t target = 0;

    memset(targets, 0, BLOCK_HANDLES * sizeof(*targets));
    for (size_t i = 0; i < BLOCK_HANDLES && in.left; i++) {
        target += zigzag_decode(bytes_varint(&in));
        in.failed |= target > INT64_MAX;
        targets[i] = (int64_t)target;
    }
    return in.failed || in.left ? -EUCLEAN : (int64_t)len;
}

static int load_block(struct handles *handles, struct db *db, uint64_t key)
{
    struct handle_block *block = calloc(1, sizeof(*block));
    if (!block)
        return -ENOMEM;
    block->key = key;

    struct db_rows rows =
        db_query(db, "SELECT targets FROM handles WHERE process_id = ? AND block = ?",
                 DB_ARGS(db_integer(handles->process_id), db_integer((int64_t)key)));
    int64_t len = db_next(&rows) ? decode(&rows, 0, block->targets) : 0;
    block->stored_bytes = len > 0 ? len + BLOCK_ROW_BYTES : 0;
    int rc = db_done(&rows, len < 0 ? (int)len : 0);
    if (rc == 0 && idmap_put_pointer(&handles->known, key, block) == 0)
        return 0;
    free(block);
    return rc < 0 ? rc : -ENOMEM;
}

int handles_look_up(struct handles *handles, struct db *db, enum wire_type type, uint32_t handle,
                    int64_t *target)
{
    uint64_t key = handle_block_key(type, handle);
    int rc = idmap_get(&handles->known, key) ? 0 : load_block(handles, db, key);
    const struct handle_block *block = idmap_get_pointer(&handles->known, key);
    *target = block ? block->targets[handle % BLOCK_HANDLES] : 0;
    return rc;
}

void handles_bind(struct handles *handles, enum wire_type type, uint32_t handle, int64_t target)
{
    struct handle_block *block = idmap_get_pointer(&handles->known, handle_block_key(type, handle));
    block->targets[handle % BLOCK_HANDLES] = target;
    if (!block->changed) {
        block->changed = true;
        block->next_changed = handles->changed;
        handles->changed = block;
    }
}

int handles_load(struct handles *handles, struct db *db, enum wire_type type, uint32_t handle,
                 int64_t *target)
{
    int rc = handles_look_up(handles, db, type, handle, target);
    if (rc < 0 || *target)
        return rc;
    if (type != WIRE_GPU || handle != 0)
        return -ESTALE;

    rc = db_run(db, "INSERT INTO tracks (process_id) VALUES (?)",
                DB_ARGS(db_integer(handles->process_id)));
    *target = db_inserted_id(db);
    if (rc == 0)
        handles_bind(handles, type, handle, *target);
    return rc;
}

static int save_block(struct handles *handles, struct db *db, struct handle_block *block)
{
    uint8_t targets[BLOCK_HANDLES * VARINT_MAX_SIZE];
    size_t len = encode(block->targets, targets);
    int64_t bytes = (int64_t)len + BLOCK_ROW_BYTES;

    handles->allowance.process.bytes += bytes - block->stored_bytes;
    block->stored_bytes = bytes;
    block->changed = false;
    return db_run(db, "REPLACE INTO handles (process_id, block, targets) VALUES (?, ?, ?)",
                  DB_ARGS(db_integer(handles->process_id), db_integer((int64_t)block->key),
                          db_blob(targets, len)));
}

int handles_save(struct handles *handles, struct db *db)
{
    int rc = handles->changed ? allowance_load(&handles->allowance, db, handles->process_id) : 0;
    for (; rc == 0 && handles->changed; handles->changed = handles->changed->next_changed)
        rc = save_block(handles, db, handles->changed);
    return rc < 0 ? rc : allowance_save(&handles->allowance, db, handles->process_id);
}

int handles_take_block(struct db *db, int64_t process_id, enum wire_type *type,
                       int64_t targets[BLOCK_HANDLES])
{
    struct db_rows rows = db_query(db,
                                   "DELETE FROM handles WHERE process_id = ?1 AND block ="
                                   " (SELECT max(block) FROM handles WHERE process_id = ?1)"
                                   " RETURNING block & 7, targets",
                                   DB_ARGS(db_integer(process_id)));
    bool found = db_next(&rows);
    int64_t len = found ? decode(&rows, 1, targets) : 0;
    if (found)
        *type = (enum wire_type)db_integer_at(&rows, 0);
    int rc = db_done(&rows, len < 0 ? (int)len : 0);
    return rc < 0 ? rc : found;
}
