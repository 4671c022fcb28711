/* What a kernel's name says of it, worked out once for each kernel of an answer. */
#ifndef DAEMON_QUERY_ROLES_H
#define DAEMON_QUERY_ROLES_H

#include "base/dict.h"
#include "daemon/store/entity.h"
#include "gpu/collective.h"

struct role {
    uint64_t name_hash; /* of the raw name: unlike an id, the same on every daemon */
    enum collective_kind kind;
    bool selected; /* by `wanted` */
};

struct roles {
    struct dict by_kernel;
    const char *wanted; /* a part of a name, or NULL for all. Borrowed */
};

#define ROLES_WANTING(text) ((struct roles){DICT_OF(struct role), (text)})

void roles_free(struct roles *roles);

/* About how much memory it holds. */
size_t roles_bytes(const struct roles *roles);

/* Returns 0 or -ENOMEM. */
int roles_find(struct roles *roles, const struct kernel *kernel, struct role *out);

#endif
