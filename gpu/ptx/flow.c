#include "gpu/ptx/flow.h"

#include <errno.h>
#include <stdlib.h>

#include "gpu/ptx/dominators.h"

enum {
    /* Many branches can share one long list of targets. */
    EDGES_A_WORD = 16,
};

struct building {
    struct ptx_flow *flow;
    const struct ptx_module *module;
    const struct ptx_function *function;
};

void ptx_flow_free(struct ptx_flow *flow)
{
    free(flow->blocks);
    free(flow->order);
    free(flow->block_of);
    free(flow->edges);
    *flow = (struct ptx_flow){0};
}

static bool ends_block(const struct building *building, const struct ptx_instruction *instruction)
{
    if (instruction->mnemonic->control != PTX_CALLS)
        return instruction->mnemonic->control != PTX_GOES_ON;
    const struct ptx_term *callee = ptx_callee(building->function, instruction);
    return callee && building->module->functions[callee->index].no_return;
}

/* The instructions that it can branch to. */
static struct ptx_edges targets_of(const struct ptx_function *function,
                                   const struct ptx_instruction *instruction)
{
    struct ptx_term *terms = (struct ptx_term *)ptx_terms(function, instruction);
    for (size_t i = 0;
         instruction->mnemonic->control == PTX_BRANCHES && i < instruction->term_count; i++) {
        if (terms[i].kind == PTX_TERM_LABEL)
            return (struct ptx_edges){&terms[i].index, 1};
        if (terms[i].kind == PTX_TERM_TARGETS)
            return (struct ptx_edges){function->targets + terms[i].index, (int32_t)terms[i].value};
    }
    return (struct ptx_edges){0};
}

/* Sets `block_of` to 1 where a block starts. Returns how many edges there can be. */
static int64_t mark_starts(const struct building *building)
{
    const struct ptx_function *function = building->function;
    int32_t *starts = building->flow->block_of;
    int64_t edges = (int64_t)function->instruction_count;
    starts[0] = starts[function->instruction_count] = 1;
    for (size_t i = 0; i < function->target_count; i++)
        starts[function->targets[i]] = 1;
    for (size_t i = 0; i < function->instruction_count; i++) {
        if (!ends_block(building, &function->instructions[i]))
            continue;
        struct ptx_edges targets = targets_of(function, &function->instructions[i]);
        edges += targets.count + 1;
        starts[i + 1] = 1;
        if (targets.count == 1)
            starts[targets.blocks[0]] = 1;
    }
    return edges;
}

static int cut_blocks(struct ptx_flow *flow, size_t instruction_count)
{
    for (size_t i = 0; i <= instruction_count; i++)
        flow->count += flow->block_of[i];
    flow->blocks = calloc((size_t)flow->count + 1, sizeof(*flow->blocks));
    if (!flow->blocks)
        return -ENOMEM;

    int32_t block = -1;
    for (int32_t i = 0; i <= (int32_t)instruction_count; i++) {
        if (flow->block_of[i])
            flow->blocks[++block].first = i;
        flow->blocks[block].end = i < (int32_t)instruction_count ? i + 1 : i;
        flow->block_of[i] = block;
    }
    return 0;
}

static void add_edge(struct ptx_flow *flow, struct ptx_block *from, int32_t to)
{
    from->next.blocks[from->next.count++] = to;
    flow->blocks[to].previous.count++;
}

static void link_block(const struct building *building, int32_t index)
{
    struct ptx_flow *flow = building->flow;
    struct ptx_block *block = &flow->blocks[index];
    const struct ptx_instruction *last = &building->function->instructions[block->end - 1];
    bool ends = ends_block(building, last);
    struct ptx_edges targets = targets_of(building->function, last);

    for (int32_t i = 0; i < targets.count; i++)
        add_edge(flow, block, flow->block_of[targets.blocks[i]]);
    if (ends && targets.count == 0) {
        add_edge(flow, block, flow->count - 1);
        flow->complete &= last->mnemonic->control != PTX_BRANCHES;
    }
    if (!ends || last->guard != PTX_NONE)
        add_edge(flow, block, index + 1);
}

static void link_blocks(const struct building *building)
{
    struct ptx_flow *flow = building->flow;
    int32_t *free_edge = flow->edges;
    for (int32_t i = 0; i < flow->count - 1; i++) {
        flow->blocks[i].next.blocks = free_edge;
        link_block(building, i);
        free_edge += flow->blocks[i].next.count;
    }
    for (struct ptx_block *block = flow->blocks; block < flow->blocks + flow->count; block++) {
        block->previous.blocks = free_edge;
        free_edge += block->previous.count;
        block->previous.count = 0;
    }
    for (int32_t i = 0; i < flow->count; i++) {
        for (int32_t j = 0; j < flow->blocks[i].next.count; j++) {
            struct ptx_edges *previous = &flow->blocks[flow->blocks[i].next.blocks[j]].previous;
            previous->blocks[previous->count++] = i;
        }
    }
}

static struct ptx_edges edges_of(const void *graph, int32_t node, bool forward)
{
    const struct ptx_block *block = &((const struct ptx_flow *)graph)->blocks[node];
    return forward ? block->next : block->previous;
}

static int find_dominators(struct ptx_flow *flow)
{
    struct ptx_dominators found;
    int rc = ptx_dominators_find(&found, edges_of, flow, flow->count, 0);
    if (rc < 0)
        return rc;
    for (int32_t i = 0; i < flow->count; i++) {
        flow->blocks[i].rank = PTX_NONE;
        flow->blocks[i].dominator = found.immediate[i];
    }
    flow->order = found.order;
    flow->reached = found.reached;
    for (int32_t i = 0; i < flow->reached; i++)
        flow->blocks[flow->order[i]].rank = i;
    free(found.immediate);
    return 0;
}

int ptx_flow_build(struct ptx_flow *flow, const struct ptx_module *module,
                   const struct ptx_function *function)
{
    struct building building = {flow, module, function};
    *flow = (struct ptx_flow){
        .block_of = calloc(function->instruction_count + 1, sizeof(*flow->block_of)),
        .complete = true,
    };
    if (!flow->block_of)
        return -ENOMEM;

    int64_t edges = mark_starts(&building);
    if (edges > EDGES_A_WORD * (int64_t)(function->instruction_count + function->target_count))
        return -E2BIG;
    flow->edges = malloc((2 * (size_t)edges + 1) * sizeof(*flow->edges));
    if (!flow->edges || cut_blocks(flow, function->instruction_count) < 0)
        return -ENOMEM;
    link_blocks(&building);
    return find_dominators(flow);
}

static struct ptx_edges reversed_edges(const void *graph, int32_t node, bool forward)
{
    return edges_of(graph, node, !forward);
}

int32_t *ptx_flow_rejoins(const struct ptx_flow *flow)
{
    struct ptx_dominators found;
    if (ptx_dominators_find(&found, reversed_edges, flow, flow->count, flow->count - 1) < 0)
        return NULL;
    free(found.order);
    return found.immediate;
}
