/* Matching and judging, on simulated jobs whose truth is known. Unless a plan says otherwise, every
 * rank has a clock of its own, seconds off and drifting. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/random.h"
#include "ctl/stragglers/groups.h"
#include "tests/unit/unit.h"

#define COMPUTE_NS 1e6 /* before each collective */
#define TRANSFER_NS 2e5

enum {
    WORLD_KERNEL = 2,
    SUBGROUP_KERNEL = 4,
    LAYERS = 6,
    SEEDS = 10,
};

struct plan {
    size_t ranks;
    size_t steps;
    double jitter;
    double spread;     /* of the ranks' own speeds */
    double end_ns;     /* how far apart the ranks leave a collective */
    size_t subgroup;   /* so many ranks in a row also meet LAYERS times in a step */
    size_t islands;    /* so many ranks in a row never meet the others */
    size_t turn_steps; /* each rank in turn is slow for so long */
    size_t slow[2];    /* ranks, from 1 */
    size_t every;      /* they are slow in one step of so many */
    double slowdown;
    bool one_clock;
};

struct job {
    size_t count;
    struct member *members;
    double *now_ns;
    double *speeds;
    double *busy_ns; /* since its last collective */
    uint64_t random;
};

static double uniform(struct job *job)
{
    return (random_below(&job->random, 1 << 30) + 0.5) / (1 << 30);
}

static double normal(struct job *job)
{
    double radius = sqrt(-2 * log(uniform(job)));
    return radius * cos(2 * M_PI * uniform(job));
}

static void compute(struct job *job, const struct plan *plan, size_t step)
{
    for (size_t rank = 0; rank < job->count; rank++) {
        bool slow = (rank + 1 == plan->slow[0] || rank + 1 == plan->slow[1]) &&
                    (!plan->every || step % plan->every == 0);
        slow |= plan->turn_steps && step / plan->turn_steps % job->count == rank;
        job->busy_ns[rank] = COMPUTE_NS * job->speeds[rank] * exp(plan->jitter * normal(job)) *
                             (slow ? 1 + plan->slowdown : 1);
        job->now_ns[rank] += job->busy_ns[rank];
    }
}

/* Ranks `first`, `first + stride` and so on, `count` in all. */
static void meet(struct job *job, const struct plan *plan, size_t first, size_t stride,
                 size_t count, uint32_t kernel)
{
    double last_ns = 0;
    for (size_t i = 0; i < count; i++)
        last_ns = fmax(last_ns, job->now_ns[first + i * stride]);
    for (size_t rank = first; rank < first + count * stride; rank += stride) {
        struct beats *beats = &job->members[rank].beats;
        double end_ns = last_ns + TRANSFER_NS + plan->end_ns * uniform(job);
        size_t clock = plan->one_clock ? 0 : rank;
        double rate = 1 + 40e-6 * (double)(clock % 5);
        beats->items[beats->count++] = (struct beat){
            (int64_t)(end_ns * rate) + (int64_t)(clock % 7) * 3217000111,
            (int64_t)(end_ns - job->now_ns[rank]), (int64_t)job->busy_ns[rank], 0, kernel};
        job->now_ns[rank] = end_ns;
    }
}

static void take_step(struct job *job, const struct plan *plan, size_t step)
{
    size_t size = plan->subgroup;
    for (size_t layer = 0; size && layer < LAYERS; layer++) {
        compute(job, plan, step);
        for (size_t first = 0; first < job->count; first += size)
            meet(job, plan, first, 1, size, SUBGROUP_KERNEL);
    }
    compute(job, plan, step);
    for (size_t first = 0; first < size; first++)
        meet(job, plan, first, size, job->count / size, WORLD_KERNEL);

    size_t island = plan->islands ? plan->islands : job->count;
    for (size_t first = 0; !size && first < job->count; first += island)
        meet(job, plan, first, 1, island, WORLD_KERNEL);
}

static struct job simulate(struct plan plan, uint64_t seed)
{
    struct job job = {plan.ranks,
                      calloc(plan.ranks, sizeof(struct member)),
                      calloc(plan.ranks, sizeof(double)),
                      calloc(plan.ranks, sizeof(double)),
                      calloc(plan.ranks, sizeof(double)),
                      seed};
    for (size_t rank = 0; rank < job.count; rank++) {
        job.members[rank].beats.items = calloc(plan.steps * (LAYERS + 1), sizeof(struct beat));
        job.speeds[rank] = 1 + plan.spread * normal(&job);
    }
    for (size_t step = 0; step < plan.steps; step++)
        take_step(&job, &plan, step);
    return job;
}

static void cut(struct job *job, size_t rank, size_t first, size_t count, bool noted)
{
    struct beats *beats = &job->members[rank].beats;
    beats->count -= count;
    memmove(beats->items + first, beats->items + first + count,
            (beats->count - first) * sizeof(struct beat));
    if (noted)
        beats->items[first].busy_ns = beats->items[first].idle_ns = UNKNOWN;
}

/* Frees the job. Gives the number of groups, then each straggler as +RANK and each rank that was
 * not matched as ?RANK. */
static const char *judge(struct job job)
{
    static char text[8192];
    struct member **members = calloc(job.count, sizeof(struct member *));
    for (size_t rank = 0; rank < job.count; rank++)
        members[rank] = &job.members[rank];

    int len = snprintf(text, sizeof(text), "%d", groups_find(members, job.count));
    for (size_t rank = 0; rank < job.count; rank++) {
        if (members[rank]->lateness.straggler || !members[rank]->group)
            len += snprintf(text + len, sizeof(text) - (size_t)len, " %c%zu",
                            members[rank]->group ? '+' : '?', rank);
        free(members[rank]->beats.items);
    }
    free(members);
    free(job.members);
    free(job.now_ns);
    free(job.speeds);
    free(job.busy_ns);
    return text;
}

static void expect(struct plan plan, uint64_t seeds, const char *expected)
{
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        const char *found = judge(simulate(plan, seed));
        if (strcmp(found, expected) != 0)
            fail_msg("%zu ranks, %zu steps, jitter %g, seed %d: \"%.60s\", not \"%s\"", plan.ranks,
                     plan.steps, plan.jitter, (int)seed, found, expected);
    }
}

static void a_healthy_job_names_nobody(void **state)
{
    (void)state;
    static const size_t ranks[] = {2, 3, 8, 32};
    static const size_t steps[] = {3, 4, 8, 30, 200};
    static const double jitters[] = {0, 0.01, 0.1};
    for (size_t i = 0; i < ARRAY_LEN(ranks); i++)
        for (size_t j = 0; j < ARRAY_LEN(steps); j++)
            for (size_t k = 0; k < ARRAY_LEN(jitters); k++)
                expect((struct plan){ranks[i], steps[j], jitters[k], .end_ns = 3e3}, SEEDS, "1");
}

static void among_a_thousand_ranks_only_the_slow_one_is_named(void **state)
{
    (void)state;
    struct plan plan = {1000, 100, 0.03, .spread = 0.012, .end_ns = 10e3};
    expect(plan, 1, "1");
    plan.slow[0] = 778;
    plan.slowdown = 0.15;
    expect(plan, 1, "1 +777");
}

static void a_small_steady_delay_is_found(void **state)
{
    (void)state;
    expect((struct plan){2, 100, 0.02, .end_ns = 3e3, .slow = {2}, .slowdown = 0.06}, SEEDS,
           "1 +1");
    expect((struct plan){8, 20, 0.02, .end_ns = 3e3, .slow = {1}, .slowdown = 0.15}, SEEDS, "1 +0");
}

static void a_rank_that_is_late_now_and_then_is_found(void **state)
{
    (void)state;
    expect((struct plan){8, 200, 0.02, .end_ns = 3e3, .slow = {4}, .every = 10, .slowdown = 2},
           SEEDS, "1 +3");
}

static void two_stragglers_are_both_named(void **state)
{
    (void)state;
    for (size_t ranks = 4; ranks <= 16; ranks *= 2)
        expect((struct plan){ranks, 50, 0.03, .end_ns = 3e3, .slow = {2, 4}, .slowdown = 0.3},
               SEEDS, "1 +1 +3");
}

static void ranks_that_take_turns_are_not_named(void **state)
{
    (void)state;
    static const size_t turns[] = {1, 5, 25};
    for (size_t ranks = 2; ranks <= 128; ranks *= 4)
        for (size_t i = 0; i < ARRAY_LEN(turns) - (ranks > 2); i++)
            expect((struct plan){ranks, 200, 0.02, .end_ns = 3e3, .turn_steps = turns[i],
                                 .slowdown = 1},
                   2, "1");
}

static void those_who_wait_for_a_straggler_in_its_subgroup_are_not_named(void **state)
{
    (void)state;
    struct plan plan = {16, 60, 0.03, .end_ns = 3e3, .subgroup = 4};
    expect(plan, SEEDS, "1");
    plan.slow[0] = 7;
    plan.slowdown = 0.3;
    expect(plan, SEEDS, "1 +6");
}

static void groups_that_never_meet_are_judged_apart(void **state)
{
    (void)state;
    struct plan plan = {12, 200, 0.05, .end_ns = 3e3, .islands = 4, .slow = {6}, .slowdown = 0.3};
    expect(plan, SEEDS, "3 +5");
    expect((struct plan){3, 200, 0.05, .islands = 1}, SEEDS, "0 ?0 ?1 ?2");
}

static const struct plan slow_rank_2 = {4, 200, 0.03, .end_ns = 3e3, .slow = {3}, .slowdown = 0.2};

static void windows_that_start_apart_are_lined_up(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct job job = simulate(slow_rank_2, seed);
        for (size_t rank = 0; rank < job.count; rank++) {
            cut(&job, rank, 0, 17 * rank, false);
            cut(&job, rank, 140, 60 - 17 * rank, false);
        }
        assert_string_equal(judge(job), "1 +2");
    }
}

static void windows_that_do_not_overlap_are_not_matched(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct job job = simulate(slow_rank_2, seed);
        for (size_t rank = 0; rank < job.count; rank++)
            cut(&job, rank, rank == 2 ? 0 : 100, 100, false);
        assert_string_equal(judge(job), "1 ?2");
    }
}

static void steps_that_are_all_alike_are_not_guessed_at(void **state)
{
    (void)state;
    struct job job = simulate((struct plan){2, 100, .slow = {1}, .slowdown = 0.5}, 1);
    cut(&job, 0, 0, 10, false);
    assert_string_equal(judge(job), "0 ?0 ?1");
}

static void three_collectives_show_a_plain_delay(void **state)
{
    (void)state;
    expect((struct plan){2, 3, 0, .slow = {2}, .slowdown = 0.1}, 1, "1 +1");
    expect((struct plan){4, 3, 0.01, .end_ns = 3e3, .slow = {2}, .slowdown = 1}, SEEDS, "1 +1");
    expect((struct plan){2, 2, 0, .slow = {2}, .slowdown = 1}, 1, "0 ?0 ?1");
}

static void clocks_that_agree_tell_steps_apart_that_are_all_alike(void **state)
{
    (void)state;
    for (size_t lacking = 0; lacking < 10; lacking++)
        for (size_t rank = 0; rank < 2; rank++) {
            struct plan plan = {2, 10, .slow = {2}, .slowdown = 0.5, .one_clock = true};
            struct job job = simulate(plan, 1);
            cut(&job, rank, lacking, 1, false);
            assert_string_equal(judge(job), "1 +1");
        }
}

static void a_match_is_taken_up_again_after_a_hole(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct job job = simulate(slow_rank_2, seed);
        for (size_t at = 10; at < 100; at += 9)
            cut(&job, at % 4, at, 1 + at % 7, true);
        assert_string_equal(judge(job), "1 +2");
    }
}

static void a_rank_with_other_collectives_is_not_compared(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct job job = simulate(slow_rank_2, seed);
        for (size_t at = 2; at < 150; at += 3)
            cut(&job, 1, at, 1, false);
        assert_string_equal(judge(job), "1 ?1 +2");
    }
}

static void lateness_that_only_repeats_a_small_lag_names_nobody(void **state)
{
    (void)state;
    struct plan plan = {4, 200, 0.01, .slow = {3}, .slowdown = 0.08};
    assert_string_equal(judge(simulate(plan, 1)), "1 +2");

    struct job job = simulate(plan, 1);
    for (size_t i = 0; i < plan.steps; i++)
        job.members[2].beats.items[i].busy_ns -= (int64_t)(0.07 * COMPUTE_NS);
    assert_string_equal(judge(job), "1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_healthy_job_names_nobody),
        cmocka_unit_test(among_a_thousand_ranks_only_the_slow_one_is_named),
        cmocka_unit_test(a_small_steady_delay_is_found),
        cmocka_unit_test(a_rank_that_is_late_now_and_then_is_found),
        cmocka_unit_test(two_stragglers_are_both_named),
        cmocka_unit_test(ranks_that_take_turns_are_not_named),
        cmocka_unit_test(those_who_wait_for_a_straggler_in_its_subgroup_are_not_named),
        cmocka_unit_test(groups_that_never_meet_are_judged_apart),
        cmocka_unit_test(windows_that_start_apart_are_lined_up),
        cmocka_unit_test(windows_that_do_not_overlap_are_not_matched),
        cmocka_unit_test(steps_that_are_all_alike_are_not_guessed_at),
        cmocka_unit_test(three_collectives_show_a_plain_delay),
        cmocka_unit_test(clocks_that_agree_tell_steps_apart_that_are_all_alike),
        cmocka_unit_test(a_match_is_taken_up_again_after_a_hole),
        cmocka_unit_test(a_rank_with_other_collectives_is_not_compared),
        cmocka_unit_test(lateness_that_only_repeats_a_small_lag_names_nobody),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
