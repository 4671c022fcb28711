/* Registers are followed one at a time, so nothing is kept for a pair of a block and a register. */
#include "gpu/ptx/liveness.h"

#include <errno.h>
#include <stdlib.h>

enum {
    STEPS_A_WORD = 256,
};

/* An instruction's reads come before its writes. */
struct access {
    int32_t instruction;
    enum {
        READS,
        WRITES,
        OVERWRITES
    } kind;
};

/* Each is true if it equals the stamp of the register being followed. */
struct marks {
    int32_t accessed;
    int32_t overwritten;
    int32_t needed_in;
    int32_t needed_out;
    int32_t live_in; /* needed, and a write reaches it */
};

struct search {
    const struct ptx_function *function;
    const struct ptx_flow *flow;
    struct access *accesses; /* by register, then in the order of the text */
    size_t *ends;            /* of each register's accesses */
    struct marks *marks;     /* by block */
    int32_t *stack;
    int32_t depth;
    int64_t *rise; /* by instruction: how much more is live than before the previous one */
    int64_t steps_left;

    int32_t stamp;
    int32_t width; /* in 32-bit registers */
    const struct access *first;
    const struct access *end;
};

static void note(struct search *search, int32_t reg, struct access access)
{
    if (search->accesses)
        search->accesses[search->ends[reg]] = access;
    search->ends[reg]++;
}

/* Only counts while there is no array. */
static void note_accesses(struct search *search)
{
    const struct ptx_function *function = search->function;
    for (int32_t i = 0; i < (int32_t)function->instruction_count; i++) {
        const struct ptx_instruction *instruction = &function->instructions[i];
        const struct ptx_term *terms = ptx_terms(function, instruction);
        if (search->flow->blocks[search->flow->block_of[i]].rank == PTX_NONE)
            continue;
        for (size_t j = 0; j < instruction->term_count; j++)
            if (terms[j].kind == PTX_TERM_REGISTER &&
                (!terms[j].written || instruction->mnemonic->reads_first))
                note(search, terms[j].index, (struct access){i, READS});
        for (size_t j = 0; j < instruction->term_count; j++) {
            bool whole = instruction->guard == PTX_NONE && !terms[j].partial;
            if (terms[j].written)
                note(search, terms[j].index, (struct access){i, whole ? OVERWRITES : WRITES});
        }
    }
}

static int index_accesses(struct search *search)
{
    note_accesses(search);
    size_t total = 0;
    for (size_t i = 0; i < search->function->register_count; i++) {
        size_t count = search->ends[i];
        search->ends[i] = total;
        total += count;
    }
    search->accesses = calloc(total + 1, sizeof(*search->accesses));
    if (!search->accesses)
        return -ENOMEM;
    note_accesses(search);
    return 0;
}

static void push_once(struct search *search, int32_t *mark, int32_t block)
{
    if (*mark != search->stamp)
        search->stack[search->depth++] = block;
    *mark = search->stamp;
}

/* Backwards from the reads. A parameter that is written may be a result, which the caller reads. */
static void find_need(struct search *search, bool parameter)
{
    const struct ptx_flow *flow = search->flow;
    for (const struct access *access = search->first; access < search->end; access++) {
        int32_t block = flow->block_of[access->instruction];
        struct marks *marks = &search->marks[block];
        marks->accessed = search->stamp;
        if (access->kind == OVERWRITES)
            marks->overwritten = search->stamp;
        if (access->kind == READS && marks->overwritten != search->stamp)
            push_once(search, &marks->needed_in, block);
        if (access->kind != READS && parameter)
            push_once(search, &search->marks[flow->count - 1].needed_in, flow->count - 1);
    }
    while (search->depth) {
        struct ptx_edges previous = flow->blocks[search->stack[--search->depth]].previous;
        search->steps_left -= previous.count;
        for (int32_t i = 0; i < previous.count; i++) {
            struct marks *marks = &search->marks[previous.blocks[i]];
            marks->needed_out = search->stamp;
            if (marks->overwritten != search->stamp)
                push_once(search, &marks->needed_in, previous.blocks[i]);
        }
    }
}

static void enter(struct search *search, int32_t block)
{
    if (search->marks[block].needed_in == search->stamp)
        push_once(search, &search->marks[block].live_in, block);
}

static void leave(struct search *search, int32_t block)
{
    struct ptx_edges next = search->flow->blocks[block].next;
    search->steps_left -= next.count;
    for (int32_t i = 0; i < next.count; i++)
        enter(search, next.blocks[i]);
}

static void add_span(struct search *search, int32_t first, int32_t end)
{
    search->rise[first] += search->width;
    search->rise[end] -= search->width;
}

/* Forwards from the writes. Counts the blocks that the register only passes through. */
static void find_life(struct search *search, bool parameter)
{
    int32_t left = PTX_NONE;
    if (parameter)
        enter(search, 0);
    for (const struct access *access = search->first; access < search->end; access++) {
        int32_t block = search->flow->block_of[access->instruction];
        if (access->kind != READS && block != left) {
            leave(search, block);
            left = block;
        }
    }
    while (search->depth) {
        int32_t block = search->stack[--search->depth];
        if (search->marks[block].accessed != search->stamp)
            add_span(search, search->flow->blocks[block].first, search->flow->blocks[block].end);
        leave(search, block);
    }
}

/* Counts the block that `access` is the first in. Returns the first access after that block. */
static const struct access *count_block(struct search *search, const struct access *access)
{
    int32_t index = search->flow->block_of[access->instruction];
    const struct ptx_block *block = &search->flow->blocks[index];
    int32_t since = search->marks[index].live_in == search->stamp ? block->first : PTX_NONE;
    for (; access < search->end && access->instruction < block->end; access++) {
        int32_t after = access->instruction + 1;
        if (access->kind == READS && since != PTX_NONE) {
            add_span(search, since, after);
            since = after;
        } else if (access->kind == OVERWRITES || (access->kind == WRITES && since == PTX_NONE)) {
            since = after;
        }
    }
    if (since != PTX_NONE && search->marks[index].needed_out == search->stamp)
        add_span(search, since, block->end);
    return access;
}

static int follow_registers(struct search *search)
{
    search->end = search->accesses;
    for (size_t i = 0; i < search->function->register_count; i++) {
        const struct ptx_register *reg = &search->function->registers[i];
        search->stamp++;
        search->width = (ptx_type_bytes(reg->type) * reg->vector + 3) / 4;
        search->first = search->end;
        search->end = search->accesses + search->ends[i];
        if (!search->width)
            continue;

        find_need(search, reg->parameter);
        find_life(search, reg->parameter);
        for (const struct access *access = search->first; access < search->end;)
            access = count_block(search, access);
        if (search->steps_left < 0)
            return -E2BIG;
    }
    return 0;
}

static void take_peak(const struct search *search, struct ptx_registers *registers)
{
    int64_t live = 0;
    registers->peak = 0;
    for (size_t i = 0; i < search->function->instruction_count; i++) {
        live += search->rise[i];
        if (live > registers->peak) {
            registers->peak = live;
            registers->peak_instruction = (int32_t)i;
        }
    }
}

int ptx_find_peak(const struct ptx_function *function, const struct ptx_flow *flow,
                  struct ptx_registers *registers)
{
    size_t words = function->instruction_count + function->term_count + function->target_count;
    struct search search = {
        .function = function,
        .flow = flow,
        .ends = calloc(function->register_count + 1, sizeof(*search.ends)),
        .marks = calloc((size_t)flow->count, sizeof(*search.marks)),
        .stack = calloc((size_t)flow->count, sizeof(*search.stack)),
        .rise = calloc(function->instruction_count + 1, sizeof(*search.rise)),
        .steps_left = STEPS_A_WORD * (int64_t)words,
    };
    int rc = search.ends && search.marks && search.stack && search.rise ? index_accesses(&search)
                                                                        : -ENOMEM;
    if (rc == 0)
        rc = follow_registers(&search);
    if (rc == 0)
        take_peak(&search, registers);
    free(search.accesses);
    free(search.ends);
    free(search.marks);
    free(search.stack);
    free(search.rise);
    return rc;
}
