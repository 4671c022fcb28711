/* Deleting what a user asks to have deleted: whole processes, or their launches in a window.
 *
 * Nothing outside the window is ever deleted. So where an edge cuts through a rollup whose chunks
 * are gone, that minute or hour stays. */
#ifndef DAEMON_STORE_PURGE_H
#define DAEMON_STORE_PURGE_H

#include "daemon/store/selection.h"
#include "daemon/store/writer.h"

struct purge_count {
    int64_t launches; /* deleted, or to be deleted */
    int64_t staying;  /* in the minutes that cannot be cut */
};

/* Both add to `count`. With WINDOW_ALL, the process itself goes. */

/* Changes nothing. */
int purge_preview(struct reader *reader, const struct selection *selection,
                  const struct selected_process *owner, struct purge_count *count);

/* In many transactions, so not inside a read transaction. */
int purge_process(struct writer *writer, const struct selection *selection,
                  const struct selected_process *owner, struct purge_count *count);

#endif
