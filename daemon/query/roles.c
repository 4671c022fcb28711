#include "daemon/query/roles.h"

#include <errno.h>
#include <string.h>

#include "base/hash.h"

enum {
    ROLES_MAX = 64 * 1024,
    ROLE_BYTES = 128, /* about what a dictionary spends on one */
};

void roles_free(struct roles *roles)
{
    dict_free(&roles->by_kernel);
}

size_t roles_bytes(const struct roles *roles)
{
    return roles->by_kernel.count * ROLE_BYTES;
}

int roles_find(struct roles *roles, const struct kernel *kernel, struct role *out)
{
    if (roles->by_kernel.count >= ROLES_MAX)
        dict_free(&roles->by_kernel);

    bool added;
    struct role *role = dict_add(&roles->by_kernel, &kernel->id, sizeof(kernel->id), &added);
    if (!role)
        return -ENOMEM;
    if (added) {
        role->name_hash = XXH3_64bits(kernel->raw_name, strlen(kernel->raw_name));
        role->kind = collective_kind(kernel->name);
        role->selected = !roles->wanted || strstr(kernel->raw_name, roles->wanted) ||
                         strstr(kernel->name, roles->wanted);
    }
    *out = *role;
    return 0;
}
