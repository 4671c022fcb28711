#include "gpu/ptx/phis.h"

#include <errno.h>
#include <stdlib.h>

#include "base/array.h"

enum {
    WORK_AT_LEAST = 1 << 16,
    WORK_A_WORD = 64,
    WORK_A_PHI = 8,
};

/* Lists of blocks share one array. A list is the number of its first link, from 1; 0 is empty. */
struct link {
    int32_t block;
    int32_t next;
};

struct register_use {
    int32_t writes; /* a list */
    bool merges;    /* some read may see more than one write */
};

struct block_marks {
    int32_t frontier; /* a list */
    int32_t has_phi;  /* for this register, plus 1; the same for `queued` */
    int32_t queued;
};

struct placing {
    const struct ptx_function *function;
    const struct ptx_flow *flow;
    const struct ptx_ssa *ssa;
    struct register_use *registers;
    struct block_marks *blocks;
    int32_t *queue;
    struct link *links;
    size_t link_count;
    size_t link_capacity;
    int64_t work_left;
};

static int32_t first_block(const struct placing *placing, int32_t list)
{
    return list && placing->links ? placing->links[list - 1].block : PTX_NONE;
}

static int prepend(struct placing *placing, int32_t *list, int32_t block)
{
    if (first_block(placing, *list) == block)
        return 0;
    if (--placing->work_left < 0)
        return -E2BIG;
    if (array_reserve(&placing->links, &placing->link_capacity, placing->link_count + 1,
                      sizeof(*placing->links)) < 0)
        return -ENOMEM;
    placing->links[placing->link_count++] = (struct link){block, *list};
    *list = (int32_t)placing->link_count;
    return 0;
}

static int add_to_frontiers(struct placing *placing, int32_t join)
{
    const struct ptx_block *blocks = placing->flow->blocks;
    int rc = 0;
    for (int32_t i = 0; i < blocks[join].previous.count; i++) {
        int32_t at = blocks[join].previous.blocks[i];
        if (blocks[at].rank == PTX_NONE)
            continue;
        for (; rc == 0 && at != blocks[join].dominator &&
               first_block(placing, placing->blocks[at].frontier) != join;
             at = blocks[at].dominator)
            rc = prepend(placing, &placing->blocks[at].frontier, join);
    }
    return rc;
}

static int list_writes(struct placing *placing, int32_t block)
{
    const struct ptx_function *function = placing->function;
    const struct ptx_block *span = &placing->flow->blocks[block];
    int rc = 0;
    for (int32_t i = span->first; i < span->end; i++) {
        const struct ptx_term *terms = ptx_terms(function, &function->instructions[i]);
        for (size_t j = 0; rc == 0 && j < function->instructions[i].term_count; j++)
            if (terms[j].written)
                rc = prepend(placing, &placing->registers[terms[j].index].writes, block);
    }
    return rc;
}

/* Most registers are written in one block, which dominates their reads, or are read only in the
 * block that has just written them. Those need no phi. */
static void note_read(struct placing *placing, const int32_t *written_in, int32_t reg,
                      int32_t block)
{
    struct register_use *use = &placing->registers[reg];
    if (!use->writes || written_in[reg] == block + 1)
        return;
    const struct link *write = &placing->links[use->writes - 1];
    use->merges |=
        write->next || write->block == block || !ptx_dominates(placing->ssa, write->block, block);
}

static void note_reads(struct placing *placing, int32_t *written_in, int32_t block)
{
    const struct ptx_function *function = placing->function;
    const struct ptx_block *span = &placing->flow->blocks[block];
    for (int32_t i = span->first; i < span->end; i++) {
        const struct ptx_instruction *instruction = &function->instructions[i];
        const struct ptx_term *terms = ptx_terms(function, instruction);
        if (instruction->guard != PTX_NONE)
            note_read(placing, written_in, instruction->guard, block);
        for (size_t j = 0; j < instruction->term_count; j++)
            if (terms[j].kind == PTX_TERM_REGISTER &&
                (!terms[j].written || ptx_write_keeps(instruction, &terms[j])))
                note_read(placing, written_in, terms[j].index, block);
        for (size_t j = 0; j < instruction->term_count; j++)
            if (terms[j].written)
                written_in[terms[j].index] = block + 1;
    }
}

static int add_phi(struct placing *placing, struct ptx_phis *phis, int32_t block, int32_t reg)
{
    int32_t inputs = placing->flow->blocks[block].previous.count + (block == 0);
    placing->work_left -= WORK_A_PHI + inputs;
    if (array_reserve(&phis->sites, &phis->capacity, phis->count + 1, sizeof(*phis->sites)) < 0)
        return -ENOMEM;
    phis->sites[phis->count++] = (struct ptx_phi_site){block, reg};
    phis->input_count += (size_t)inputs;
    placing->blocks[block].has_phi = reg + 1;
    return 0;
}

static void enqueue(struct placing *placing, int32_t *count, int32_t block, int32_t reg)
{
    if (placing->blocks[block].queued != reg + 1)
        placing->queue[(*count)++] = block;
    placing->blocks[block].queued = reg + 1;
}

static int place_register(struct placing *placing, struct ptx_phis *phis, int32_t reg)
{
    const struct link *links = placing->links;
    int32_t count = 0;
    for (int32_t at = placing->registers[reg].writes; at; at = links[at - 1].next)
        enqueue(placing, &count, links[at - 1].block, reg);

    while (count > 0) {
        int32_t frontier = placing->blocks[placing->queue[--count]].frontier;
        for (int32_t at = frontier; at; at = links[at - 1].next) {
            int32_t join = links[at - 1].block;
            if (--placing->work_left < 0)
                return -E2BIG;
            if (placing->blocks[join].has_phi == reg + 1 || join == placing->flow->count - 1)
                continue;
            if (add_phi(placing, phis, join, reg) < 0)
                return -ENOMEM;
            enqueue(placing, &count, join, reg);
        }
    }
    return 0;
}

static int place(struct placing *placing, struct ptx_phis *phis, int32_t *written_in)
{
    const struct ptx_flow *flow = placing->flow;
    int rc = 0;
    for (int32_t i = 0; rc == 0 && i < flow->reached; i++) {
        rc = add_to_frontiers(placing, flow->order[i]);
        if (rc == 0)
            rc = list_writes(placing, flow->order[i]);
    }
    for (int32_t i = 0; rc == 0 && i < flow->reached; i++)
        note_reads(placing, written_in, flow->order[i]);
    for (int32_t reg = 0; rc == 0 && (size_t)reg < placing->function->register_count; reg++)
        if (placing->registers[reg].merges)
            rc = place_register(placing, phis, reg);
    return rc;
}

int ptx_phis_place(struct ptx_phis *phis, const struct ptx_function *function,
                   const struct ptx_flow *flow, const struct ptx_ssa *ssa)
{
    int64_t words =
        (int64_t)(function->instruction_count + function->term_count + function->target_count);
    int64_t work = WORK_AT_LEAST + WORK_A_WORD * words;
    struct placing placing = {
        .function = function,
        .flow = flow,
        .ssa = ssa,
        .registers = calloc(function->register_count + 1, sizeof(*placing.registers)),
        .blocks = calloc((size_t)flow->count, sizeof(*placing.blocks)),
        .queue = calloc((size_t)flow->count, sizeof(*placing.queue)),
        .work_left = work < INT32_MAX / 2 ? work : INT32_MAX / 2,
    };
    int32_t *written_in = calloc(function->register_count + 1, sizeof(*written_in));
    *phis = (struct ptx_phis){0};
    int rc = placing.registers && placing.blocks && placing.queue && written_in
                 ? place(&placing, phis, written_in)
                 : -ENOMEM;
    free(written_in);
    free(placing.links);
    free(placing.queue);
    free(placing.blocks);
    free(placing.registers);
    return rc;
}
