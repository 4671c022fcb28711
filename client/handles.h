/* From what a caller describes to a handle, and from the handle's entry to its wire record.
 *
 * Names and shapes are bounded. As the room for shapes runs out, a new one first loses its grid,
 * then all but its name, and then the name too. Its launches and their time are still kept. */
#ifndef CLIENT_HANDLES_H
#define CLIENT_HANDLES_H

#include <kstat/kstat.h>

#include "client/catalog.h"
#include "proto/wire.h"

enum {
    HINT_BITS = 13
};

struct handles {
    struct catalog catalog;
    uint32_t count_max; /* of shapes, and so of names; from 32 to HANDLE_MAX */
    size_t name_bytes_max;

    /* Shapes by their numbers and the address of the caller's name, which is mostly the same each
     * time, and spares hashing the name. Its text is still compared. A hint is never replaced, so
     * threads do not fight over one. */
    _Atomic(const struct catalog_entry *) hints[1 << HINT_BITS];
};

/* These keep errno, and take the lock only for something new. They return 0, -EINVAL or -ENOMEM,
 * and -ENOSPC for one GPU too many. */
int handles_get_shape(struct handles *handles, const struct kstat_launch *launch, uint32_t *handle);
int handles_get_gpu(struct handles *handles, const struct kstat_gpu *gpu, uint32_t *handle);

static inline uint32_t handles_highest(struct handles *handles, enum catalog_kind kind)
{
    return atomic_load_explicit(&handles->catalog.handles[kind], memory_order_acquire);
}

/* The record points into the entry. */
struct wire_record handles_define(const struct catalog_entry *entry);

#endif
