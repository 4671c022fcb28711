/* In debug code a function is compiled once for all its callers, so a variable that several kernels
 * use has one offset in all of them. Such variables come first, in layers: those in one layer have
 * no kernel in common, and overlap. A kernel's other variables follow the last layer that it is in.
 */
#include <errno.h>
#include <stdlib.h>

#include "base/arith.h"
#include "gpu/ptx/shared/layout.h"

enum {
    LAYERS_MAX = 256, /* kernels that need more are not sized */
    WORD_BITS = 64,
    LAYER_WORDS = LAYERS_MAX / WORD_BITS,
};

struct layer_set {
    uint64_t words[LAYER_WORDS];
};

struct layer {
    int64_t bytes;
    int64_t alignment;
    int64_t offset;
};

/* The first key of a slot. */
enum sharing {
    COMMON,
    PRIVATE,
};

static bool is_kernel(const struct ptx_layout *layout, int32_t function)
{
    return layout->module->functions[function].entry;
}

/* A variable that no instruction names takes room only in a kernel that declares it. */
static size_t find_kernels(struct ptx_layout *layout, int32_t variable)
{
    struct ptx_users *users = &layout->users;
    int32_t owner = layout->module->variables[variable].function;
    size_t kernels = 0;
    users->found_count = 0;
    if (users->named[variable] || (owner != PTX_NONE && is_kernel(layout, owner)) ||
        ptx_is_dynamic_shared(&layout->module->variables[variable]))
        ptx_users_find(users, variable);
    for (size_t i = 0; i < users->found_count; i++)
        kernels += is_kernel(layout, users->found[i]);
    return kernels;
}

/* One that several kernels use. So is one that is named, but in no kernel's reach. */
static bool is_common(struct ptx_layout *layout, int32_t variable)
{
    size_t kernels = find_kernels(layout, variable);
    return kernels > 1 || (kernels == 0 && layout->users.named[variable]);
}

/* Common variables by falling size; private ones by falling alignment, then by rising size. ptxas
 * breaks ties by an unstable sort, for which a later function's first is only a likely guess. */
static void order_slots(struct ptx_layout *layout)
{
    for (struct ptx_slot *slot = layout->slots; slot < layout->slots + layout->slot_count; slot++) {
        const struct ptx_variable *variable = &layout->module->variables[slot->variable];
        if (is_common(layout, slot->variable))
            *slot = (struct ptx_slot){
                slot->variable, NULL, {COMMON, -variable->bytes, -variable->function}};
        else
            *slot = (struct ptx_slot){
                slot->variable, NULL, {PRIVATE, -variable->alignment, variable->bytes}};
    }
    ptx_layout_sort(layout);
}

/* Takes the first layer that none of the kernels just found is in. LAYERS_MAX if there is none. */
static size_t take_layer(struct ptx_layout *layout, struct layer_set *taken)
{
    const struct ptx_users *users = &layout->users;
    for (size_t word = 0; word < LAYER_WORDS; word++) {
        uint64_t vacant = UINT64_MAX;
        for (size_t i = 0; i < users->found_count; i++)
            if (is_kernel(layout, users->found[i]))
                vacant &= ~taken[users->found[i]].words[word];
        for (size_t i = 0; i < users->found_count; i++)
            taken[users->found[i]].words[word] |= vacant & -vacant;
        if (vacant)
            return word * WORD_BITS + (size_t)__builtin_ctzll(vacant);
    }
    return LAYERS_MAX;
}

/* Puts the common variables into layers, and orders their slots by layer, which is the second key.
 */
static void fill_layers(struct ptx_layout *layout, struct layer *layers, struct layer_set *taken)
{
    for (size_t i = 0; i < layout->slot_count && layout->slots[i].keys[0] == COMMON; i++) {
        struct ptx_slot *slot = &layout->slots[i];
        const struct ptx_variable *variable = &layout->module->variables[slot->variable];
        find_kernels(layout, slot->variable);
        slot->keys[1] = (int64_t)take_layer(layout, taken);
        struct layer *layer = &layers[slot->keys[1]];
        layer->bytes = max_i64(layer->bytes, variable->bytes);
        layer->alignment = max_i64(layer->alignment, variable->alignment);
    }
    for (size_t i = 1; i <= LAYERS_MAX && layers[i].bytes; i++)
        layers[i].offset = ptx_align(add_saturated(layers[i - 1].offset, layers[i - 1].bytes),
                                     layers[i].alignment);
    ptx_layout_sort(layout);
}

static void place_variables(struct ptx_layout *layout, const struct layer *layers)
{
    struct ptx_users *users = &layout->users;
    for (struct ptx_slot *slot = layout->slots; slot < layout->slots + layout->slot_count; slot++) {
        find_kernels(layout, slot->variable);
        for (size_t i = 0; i < users->found_count; i++) {
            int32_t function = users->found[i];
            bool layered = slot->keys[0] == COMMON && is_kernel(layout, function);
            ptx_layout_place(layout, function, slot->variable,
                             layered ? layers[slot->keys[1]].offset : 0);
            users->incomplete[function] |= layered && slot->keys[1] == LAYERS_MAX;
        }
    }
}

static int32_t leader_of(int32_t *leaders, int32_t kernel)
{
    for (; leaders[kernel] != kernel; kernel = leaders[kernel])
        leaders[kernel] = leaders[leaders[kernel]];
    return kernel;
}

/* Joins the kernels that use it in one group, whose leader has the most static memory. */
static void join_kernels(struct ptx_layout *layout, int32_t *leaders, int32_t variable)
{
    int32_t leader = PTX_NONE;
    find_kernels(layout, variable);
    for (size_t i = 0; i < layout->users.found_count; i++) {
        if (!is_kernel(layout, layout->users.found[i]))
            continue;
        int32_t other = leader_of(leaders, layout->users.found[i]);
        int32_t former = leader == PTX_NONE ? other : leader;
        leader = layout->shared[other].bytes > layout->shared[former].bytes ? other : former;
        leaders[former] = leaders[other] = leader;
    }
}

/* A dynamic array has one offset too, and so have all those of one kernel. */
static int pad_for_dynamic(struct ptx_layout *layout)
{
    const struct ptx_module *module = layout->module;
    int32_t *leaders = calloc(module->function_count + 1, sizeof(*leaders));
    if (!leaders)
        return -ENOMEM;
    for (int32_t i = 0; i < (int32_t)module->function_count; i++)
        leaders[i] = i;
    for (int32_t i = 0; i < (int32_t)module->variable_count; i++)
        if (ptx_is_dynamic_shared(&module->variables[i]))
            join_kernels(layout, leaders, i);
    for (int32_t i = 0; i < (int32_t)module->function_count; i++)
        if (is_kernel(layout, i) && layout->shared[i].dynamic)
            layout->shared[i].bytes =
                ptx_align(layout->shared[leader_of(leaders, i)].bytes, PTX_DYNAMIC_ALIGNMENT_MIN);
    free(leaders);
    return 0;
}

int ptx_layout_debug(struct ptx_layout *layout)
{
    const struct ptx_module *module = layout->module;
    struct layer layers[LAYERS_MAX + 1] = {0};
    struct layer_set *taken = calloc(module->function_count + 1, sizeof(*taken));
    if (!taken)
        return -ENOMEM;
    order_slots(layout);
    fill_layers(layout, layers, taken);
    free(taken);

    place_variables(layout, layers);
    if (pad_for_dynamic(layout) < 0)
        return -ENOMEM;

    /* A kernel that was missed could have moved the variables of any other. */
    for (size_t i = 0; layout->users.steps_left < 0 && i < module->function_count; i++)
        layout->users.incomplete[i] |= layout->shared[i].bytes > 0 || layout->shared[i].dynamic;
    return 0;
}
