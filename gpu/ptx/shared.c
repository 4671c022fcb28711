#include "gpu/ptx/shared.h"

#include <errno.h>
#include <stdlib.h>

#include "base/arith.h"
#include "gpu/ptx/shared/layout.h"

/* Of the variables that are named, those that other modules can link to come first, and then the
 * module's own before those of its functions. The others go by their function's name. */
static void order_slots(struct ptx_layout *layout)
{
    const struct ptx_module *module = layout->module;
    for (struct ptx_slot *slot = layout->slots; slot < layout->slots + layout->slot_count; slot++) {
        const struct ptx_variable *variable = &module->variables[slot->variable];
        bool linked = variable->function == PTX_NONE ? variable->linked
                                                     : module->functions[variable->function].linked;
        *slot = (struct ptx_slot){slot->variable, NULL, {!linked, variable->function}};
        if (!layout->users.named[slot->variable] && variable->function != PTX_NONE)
            slot->name = module->functions[variable->function].name;
    }
    ptx_layout_sort(layout);
}

enum pass {
    NAMED,
    OWN_UNNAMED, /* a function's variables take room even if no instruction names them */
    CALLEES_UNNAMED,
    PASSES,
};

static void place_variable(struct ptx_layout *layout, int32_t variable, enum pass pass)
{
    struct ptx_users *users = &layout->users;
    int32_t owner = layout->module->variables[variable].function;
    if (users->named[variable] != (pass == NAMED))
        return;
    if (pass == OWN_UNNAMED) {
        if (owner != PTX_NONE)
            ptx_layout_place(layout, owner, variable, 0);
        return;
    }
    ptx_users_find(users, variable);
    for (size_t i = 0; i < users->found_count; i++)
        if (pass == NAMED || users->found[i] != owner)
            ptx_layout_place(layout, users->found[i], variable, 0);
}

/* Any dynamic array in the module pads every kernel, also one that does not use it. */
static void pad_for_dynamic(struct ptx_layout *layout)
{
    const struct ptx_module *module = layout->module;
    int64_t alignment = 1;
    for (size_t i = 0; i < module->variable_count; i++)
        if (ptx_is_dynamic_shared(&module->variables[i]))
            alignment = max_i64(max_i64(alignment, PTX_DYNAMIC_ALIGNMENT_MIN),
                                module->variables[i].alignment);
    for (size_t i = 0; i < module->function_count; i++)
        if (module->functions[i].entry)
            layout->shared[i].bytes = ptx_align(layout->shared[i].bytes, alignment);
}

static void lay_out_optimised(struct ptx_layout *layout)
{
    order_slots(layout);
    for (enum pass pass = NAMED; pass < PASSES; pass++)
        for (size_t i = 0; i < layout->slot_count; i++)
            place_variable(layout, layout->slots[i].variable, pass);
    pad_for_dynamic(layout);
}

static void sort_out_variables(struct ptx_layout *layout)
{
    for (int32_t i = 0; i < (int32_t)layout->module->variable_count; i++) {
        const struct ptx_variable *variable = &layout->module->variables[i];
        if (ptx_is_dynamic_shared(variable)) {
            ptx_users_find(&layout->users, i);
            for (size_t j = 0; j < layout->users.found_count; j++)
                layout->shared[layout->users.found[j]].dynamic = true;
        } else if (variable->space == PTX_SPACE_SHARED) {
            layout->slots[layout->slot_count++].variable = i;
        }
    }
}

static int lay_out(struct ptx_layout *layout)
{
    const struct ptx_module *module = layout->module;
    for (size_t i = 0; i < module->function_count; i++)
        layout->shared[i] = (struct ptx_shared){.largest = PTX_NONE};
    sort_out_variables(layout);
    if (!module->debug)
        lay_out_optimised(layout);
    else if (ptx_layout_debug(layout) < 0)
        return -ENOMEM;
    for (size_t i = 0; i < module->function_count; i++)
        if (layout->users.incomplete[i])
            layout->shared[i].bytes = PTX_NONE;
    return 0;
}

int ptx_shared_find(const struct ptx_module *module, struct ptx_shared *shared)
{
    struct ptx_layout layout = {
        .module = module,
        .shared = shared,
        .slots = calloc(module->variable_count + 1, sizeof(*layout.slots)),
    };
    int rc = layout.slots ? ptx_users_build(&layout.users, module) : -ENOMEM;
    if (rc == 0)
        rc = lay_out(&layout);
    ptx_users_free(&layout.users);
    free(layout.slots);
    return rc;
}
