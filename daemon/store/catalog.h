/* Kernels and shapes by id, read from the database when first asked for. */
#ifndef DAEMON_STORE_CATALOG_H
#define DAEMON_STORE_CATALOG_H

#include "base/idmap.h"
#include "daemon/store/db.h"
#include "daemon/store/entity.h"

/* A zeroed one is empty. */
struct catalog {
    struct idmap kernels;
    struct idmap shapes;
    size_t bytes;
    const char *wanted; /* a part of the names that catalog_wants(); NULL for all. Borrowed */
};

/* Frees every shape and kernel that it gave out. The catalog stays usable. */
void catalog_clear(struct catalog *catalog);

/* The shape and its kernel last until the next call: a full catalog starts afresh. */
int catalog_shape(struct catalog *catalog, struct db *db, uint32_t id,
                  const struct kernel_shape **out);

/* For a shape that came from a catalog. */
bool catalog_wants(const struct kernel_shape *shape);

#endif
