/* What one producer's handles stand for. Writer thread only.
 *
 * They are stored and remembered in blocks. A program defines its kernels in much the same order in
 * every run, so that a handle costs a byte or two on disk. */
#ifndef DAEMON_STORE_HANDLES_H
#define DAEMON_STORE_HANDLES_H

#include <errno.h>

#include "base/idmap.h"
#include "daemon/store/allowance.h"
#include "proto/wire.h"

enum {
    BLOCK_HANDLES = 64,
};

struct handle_block {
    int64_t targets[BLOCK_HANDLES]; /* 0: not defined */
    uint64_t key;
    int64_t stored_bytes;
    bool changed;
    struct handle_block *next_changed;
};

/* Between batches this only saves asking the database, and may be freed at any time. It must be
 * when a transaction is undone, and when the process is deleted. */
struct handles {
    int64_t process_id;
    struct idmap known;                                    /* blocks */
    const struct handle_block *last_found[WIRE_SHAPE + 1]; /* by type; or NULL */
    struct handle_block *changed;
    struct allowance allowance;
};

void handles_free(struct handles *handles);

/* The id of a track, kernel or shape, or 0 if the handle is not defined. */
int handles_look_up(struct handles *handles, struct db *db, enum wire_type type, uint32_t handle,
                    int64_t *target);

/* For a handle that has just been looked up and is not defined. */
void handles_bind(struct handles *handles, enum wire_type type, uint32_t handle, int64_t target);

/* Ends a batch: writes what it has bound, and what that has used of the allowance. */
int handles_save(struct handles *handles, struct db *db);

/* Deletes one stored block of a process and tells what it held. Returns 1, or 0 if none is left. */
int handles_take_block(struct db *db, int64_t process_id, enum wire_type *type,
                       int64_t targets[BLOCK_HANDLES]);

/* The slow half of handles_find(). */
int handles_load(struct handles *handles, struct db *db, enum wire_type type, uint32_t handle,
                 int64_t *target);

static inline uint64_t handle_block_key(enum wire_type type, uint32_t handle)
{
    return (uint64_t)(handle / BLOCK_HANDLES) << 3 | (uint64_t)type;
}

/* Gives -ESTALE for a handle that is not defined. GPU handle 0 is always there: a track with no
 * GPU. */
static inline int handles_find(struct handles *handles, struct db *db, enum wire_type type,
                               uint32_t handle, int64_t *target)
{
    uint64_t key = handle_block_key(type, handle);
    const struct handle_block *block = handles->last_found[type];
    if (!block || block->key != key)
        block = handles->last_found[type] = idmap_get_pointer(&handles->known, key);
    *target = block ? block->targets[handle % BLOCK_HANDLES] : 0;
    return *target ? 0 : handles_load(handles, db, type, handle, target);
}

#endif
