#include "gpu/ptx/bounds/walk.h"

#include <errno.h>
#include <stdlib.h>

#include "base/array.h"

enum {
    /* It takes memory as well as time. */
    WORK_A_CHANGING_BLOCK = 16,
};

/* The region of a block is what lies between it and where its ways rejoin. */
struct walk_block {
    int64_t explored_round;
    bool forking;
    int32_t in_region_of; /* the last that was surveyed, plus 1 */

    bool surveyed;
    bool region_stops;
    size_t first_changing; /* the region's blocks whose values are seen after it */
    size_t end_changing;
};

/* A choice that is not known, whose ways are being looked at. */
struct walk_fork {
    int32_t block;
    int32_t next_way;
    unsigned doubts_before;
    unsigned doubts_within;
};

/* `from` is PTX_NONE if the edge is not known, and `to` if the way ends. */
struct move {
    int32_t from;
    int32_t to;
};

enum verdict {
    NO,
    YES,
    NOT_KNOWN,
};

static const struct ptx_flow *flow_of(const struct ptx_walk *walk)
{
    return walk->slice->origins->subject->flow;
}

int ptx_walk_prepare(struct ptx_walk *walk)
{
    size_t count = (size_t)flow_of(walk)->count + 1;
    walk->blocks = calloc(count, sizeof(*walk->blocks));
    walk->forks = calloc(count, sizeof(*walk->forks));
    walk->queue = calloc(count, sizeof(*walk->queue));
    walk->incoming = calloc(walk->slice->phi_count + 1, sizeof(*walk->incoming));
    return walk->blocks && walk->forks && walk->queue && walk->incoming ? 0 : -ENOMEM;
}

void ptx_walk_free(struct ptx_walk *walk)
{
    free(walk->blocks);
    free(walk->forks);
    free(walk->queue);
    free(walk->changing);
    free(walk->incoming);
}

static unsigned doubt_of(struct ptx_origin condition)
{
    if (condition.depends & PTX_THREAD_INDICES)
        return condition.depends & PTX_BLOCK_INDICES ? PTX_DOUBT_BOTH : PTX_DOUBT_THREAD;
    return condition.depends ? PTX_DOUBT_BLOCK : PTX_DOUBT_UNIFORM;
}

static enum verdict guard_passes(const struct ptx_slice *slice, int32_t index)
{
    int32_t value = slice->origins->ssa.of_guard[index];
    if (value == PTX_NONE)
        return YES;
    const struct ptx_number *guard = &slice->cells[ptx_cell_of(value)];
    bool negated = slice->origins->subject->function->instructions[index].guard_negated;
    if (guard->kind != PTX_PLAIN)
        return NOT_KNOWN;
    return (guard->bits & 1) != negated ? YES : NO;
}

static void compute(struct ptx_number *cells, const struct ptx_step *step, enum verdict runs)
{
    struct ptx_number results[2] = {0};
    if (runs == YES) {
        struct ptx_number inputs[PTX_INPUTS_MAX];
        for (int i = 0; i < PTX_INPUTS_MAX; i++) {
            inputs[i] = cells[step->inputs[i]];
            inputs[i].bits ^= step->inverted >> i & 1;
        }
        ptx_work_out(&step->formula, inputs, results);
    }
    for (int i = 0; i < step->formula.result_count; i++)
        cells[step->results[i]] = runs == NO ? cells[step->kept[i]] : results[i];
}

/* Returns whether the thread goes on. */
static bool take_step(struct ptx_walk *walk, const struct ptx_step *step)
{
    enum verdict runs = guard_passes(walk->slice, step->instruction);
    if (step->role == PTX_ROLE_COMPUTES)
        compute(walk->slice->cells, step, runs);
    if (step->role == PTX_ROLE_COMPUTES || runs == NO)
        return true;

    unsigned doubts = walk->doubts;
    if (runs == NOT_KNOWN)
        doubts |= doubt_of(ptx_guard_origin(walk->slice->origins, step->instruction));
    if (step->role == PTX_ROLE_ACCESSES) {
        walk->on_access(walk->context, step, doubts);
        return true;
    }
    if (step->role == PTX_ROLE_ABORTS && runs == YES) {
        walk->aborted |= doubts == 0;
        return false;
    }
    walk->doubts = doubts | PTX_DOUBT_UNIFORM;
    return true;
}

static void take_phis(struct ptx_walk *walk, struct move move)
{
    const struct ptx_slice *slice = walk->slice;
    const struct ptx_slice_block *block = &slice->blocks[move.to];
    struct ptx_edges previous = flow_of(walk)->blocks[move.to].previous;
    int32_t slot = 0;
    while (block->first_phi < block[1].first_phi && slot < previous.count &&
           previous.blocks[slot] != move.from)
        slot++;
    walk->work_left -= slot + (int64_t)(block[1].first_phi - block->first_phi);

    for (size_t i = block->first_phi; i < block[1].first_phi; i++) {
        const int32_t *inputs = slice->origins->ssa.values[slice->phis[i]].inputs;
        int32_t input = slot < previous.count ? inputs[slot] : PTX_NONE;
        walk->incoming[i] = slice->cells[ptx_cell_of(input)];
    }
    for (size_t i = block->first_phi; i < block[1].first_phi; i++)
        slice->cells[ptx_cell_of(slice->phis[i])] = walk->incoming[i];
}

static void forget_block(struct ptx_walk *walk, int32_t index)
{
    const struct ptx_slice *slice = walk->slice;
    const struct ptx_slice_block *block = &slice->blocks[index];
    take_phis(walk, (struct move){PTX_NONE, index});
    for (size_t i = block->first_step; i < block[1].first_step; i++)
        for (int j = 0; j < 2; j++)
            slice->cells[slice->steps[i].results[j]].kind = PTX_UNKNOWN;
    walk->work_left -= 1 + (int64_t)(block[1].first_step - block->first_step);
}

static int survey_region(struct ptx_walk *walk, int32_t fork, int32_t rejoin)
{
    struct walk_block *state = &walk->blocks[fork];
    int32_t queued = 1;
    state->surveyed = true;
    state->first_changing = walk->changing_count;
    for (walk->queue[0] = fork; queued > 0;) {
        struct ptx_edges next = flow_of(walk)->blocks[walk->queue[--queued]].next;
        walk->work_left -= next.count;
        for (int32_t i = 0; i < next.count; i++) {
            int32_t at = next.blocks[i];
            if (at == rejoin || walk->blocks[at].in_region_of == fork + 1)
                continue;
            walk->blocks[at].in_region_of = fork + 1;
            walk->queue[queued++] = at;
            state->region_stops |= walk->slice->blocks[at].stops;
            if (!ptx_dominates(&walk->slice->origins->ssa, at, rejoin))
                continue;
            if (array_reserve(&walk->changing, &walk->changing_capacity, walk->changing_count + 1,
                              sizeof(*walk->changing)) < 0)
                return -ENOMEM;
            walk->changing[walk->changing_count++] = at;
            walk->work_left -= WORK_A_CHANGING_BLOCK;
        }
    }
    state->end_changing = walk->changing_count;
    return 0;
}

/* Moves to the innermost fork's next way, or else to where its ways rejoin. */
static int resume_fork(struct ptx_walk *walk, struct move *move)
{
    struct walk_fork *fork = &walk->forks[walk->depth - 1];
    struct walk_block *state = &walk->blocks[fork->block];
    struct ptx_edges next = flow_of(walk)->blocks[fork->block].next;
    walk->doubts = fork->doubts_within;
    if (fork->next_way < next.count) {
        *move = (struct move){fork->block, next.blocks[fork->next_way++]};
        return 0;
    }

    walk->depth--;
    state->forking = false;
    *move = (struct move){PTX_NONE, walk->slice->origins->rejoin[fork->block]};
    if (move->to == PTX_NONE || move->to == flow_of(walk)->count - 1)
        return 0;
    if (!state->surveyed && survey_region(walk, fork->block, move->to) < 0)
        return -ENOMEM;
    for (size_t i = state->first_changing; i < state->end_changing; i++)
        forget_block(walk, walk->changing[i]);
    if (!state->region_stops)
        walk->doubts = fork->doubts_before;
    return 0;
}

/* Its ways are looked at once in each round of a loop, or their number could be exponential. */
static void start_fork(struct ptx_walk *walk, int32_t block)
{
    struct walk_block *state = &walk->blocks[block];
    if (state->forking)
        return;
    walk->forks[walk->depth++] = (struct walk_fork){
        .block = block,
        .next_way = state->explored_round == walk->round ? INT32_MAX : 0,
        .doubts_before = walk->doubts,
        .doubts_within = walk->doubts | doubt_of(ptx_choice_origin(walk->slice->origins, block)),
    };
    state->forking = true;
    state->explored_round = walk->round;
}

/* If nothing that counts changes round an endless loop, its next round would only be the same. */
static int32_t go_round(struct ptx_walk *walk, struct move back)
{
    const struct ptx_slice_block *head = &walk->slice->blocks[back.to];
    bool repeats = head->first_phi == head[1].first_phi &&
                   walk->slice->origins->rejoin[back.to] == PTX_NONE &&
                   ptx_dominates(&walk->slice->origins->ssa, back.to, back.from);
    walk->round++;
    return repeats ? PTX_NONE : back.to;
}

static struct move run_block(struct ptx_walk *walk, struct move move)
{
    const struct ptx_slice *slice = walk->slice;
    const struct ptx_flow *flow = flow_of(walk);
    const struct ptx_slice_block *steps = &slice->blocks[move.to];
    const struct ptx_block *block = &flow->blocks[move.to];
    struct move onward = {move.to, PTX_NONE};
    take_phis(walk, move);
    walk->work_left -= (int64_t)(steps[1].first_step - steps->first_step);
    for (size_t i = steps->first_step; i < steps[1].first_step; i++)
        if (!take_step(walk, &slice->steps[i]))
            return onward;

    if (block->next.count > 1 && !slice->relevance.choices[move.to])
        return (struct move){PTX_NONE, slice->origins->rejoin[move.to]};
    bool guarded = slice->origins->ssa.of_guard[block->end - 1] != PTX_NONE;
    enum verdict taken = block->next.count > 1 ? guard_passes(slice, block->end - 1) : NO;
    if (taken == NO)
        onward.to = block->next.blocks[block->next.count - 1];
    else if (taken == YES && guarded && block->next.count == 2)
        onward.to = block->next.blocks[0];
    else
        start_fork(walk, move.to);
    if (onward.to != PTX_NONE && flow->blocks[onward.to].rank <= block->rank)
        onward.to = go_round(walk, onward);
    return onward;
}

/* A way in doubt does not go round a loop that holds its fork. */
static bool ends_way(const struct ptx_walk *walk, int32_t block)
{
    const struct ptx_origins *origins = walk->slice->origins;
    if (block == PTX_NONE || block == flow_of(walk)->count - 1)
        return true;
    int32_t fork = walk->depth ? walk->forks[walk->depth - 1].block : PTX_NONE;
    return fork != PTX_NONE &&
           (block == origins->rejoin[fork] || ptx_dominates(&origins->ssa, block, fork));
}

int ptx_walk_thread(struct ptx_walk *walk)
{
    walk->round++;
    walk->doubts = 0;
    for (struct move move = {PTX_NONE, 0}; --walk->work_left >= 0;) {
        if (!ends_way(walk, move.to))
            move = run_block(walk, move);
        else if (walk->depth == 0)
            return 0;
        else if (resume_fork(walk, &move) < 0)
            return -ENOMEM;
    }
    return -E2BIG;
}
