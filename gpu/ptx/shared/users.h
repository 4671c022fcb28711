/* Which functions use a shared variable, themselves or through the functions that they may call. */
#ifndef GPU_PTX_SHARED_USERS_H
#define GPU_PTX_SHARED_USERS_H

#include "gpu/ptx/module.h"

/* The nodes are the module's functions, its variables, and one for the indirect call. */
struct ptx_users {
    const struct ptx_module *module;
    int32_t *last_use; /* by node; an index in `uses`, counted from 1 */
    struct ptx_use {
        int32_t user;
        int32_t previous;
    } * uses;
    size_t use_count;
    size_t use_capacity;

    bool *named;      /* by variable: an instruction names it */
    bool *incomplete; /* by node: a search may have missed it */
    int32_t *seen;    /* by node: the last search that came here */
    int32_t searches;
    int64_t steps_left;

    int32_t *found; /* functions, from the last search */
    size_t found_count;
};

/* Returns 0 or -ENOMEM. It must be freed also after a failure. */
int ptx_users_build(struct ptx_users *users, const struct ptx_module *module);
void ptx_users_free(struct ptx_users *users);

/* Fills `found`. A function uses the variables that it declares, whether or not it names them.
 *
 * All searches together take time in proportion to the module. When that is spent, they find only
 * the direct users, and their callers become `incomplete`. */
void ptx_users_find(struct ptx_users *users, int32_t variable);

#endif
