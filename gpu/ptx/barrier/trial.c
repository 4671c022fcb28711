#include "gpu/ptx/barrier/trial.h"

#include "base/arith.h"

/* Where the paths from a decision must meet again. */
struct meeting {
    int32_t depth;
    int32_t at;
    int64_t parted_at; /* the time */
};

void ptx_trial_free(struct ptx_trial *trial)
{
    idmap_free(&trial->machine.shared);
    ptx_thread_free(&trial->threads[0]);
    ptx_thread_free(&trial->threads[1]);
}

static bool may_go_on(const struct ptx_trial *trial)
{
    return trial->machine.status == 0 && trial->machine.program->budget > trial->floor &&
           trial->threads[0].state != PTX_LOST && trial->threads[1].state != PTX_LOST;
}

static int32_t rank_of(const struct ptx_frame *frame)
{
    const struct ptx_flow *flow = &frame->routine->flow;
    return flow->blocks[flow->block_of[frame->at]].rank;
}

/* Negative if thread 0 is behind, in reverse postorder. They agree in the frames below `depth`. */
static int compare_places(const struct ptx_trial *trial, int32_t depth)
{
    const struct ptx_thread *a = &trial->threads[0];
    const struct ptx_thread *b = &trial->threads[1];
    for (; depth <= a->depth && depth <= b->depth; depth++) {
        int order = COMPARE(rank_of(&a->frames[depth]), rank_of(&b->frames[depth]));
        if (!order)
            order = COMPARE(a->frames[depth].at, b->frames[depth].at);
        if (order)
            return order;
    }
    return COMPARE(a->depth, b->depth);
}

static bool together(const struct ptx_trial *trial, int32_t depth)
{
    return trial->threads[0].state == trial->threads[1].state && compare_places(trial, depth) == 0;
}

static struct meeting meeting_after(const struct ptx_frame *decision, int32_t depth, int64_t now)
{
    const struct ptx_routine *routine = decision->routine;
    enum ptx_control control = ptx_frame_instruction(decision)->mnemonic->control;
    if (control == PTX_GOES_ON || control == PTX_CALLS)
        return (struct meeting){depth, decision->at + 1, now};
    int32_t block = routine->rejoin[routine->flow.block_of[decision->at]];
    return (struct meeting){depth, block == PTX_NONE ? PTX_NONE : routine->flow.blocks[block].first,
                            now};
}

static bool on_its_way(const struct ptx_thread *thread, const struct meeting *meeting)
{
    return thread->state == PTX_RUNNING &&
           (thread->depth > meeting->depth ||
            (thread->depth == meeting->depth && ptx_thread_frame(thread)->at != meeting->at));
}

/* The one that is behind goes first, so that they meet as early as they can. Returns whether they
 * have. */
static bool run_apart(struct ptx_trial *trial, const struct meeting *meeting)
{
    int32_t depth = meeting->depth > 0 ? meeting->depth - 1 : 0;
    while (may_go_on(trial) && !together(trial, depth)) {
        int next = compare_places(trial, depth) > 0;
        if (!on_its_way(&trial->threads[next], meeting))
            next = !next;
        if (!on_its_way(&trial->threads[next], meeting))
            return false;
        ptx_thread_step(&trial->threads[next]);
    }
    return may_go_on(trial);
}

/* The first place that every path from the waiter's barrier comes to, and that the other thread has
 * been at since they parted. Returns when it was last there, or 0. */
static int64_t find_passing(const struct ptx_thread *waiter, int64_t since, struct ptx_frame *place)
{
    for (int32_t depth = waiter->depth; depth >= 0; depth--) {
        struct ptx_routine *routine = waiter->frames[depth].routine;
        const int64_t *visits = routine->visits[!waiter->index];
        int32_t at = waiter->frames[depth].at + 1;
        while (at != PTX_NONE && visits[at] <= since) {
            int32_t block = routine->rejoin[routine->flow.block_of[at]];
            at = block == PTX_NONE ? PTX_NONE : routine->flow.blocks[block].first;
            ptx_program_spend(waiter->machine->program, 1);
        }
        if (at != PTX_NONE) {
            *place = (struct ptx_frame){routine, at};
            return visits[at];
        }
    }
    return 0;
}

/* Runs a thread to its next barrier or its end. Returns the line of its first branch if that is a
 * new decision, or else 0: a test of the same predicate, or of a flag that was set on the way, can
 * be the rest of an early return. */
static int32_t run_alone(struct ptx_trial *trial, struct ptx_thread *thread,
                         const struct ptx_frame *parting)
{
    int32_t line = 0;
    bool decided = false;
    thread->path = 0;
    while (may_go_on(trial) && thread->state == PTX_RUNNING) {
        struct ptx_frame frame = *ptx_thread_frame(thread);
        ptx_thread_step(thread);
        if (decided || (size_t)frame.at == frame.routine->function->instruction_count)
            continue;
        const struct ptx_instruction *instruction = ptx_frame_instruction(&frame);
        decided = instruction->mnemonic->control == PTX_BRANCHES && instruction->guard != PTX_NONE;
        bool same = frame.routine == parting->routine &&
                    instruction->guard == ptx_frame_instruction(parting)->guard;
        if (decided && !same && !(thread->decision & PTX_FROM_BRANCH))
            line = instruction->line;
    }
    return line;
}

/* The threads have stopped in different places. */
static void judge(struct ptx_trial *trial, const struct meeting *meeting,
                  struct ptx_outcome *outcome)
{
    outcome->waiter = trial->threads[0].state != PTX_WAITING;
    const struct ptx_thread *waiter = &trial->threads[outcome->waiter];
    struct ptx_thread *other = &trial->threads[!outcome->waiter];
    if (waiter->state != PTX_WAITING)
        return;
    outcome->barrier = *ptx_thread_frame(waiter);
    outcome->call = waiter->frames[0];
    outcome->path_traits = waiter->path | other->path;

    bool rejoined = other->state == PTX_RUNNING;
    int32_t branch_line = run_alone(trial, other, &outcome->branch);
    if (other->state == PTX_LOST || other->joined_barrier)
        return;
    if (other->state == PTX_WAITING) {
        outcome->miss = rejoined ? PTX_MISS_WAITS : PTX_MISS_ELSEWHERE;
        outcome->other = *ptx_thread_frame(other);
        outcome->other_line = ptx_frame_instruction(&outcome->other)->line;
        return;
    }

    int64_t passed_at = find_passing(waiter, meeting->parted_at, &outcome->other);
    if (passed_at && other->wrote_at >= passed_at) {
        outcome->miss = PTX_MISS_WORKS;
        outcome->other_line = other->wrote_line;
    } else if (passed_at && branch_line) {
        outcome->miss = PTX_MISS_STAYS;
        outcome->other_line = branch_line;
    }
    outcome->other_reads = other->read_at >= passed_at;
}

/* Returns whether the threads come together again. */
static bool part(struct ptx_trial *trial, const struct ptx_frame *decision, int32_t depth,
                 struct ptx_outcome *outcome)
{
    struct ptx_thread *threads = trial->threads;
    struct meeting meeting = meeting_after(decision, depth, trial->machine.now);
    outcome->branch = *decision;
    outcome->traits = threads[0].decision | threads[1].decision;
    trial->machine.apart = true;
    for (int i = 0; i < 2; i++) {
        threads[i].path = outcome->traits;
        threads[i].joined_barrier = false;
    }

    bool met = run_apart(trial, &meeting);
    if (!met && may_go_on(trial))
        judge(trial, &meeting, outcome);
    trial->machine.apart = false;
    threads[0].path = threads[1].path = 0;
    return met;
}

int ptx_trial_run(struct ptx_trial *trial, const struct ptx_launch *launch, int64_t steps,
                  struct ptx_outcome *outcome)
{
    struct ptx_machine *machine = &trial->machine;
    struct ptx_thread *threads = trial->threads;
    *outcome = (struct ptx_outcome){0};
    machine->launch = *launch;
    machine->phase = 0;
    idmap_clear(&machine->shared);
    ptx_thread_start(&threads[0], machine, 0);
    ptx_thread_start(&threads[1], machine, 1);
    trial->floor = max_i64(0, machine->program->budget - steps);

    while (may_go_on(trial) && threads[0].state != PTX_ENDED) {
        struct ptx_frame frame = *ptx_thread_frame(&threads[0]);
        int32_t depth = threads[0].depth;
        machine->phase += threads[0].state == PTX_WAITING;
        ptx_thread_step(&threads[0]);
        ptx_thread_step(&threads[1]);
        frame.routine->tried[frame.at] = true;
        if (may_go_on(trial) && !together(trial, depth) && !part(trial, &frame, depth, outcome))
            break;
    }
    outcome->cut_short = machine->program->budget <= trial->floor && outcome->miss == PTX_MISS_NONE;
    return machine->status;
}
