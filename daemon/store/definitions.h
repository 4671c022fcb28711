/* Storing what a producer defines, and finding what its handles stand for. Writer thread only.
 *
 * A handle that is not defined gives -ESTALE, and one that changes its meaning -EBADMSG. */
#ifndef DAEMON_STORE_DEFINITIONS_H
#define DAEMON_STORE_DEFINITIONS_H

#include "base/buf.h"
#include "base/idmap.h"
#include "daemon/store/db.h"
#include "proto/wire.h"

/* One producer's handles. `known` only saves asking the database, and may be emptied at any time;
 * it must be when a transaction is undone. */
struct handles {
    int64_t process_id;
    struct idmap known;
};

/* `seed` makes up the id of a GPU that has none. `scratch` is working room. */
int define_gpu(struct handles *handles, struct db *db, const struct wire_gpu *gpu, uint64_t seed,
               struct buf *scratch);

/* `demangled` may be NULL. */
int define_name(struct handles *handles, struct db *db, const struct wire_name *name,
                const char *demangled, struct buf *scratch);

int define_shape(struct handles *handles, struct db *db, const struct wire_shape *shape);

/* The slow half of handles_find(). */
int handles_load(struct handles *handles, struct db *db, enum wire_type type, uint32_t handle,
                 int64_t *target);

static inline uint64_t handle_key(enum wire_type type, uint32_t handle)
{
    return (uint64_t)type << 32 | handle;
}

/* The id of a track, kernel or shape. GPU handle 0 is always there: a track with no GPU. */
static inline int handles_find(struct handles *handles, struct db *db, enum wire_type type,
                               uint32_t handle, int64_t *target)
{
    *target = (int64_t)idmap_get(&handles->known, handle_key(type, handle));
    return *target ? 0 : handles_load(handles, db, type, handle, target);
}

/* Texts as the store spells them, valid UTF-8, in `scratch`. Returns 0 or -ENOMEM. */
int spell_texts(const struct wire_text *texts, size_t count, struct buf *scratch,
                struct db_value *values);

#endif
