/* Global stores by block and thread index that nothing bounds. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "gpu/ptx/bounds/fate.h"
#include "gpu/ptx/bounds/origins.h"
#include "gpu/ptx/checks.h"

/* The stores that one set of untested indices leads to. */
struct stores {
    int32_t first;
    int32_t count;
};

static bool may_store_globally(const struct ptx_mnemonic *mnemonic)
{
    return ptx_is(mnemonic, "st") &&
           (mnemonic->space == PTX_SPACE_GLOBAL || mnemonic->space == PTX_SPACE_GENERIC);
}

/* Each dimension that has both a block and a thread index needs a test of its own. */
static uint8_t untested_part(uint8_t indices, uint8_t tested)
{
    int paired = indices & (indices >> PTX_BLOCK_SHIFT);
    if (paired) {
        paired &= ~(tested | tested >> PTX_BLOCK_SHIFT);
        return (uint8_t)(paired | paired << PTX_BLOCK_SHIFT);
    }
    bool both = (indices & PTX_THREAD_INDICES) && (indices & PTX_BLOCK_INDICES);
    return both && !(indices & tested) ? indices : 0;
}

/* Returns the indices that have been tested when control leaves the block. */
static uint8_t scan_block(const struct ptx_origins *origins, int32_t block, uint8_t tested,
                          struct stores *found)
{
    const struct ptx_subject *subject = origins->subject;
    for (int32_t i = subject->flow->blocks[block].first; i < subject->flow->blocks[block].end;
         i++) {
        const struct ptx_instruction *instruction = &subject->function->instructions[i];
        uint8_t guarded = tested | ptx_guard_origin(origins, i).tests;
        if (ptx_aborts(subject->module, subject->function, instruction))
            tested = guarded;
        const struct ptx_term *term = ptx_operand(subject->function, instruction, 0);
        if (!term || !may_store_globally(instruction->mnemonic))
            continue;
        struct ptx_origin address = ptx_term_origin(origins, term);
        if (address.shared || address.local)
            continue;
        struct stores *stores = &found[untested_part(address.grows, guarded)];
        if (stores->count++ == 0 || i < stores->first)
            stores->first = i;
    }
    return tested;
}

/* A failed assertion seems to go on, to where the other way leads. */
static void mark_assertions(const struct ptx_subject *subject, bool *asserts)
{
    const struct ptx_flow *flow = subject->flow;
    for (size_t i = 0; i < subject->function->instruction_count; i++) {
        int32_t dominator = flow->blocks[flow->block_of[i]].dominator;
        if (dominator != PTX_NONE &&
            ptx_aborts(subject->module, subject->function, &subject->function->instructions[i]))
            asserts[dominator] = true;
    }
}

static int find_stores(const struct ptx_origins *origins, struct stores *found)
{
    const struct ptx_flow *flow = origins->subject->flow;
    uint8_t *tested = calloc((size_t)flow->count, sizeof(*tested));
    bool *asserts = calloc((size_t)flow->count, sizeof(*asserts));
    int rc = tested && asserts ? 0 : -ENOMEM;
    if (rc == 0)
        mark_assertions(origins->subject, asserts);
    for (int32_t i = 0; rc == 0 && i < flow->reached; i++) {
        int32_t block = flow->order[i];
        int32_t above = flow->blocks[block].dominator;
        uint8_t before = above == PTX_NONE ? 0 : tested[above];
        if (above != PTX_NONE && (origins->rejoin[above] != block || asserts[above]))
            before |= ptx_choice_origin(origins, above).tests;
        tested[block] = scan_block(origins, block, before, found);
    }
    free(asserts);
    free(tested);
    return rc;
}

static void name_dimensions(char text[4], int dimensions)
{
    for (int i = 0; i < 3; i++)
        if (dimensions & 1 << i)
            *text++ = "xyz"[i];
    *text = '\0';
}

static int report(const struct ptx_function *function, int indices, struct stores stores,
                  struct ptx_findings *findings)
{
    const struct ptx_instruction *first = &function->instructions[stores.first];
    char of_block[4];
    char of_thread[4];
    char what[48] = "a global store is";
    name_dimensions(of_block, indices >> PTX_BLOCK_SHIFT);
    name_dimensions(of_thread, indices);
    if (stores.count > 1)
        (void)snprintf(what, sizeof(what), "this global store and %d more are", stores.count - 1);
    return ptx_findings_add(
        findings,
        (struct ptx_finding){PTX_INFO, PTX_UNGUARDED_STORE, first->line, first->source, NULL},
        "%s indexed by blockIdx.%s and threadIdx.%s with no bounds test: the grid must cover the "
        "data exactly",
        what, of_block, of_thread);
}

int ptx_check_unguarded_stores(const struct ptx_subject *subject, struct ptx_findings *findings)
{
    enum {
        SETS = (PTX_BLOCK_INDICES | PTX_THREAD_INDICES) + 1
    };
    const struct ptx_function *function = subject->function;
    bool stores = false;
    for (size_t i = 0; i < function->instruction_count && !stores; i++)
        stores = may_store_globally(function->instructions[i].mnemonic);
    if (!stores)
        return 0;

    struct stores found[SETS] = {0};
    struct ptx_origins origins;
    int rc = ptx_origins_find(&origins, subject);
    if (rc == 0)
        rc = find_stores(&origins, found);
    ptx_origins_free(&origins);
    for (int indices = 1; rc == 0 && indices < SETS; indices++)
        if (found[indices].count)
            rc = report(function, indices, found[indices], findings);
    return rc;
}
