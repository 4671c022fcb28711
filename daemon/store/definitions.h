/* Storing what a producer defines. Writer thread only; handles_save() follows a batch's calls.
 *
 * A handle that is not defined gives -ESTALE, and one that changes its meaning -EBADMSG. */
#ifndef DAEMON_STORE_DEFINITIONS_H
#define DAEMON_STORE_DEFINITIONS_H

#include "base/buf.h"
#include "daemon/store/handles.h"

enum {
    PROCESS_GPUS_MAX = 128, /* the launches of a higher handle are kept as naming no GPU */
};

/* `seed` makes up the id of a GPU that has none. `scratch` is working room. */
int define_gpu(struct handles *handles, struct db *db, const struct wire_gpu *gpu, uint64_t seed,
               struct buf *scratch);

/* `demangled` may be NULL. */
int define_name(struct handles *handles, struct db *db, const struct wire_name *name,
                const char *demangled, struct buf *scratch);

int define_shape(struct handles *handles, struct db *db, const struct wire_shape *shape);

/* Deletes about `max_rows` of a process's handles, up to a block more, and the shapes and kernels
 * that nobody else holds. Returns 1 if more remain, and 0 when done. The process's launches must be
 * gone and its row still there, and its `struct handles` must not be used again. */
int definitions_release(struct db *db, int64_t process_id, int64_t max_rows);

/* Texts as the store spells them, valid UTF-8, in `scratch`. Returns 0 or -ENOMEM. */
int spell_texts(const struct wire_text *texts, size_t count, struct buf *scratch,
                struct db_value *values);

#endif
