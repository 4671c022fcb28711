/* What the two ways of laying out shared memory have in common. */
#ifndef GPU_PTX_SHARED_LAYOUT_H
#define GPU_PTX_SHARED_LAYOUT_H

#include "gpu/ptx/shared.h"
#include "gpu/ptx/shared/users.h"

enum {
    PTX_DYNAMIC_ALIGNMENT_MIN = 16,
    PTX_LAYOUT_KEYS = 3,
};

/* A shared variable with a size. They are laid out in the order of their keys. */
struct ptx_slot {
    int32_t variable;
    const char *name; /* the first key, or NULL */
    int64_t keys[PTX_LAYOUT_KEYS];
};

struct ptx_layout {
    const struct ptx_module *module;
    struct ptx_users users;
    struct ptx_shared *shared; /* by function */
    struct ptx_slot *slots;
    size_t slot_count;
};

/* Saturates. The alignment is a power of two. */
int64_t ptx_align(int64_t offset, int64_t alignment);

/* By their keys, then in the order of the text. */
void ptx_layout_sort(struct ptx_layout *layout);

/* Puts it in a function's memory, at `offset` or the first place after it that is free and
 * aligned. */
void ptx_layout_place(struct ptx_layout *layout, int32_t function, int32_t variable,
                      int64_t offset);

/* layout_debug.c: for a module whose .target says debug. Returns 0 or -ENOMEM. */
int ptx_layout_debug(struct ptx_layout *layout);

#endif
