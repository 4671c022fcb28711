/* The last launches of a track, read forwards, and the holes among them. */
#ifndef DAEMON_STORE_STRETCH_H
#define DAEMON_STORE_STRETCH_H

#include "daemon/store/entries.h"
#include "daemon/store/selection.h"

/* Moves the start of the window up so that about `launches` are left in it, and none that has been
 * shed. Sets `shed` if that is what stopped it. */
int stretch_find(struct reader *reader, const struct track *track, int64_t launches,
                 struct window *window, bool *shed);

/* Is given consecutive launches by rising start. `whole` is false if some before or among them were
 * damaged or have just been shed. */
typedef int stretch_fn(void *context, const struct entries *slice, bool whole);

/* Stops after about `launches`, for a track that has grown since. */
int stretch_read(struct reader *reader, const struct track *track, struct window window,
                 int64_t launches, stretch_fn *each, void *context);

/* Times in which a process may have launched more than is stored. A zeroed one is empty. */
struct blanks {
    struct window *items; /* by rising start; freed with free() */
    size_t count;
    size_t capacity;
    size_t passed;
};

int blanks_load(struct db *db, const struct process *process, struct window window,
                struct blanks *out);

/* Whether one lies in that time, with both ends. `from_ns` must not fall from call to call. */
bool blanks_touch(struct blanks *blanks, int64_t from_ns, int64_t to_ns);

#endif
