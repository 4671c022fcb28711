#include "gpu/ptx/ssa.h"

#include <errno.h>
#include <stdlib.h>

#include "gpu/ptx/phis.h"

/* A value that was current until one in `block` replaced it. */
struct hidden {
    int32_t value;
    int32_t block;
};

struct naming {
    struct ptx_ssa *ssa;
    const struct ptx_function *function;
    const struct ptx_flow *flow;
    int32_t *current; /* by register */
    struct hidden *hidden;
    size_t hidden_count;
    int32_t *slot; /* by outgoing edge: its place among the `previous` of its target */
};

void ptx_ssa_free(struct ptx_ssa *ssa)
{
    free(ssa->values);
    free(ssa->of_term);
    free(ssa->of_guard);
    free(ssa->first_phi);
    free(ssa->tree_order);
    free(ssa->tree_first);
    free(ssa->tree_end);
    free(ssa->inputs);
    *ssa = (struct ptx_ssa){0};
}

static int32_t *array_of_none(size_t count)
{
    int32_t *array = calloc(count + 1, sizeof(*array));
    for (size_t i = 0; array && i < count; i++)
        array[i] = PTX_NONE;
    return array;
}

/* In reverse postorder a block comes after its dominator. `tree_end` first holds the size of each
 * subtree, and then grows from its start as the children take their places. */
static void number_tree(struct ptx_ssa *ssa, const struct ptx_flow *flow)
{
    for (int32_t i = flow->reached - 1; i > 0; i--) {
        int32_t block = flow->order[i];
        ssa->tree_end[flow->blocks[block].dominator] += ++ssa->tree_end[block];
    }
    ssa->tree_first[0] = ssa->tree_order[0] = 0;
    ssa->tree_end[0] = 1;
    for (int32_t i = 1; i < flow->reached; i++) {
        int32_t block = flow->order[i];
        int32_t *next_free = &ssa->tree_end[flow->blocks[block].dominator];
        ssa->tree_first[block] = *next_free;
        ssa->tree_order[*next_free] = block;
        *next_free += ssa->tree_end[block];
        ssa->tree_end[block] = ssa->tree_first[block] + 1;
    }
}

static struct ptx_value value_of(enum ptx_value_kind kind, int32_t reg, int32_t block)
{
    return (struct ptx_value){kind, reg, block, .instruction = PTX_NONE, .kept = PTX_NONE};
}

static void lay_out_phis(struct ptx_ssa *ssa, const struct ptx_flow *flow,
                         const struct ptx_phis *phis)
{
    for (size_t i = 0; i < phis->count; i++)
        ssa->first_phi[phis->sites[i].block]++;
    for (int32_t block = 0; block <= flow->count; block++)
        ssa->first_phi[block] = ssa->count += ssa->first_phi[block];

    int32_t *inputs = ssa->inputs;
    for (const struct ptx_phi_site *site = phis->sites; inputs < ssa->inputs + phis->input_count;
         site++) {
        struct ptx_value *phi = &ssa->values[--ssa->first_phi[site->block]];
        *phi = value_of(PTX_VALUE_PHI, site->reg, site->block);
        phi->inputs = inputs;
        phi->input_count = flow->blocks[site->block].previous.count;
        if (site->block == 0)
            phi->inputs[phi->input_count++] = site->reg;
        inputs += phi->input_count;
    }
}

static void make_current(struct naming *naming, int32_t index)
{
    const struct ptx_value *value = &naming->ssa->values[index];
    naming->hidden[naming->hidden_count++] =
        (struct hidden){naming->current[value->reg], value->block};
    naming->current[value->reg] = index;
}

static void name_instruction(struct naming *naming, int32_t index)
{
    struct ptx_ssa *ssa = naming->ssa;
    const struct ptx_instruction *instruction = &naming->function->instructions[index];
    const struct ptx_term *terms = naming->function->terms;
    uint32_t end = instruction->first_term + instruction->term_count;
    if (instruction->guard != PTX_NONE)
        ssa->of_guard[index] = naming->current[instruction->guard];
    for (uint32_t i = instruction->first_term; i < end; i++)
        if (terms[i].kind == PTX_TERM_REGISTER)
            ssa->of_term[i] = naming->current[terms[i].index];

    for (uint32_t i = instruction->first_term; i < end; i++) {
        if (!terms[i].written)
            continue;
        struct ptx_value *value = &ssa->values[ssa->count];
        *value = value_of(PTX_VALUE_WRITTEN, terms[i].index, naming->flow->block_of[index]);
        value->instruction = index;
        if (ptx_write_keeps(instruction, &terms[i]))
            value->kept = ssa->of_term[i];
        ssa->of_term[i] = ssa->count;
        make_current(naming, ssa->count++);
    }
}

static void name_block(struct naming *naming, int32_t index)
{
    struct ptx_ssa *ssa = naming->ssa;
    const struct ptx_block *block = &naming->flow->blocks[index];
    while (naming->hidden_count > 0 &&
           !ptx_dominates(ssa, naming->hidden[naming->hidden_count - 1].block, index)) {
        int32_t value = naming->hidden[--naming->hidden_count].value;
        naming->current[ssa->values[value].reg] = value;
    }
    for (int32_t phi = ssa->first_phi[index]; phi < ssa->first_phi[index + 1]; phi++)
        make_current(naming, phi);
    for (int32_t i = block->first; i < block->end; i++)
        name_instruction(naming, i);

    for (int32_t i = 0; i < block->next.count; i++) {
        const int32_t *next = &block->next.blocks[i];
        int32_t slot = naming->slot[next - naming->flow->edges];
        for (int32_t phi = ssa->first_phi[*next]; phi < ssa->first_phi[*next + 1]; phi++)
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every phi has inputs. */
            ssa->values[phi].inputs[slot] = naming->current[ssa->values[phi].reg];
    }
}

/* The flow lists outgoing edges first, and a block's `previous` in the order of those. */
static int32_t *find_slots(const struct ptx_flow *flow)
{
    size_t edges = 0;
    for (int32_t i = 0; i < flow->count; i++)
        edges += (size_t)flow->blocks[i].next.count;
    int32_t *slots = calloc(edges + (uint32_t)flow->count, sizeof(*slots));
    for (size_t i = 0; slots && i < edges; i++)
        slots[i] = slots[edges + (size_t)flow->edges[i]]++;
    return slots;
}

static int name_values(struct ptx_ssa *ssa, const struct ptx_function *function,
                       const struct ptx_flow *flow, const struct ptx_phis *phis)
{
    size_t made = phis->count + 1;
    for (size_t i = 0; i < function->term_count; i++)
        made += function->terms[i].written;
    struct naming naming = {
        .ssa = ssa,
        .function = function,
        .flow = flow,
        .current = array_of_none(function->register_count),
        .hidden = calloc(made, sizeof(*naming.hidden)),
        .slot = find_slots(flow),
    };
    ssa->values = calloc(function->register_count + made, sizeof(*ssa->values));
    ssa->inputs = array_of_none(phis->input_count);
    bool allocated = naming.current && naming.hidden && naming.slot && ssa->values && ssa->inputs;
    if (allocated) {
        for (; (size_t)ssa->count < function->register_count; ssa->count++) {
            ssa->values[ssa->count] = value_of(PTX_VALUE_INITIAL, ssa->count, 0);
            naming.current[ssa->count] = ssa->count;
        }
        lay_out_phis(ssa, flow, phis);
        for (int32_t i = 0; i < flow->reached; i++)
            name_block(&naming, ssa->tree_order[i]);
    }
    free(naming.slot);
    free(naming.hidden);
    free(naming.current);
    return allocated ? 0 : -ENOMEM;
}

int ptx_ssa_build(struct ptx_ssa *ssa, const struct ptx_function *function,
                  const struct ptx_flow *flow)
{
    size_t blocks = (size_t)flow->count;
    *ssa = (struct ptx_ssa){
        .of_term = array_of_none(function->term_count),
        .of_guard = array_of_none(function->instruction_count),
        .first_phi = calloc(blocks + 1, sizeof(*ssa->first_phi)),
        .tree_order = array_of_none(blocks),
        .tree_first = array_of_none(blocks),
        .tree_end = calloc(blocks, sizeof(*ssa->tree_end)),
    };
    if (!ssa->of_term || !ssa->of_guard || !ssa->first_phi || !ssa->tree_order ||
        !ssa->tree_first || !ssa->tree_end)
        return -ENOMEM;
    number_tree(ssa, flow);

    struct ptx_phis phis;
    int rc = ptx_phis_place(&phis, function, flow, ssa);
    if (rc == 0)
        rc = name_values(ssa, function, flow, &phis);
    free(phis.sites);
    return rc;
}
