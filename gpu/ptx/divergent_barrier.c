/* The check for a block-wide barrier that only some live threads reach.
 *
 * Dependence alone cannot tell a fault from a condition that mentions the thread and is the same
 * for all, so it only names the suspects (barrier/suspects.h). A critical finding takes a witness:
 * two threads of a made-up launch, of which one waits and the other goes past (barrier/trial.h),
 * on grounds that nothing casts doubt on (barrier/verdict.h). */
#include <errno.h>
#include <stdlib.h>

#include "gpu/ptx/barrier/verdict.h"
#include "gpu/ptx/checks.h"

enum {
    /* Half of the budget is for short trials, of which each may spend one part in SHORT_SHARE. The
     * rest is for running some of those that were cut short again. */
    SHORT_TRIALS = 210,
    SHORT_SHARE = 64,
    LONG_TRIALS = 4,
    FINDINGS_MAX = 8,
};

struct check {
    struct ptx_program program;
    struct ptx_routine *routine;
    struct ptx_suspects suspects;

    struct ptx_launches launches;
    size_t studied; /* of the program's routines */
    struct ptx_trial trial;
    struct ptx_launch unfinished[LONG_TRIALS];
    size_t unfinished_count;
    bool finished_any;

    struct ptx_verdict verdicts[FINDINGS_MAX];
    size_t count;
};

static bool is_same_place(const struct ptx_frame *a, const struct ptx_frame *b)
{
    const struct ptx_instruction *left = ptx_frame_instruction(a);
    const struct ptx_instruction *right = ptx_frame_instruction(b);
    return left == right || (left->source.line && left->source.line == right->source.line &&
                             left->source.file == right->source.file);
}

/* One for each branch and each barrier: the most severe. */
static void keep(struct check *check, const struct ptx_verdict *verdict)
{
    struct ptx_verdict *rival = NULL;
    for (size_t i = 0; i < check->count && !rival; i++)
        if (is_same_place(&check->verdicts[i].outcome.branch, &verdict->outcome.branch) ||
            is_same_place(&check->verdicts[i].outcome.call, &verdict->outcome.call))
            rival = &check->verdicts[i];
    if (!rival && check->count < FINDINGS_MAX)
        check->verdicts[check->count++] = *verdict;
    else if (!rival)
        for (size_t i = 0; i < check->count; i++)
            if (!rival || check->verdicts[i].severity < rival->severity)
                rival = &check->verdicts[i];
    if (rival && rival->severity < verdict->severity)
        *rival = *verdict;
}

static int try_launch(struct check *check, struct ptx_launch launch, int64_t steps)
{
    struct ptx_verdict verdict = {.launch = launch};
    int rc = ptx_trial_run(&check->trial, &launch, steps, &verdict.outcome);
    if (rc == 0 && verdict.outcome.miss != PTX_MISS_NONE)
        rc = ptx_verdict_weigh(&check->program, &verdict);
    if (rc == 0 && verdict.outcome.miss != PTX_MISS_NONE)
        keep(check, &verdict);

    /* Threads that are far apart are the likeliest to differ in the last round of a loop. */
    uint32_t size = (uint32_t)(launch.block[0] * launch.block[1] * launch.block[2]);
    bool far_apart = ptx_launch_rank(&launch, 1) - ptx_launch_rank(&launch, 0) >= size / 2;
    check->finished_any |= !verdict.outcome.cut_short;
    if (verdict.outcome.cut_short && far_apart && check->unfinished_count < LONG_TRIALS)
        check->unfinished[check->unfinished_count++] = launch;
    return rc;
}

static struct ptx_launch make_launch(struct check *check, uint32_t number)
{
    for (; check->studied < check->program.routines.count; check->studied++) {
        const struct ptx_routine *routine = dict_value(&check->program.routines, check->studied);
        if (routine->tried)
            ptx_launches_study(&check->launches, routine->function);
    }
    return ptx_launch_make(&check->launches, number);
}

static int run_trials(struct check *check)
{
    struct ptx_program *program = &check->program;
    int64_t budget = program->budget;
    int rc = 0;
    check->launches.subject = program->subject;
    check->trial.machine.program = program;
    for (uint32_t i = 0; rc == 0 && i < SHORT_TRIALS && program->budget > budget / 2; i++)
        rc = try_launch(check, make_launch(check, i), budget / SHORT_SHARE);
    for (size_t i = 0, count = check->unfinished_count; rc == 0 && i < count; i++)
        rc = try_launch(check, check->unfinished[i], program->budget / 2);
    return rc;
}

/* Without a witness: the first suspect that no trial came to, if it is known to depend on the
 * thread. After one that the threads agreed on, it is most likely the rest of an unrolled loop. */
static int report_untried(const struct check *check, struct ptx_findings *findings)
{
    enum ptx_severity severity = PTX_WARNING;
    for (size_t i = 0; i < check->suspects.count; i++) {
        const struct ptx_suspect *suspect = &check->suspects.items[i];
        if (!suspect->traits || !suspect->goes_on)
            continue;
        if (!check->routine->tried[suspect->branch])
            return ptx_verdict_report_untried(check->routine->function, suspect, severity,
                                              findings);
        severity = PTX_INFO;
    }
    return 0;
}

static bool has_barrier(const struct ptx_program *program)
{
    const struct ptx_function *function = program->subject->function;
    for (size_t i = 0; i < function->instruction_count; i++)
        if (ptx_program_waits(program, &function->instructions[i]))
            return true;
    return false;
}

static int examine(struct check *check, struct ptx_findings *findings)
{
    struct ptx_program *program = &check->program;
    int rc = ptx_program_routine(program, program->subject->function, &check->routine);
    if (rc == 0)
        rc = ptx_suspects_find(program, check->routine, &check->suspects);
    if (rc < 0 || (check->suspects.count == 0 && !program->callee_waits))
        return rc;

    rc = run_trials(check);
    for (size_t i = 0; rc == 0 && i < check->count; i++)
        rc = ptx_verdict_report(&check->verdicts[i], findings);
    if (rc < 0 || check->count)
        return rc;
    rc = report_untried(check, findings);
    return rc == 0 && !check->finished_any ? -E2BIG : rc;
}

int ptx_check_divergent_barrier(const struct ptx_subject *subject, struct ptx_findings *findings)
{
    struct check check = {0};
    int rc = ptx_program_open(&check.program, subject);
    int64_t budget = check.program.budget;
    if (rc == 0 && has_barrier(&check.program))
        rc = examine(&check, findings);
    if (rc == -E2BIG && subject->spent)
        subject->spent->on_barriers += budget - check.program.budget;
    ptx_trial_free(&check.trial);
    free(check.suspects.items);
    ptx_program_free(&check.program);
    return rc;
}
