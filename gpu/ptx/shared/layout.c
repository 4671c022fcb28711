#include "gpu/ptx/shared/layout.h"

#include <stdlib.h>
#include <string.h>

#include "base/arith.h"

int64_t ptx_align(int64_t offset, int64_t alignment)
{
    return add_saturated(offset, -offset & (alignment - 1));
}

static int compare_slots(const void *left, const void *right)
{
    const struct ptx_slot *a = left;
    const struct ptx_slot *b = right;
    if (a->name != b->name)
        return a->name && b->name ? strcmp(a->name, b->name) : COMPARE(!b->name, !a->name);
    for (size_t i = 0; i < PTX_LAYOUT_KEYS; i++)
        if (a->keys[i] != b->keys[i])
            return COMPARE(a->keys[i], b->keys[i]);
    return COMPARE(a->variable, b->variable);
}

void ptx_layout_sort(struct ptx_layout *layout)
{
    qsort(layout->slots, layout->slot_count, sizeof(*layout->slots), compare_slots);
}

void ptx_layout_place(struct ptx_layout *layout, int32_t function, int32_t variable, int64_t offset)
{
    const struct ptx_variable *variables = layout->module->variables;
    struct ptx_shared *shared = &layout->shared[function];
    int64_t start = ptx_align(max_i64(offset, shared->bytes), variables[variable].alignment);
    shared->bytes = add_saturated(start, variables[variable].bytes);
    if (shared->largest == PTX_NONE || variables[variable].bytes > variables[shared->largest].bytes)
        shared->largest = variable;
}
