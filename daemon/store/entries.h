/* Launches in memory, and the one order in which the store keeps and returns them. */
#ifndef DAEMON_STORE_ENTRIES_H
#define DAEMON_STORE_ENTRIES_H

#include <string.h>

#include "base/arith.h"
#include "proto/record.h"

struct entry {
    struct launch launch; /* with the store's shape id */
    int64_t track_id;
};

/* A zeroed one is empty. */
struct entries {
    struct entry *items;
    size_t count;
    size_t capacity;
};

void entries_free(struct entries *entries);

/* Makes room for `extra` more. Returns 0 or -ENOMEM. */
int entries_reserve(struct entries *entries, size_t extra);

/* By start. Only entries that are alike in everything are equal, so the order is the same however
 * the launches were cut into chunks. */
static inline int entry_compare(const struct entry *a, const struct entry *b)
{
    if (a->launch.start_ns != b->launch.start_ns)
        return COMPARE(a->launch.start_ns, b->launch.start_ns);
    if (a->track_id != b->track_id)
        return COMPARE(a->track_id, b->track_id);
    if (a->launch.correlation_id != b->launch.correlation_id)
        return COMPARE(a->launch.correlation_id, b->launch.correlation_id);
    return memcmp(&a->launch, &b->launch, sizeof(a->launch));
}

/* Takes linear time on what is in order but for the seams, as launches nearly always are.
 * `scratch` is working room. Returns 0 or -ENOMEM. */
int entries_sort(struct entries *entries, struct entries *scratch);

#endif
