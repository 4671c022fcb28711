#include "gpu/ptx/divergent_barrier.h"

#include <errno.h>
#include <stdlib.h>

#include "gpu/ptx/barrier/verdict.h"

enum {
    TRIALS = 210,
    TRIALS_MIN = 8,     /* with fewer, the check has given up */
    SHARE_A_TRIAL = 32, /* most trials may spend one part in so many of the budget */
    FINDINGS_MAX = 8,
};

struct check {
    struct ptx_program program;
    struct ptx_routine *routine;
    struct ptx_suspects suspects;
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

static int run_trials(struct check *check)
{
    struct ptx_program *program = &check->program;
    struct ptx_launches launches = {.subject = program->subject};
    struct ptx_trial trial = {.machine.program = program};
    int64_t steps = program->budget / SHARE_A_TRIAL;
    size_t studied = 0;
    uint32_t number = 0;
    int rc = 0;

    for (; rc == 0 && number < TRIALS && program->budget > 0; number++) {
        for (; studied < program->routines.count; studied++) {
            const struct ptx_routine *routine = dict_value(&program->routines, studied);
            if (routine->tried)
                ptx_launches_study(&launches, routine->function);
        }
        struct ptx_verdict verdict = {.launch = ptx_launch_make(&launches, number)};
        rc = ptx_trial_run(&trial, &verdict.launch, steps, &verdict.outcome);
        if (rc < 0 || verdict.outcome.miss == PTX_MISS_NONE)
            continue;
        rc = ptx_verdict_weigh(program, &verdict);
        if (verdict.outcome.miss != PTX_MISS_NONE)
            keep(check, &verdict);
    }
    ptx_trial_free(&trial);
    return rc == 0 && number < TRIALS_MIN ? -E2BIG : rc;
}

static int report(const struct check *check, struct ptx_findings *findings)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < check->count; i++)
        rc = ptx_verdict_report(&check->verdicts[i], findings);

    /* A fault that was shown can itself be why the trials came no further. */
    for (size_t i = 0; check->count == 0 && i < check->suspects.count; i++) {
        const struct ptx_suspect *suspect = &check->suspects.items[i];
        if (suspect->traits && suspect->goes_on && !check->routine->tried[suspect->branch])
            return ptx_verdict_report_untried(check->routine->function, suspect, findings);
    }
    return rc;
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
    int reported = rc == -ENOMEM ? rc : report(check, findings);
    return reported < 0 ? reported : rc;
}

int ptx_check_divergent_barrier(const struct ptx_subject *subject, struct ptx_findings *findings)
{
    struct check check = {0};
    int rc = ptx_program_open(&check.program, subject);
    if (rc == 0 && has_barrier(&check.program))
        rc = examine(&check, findings);
    free(check.suspects.items);
    ptx_program_free(&check.program);
    return rc;
}
