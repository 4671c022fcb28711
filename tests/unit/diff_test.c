#include <math.h>

#include "base/array.h"
#include "base/random.h"
#include "ctl/diff/noise.h"
#include "ctl/diff/spelling.h"
#include "ctl/diff/words.h"
#include "tests/unit/diff_fixture.h"

#define RUN (&trial.sides[SIDE_RUN])
#define BASELINE (&trial.sides[SIDE_BASELINE])
#define assert_near(value, expected, within) assert_true(fabs((value) - (expected)) <= (within))

static void add_shaped(struct side *side, const char *name, struct traits traits, int64_t count,
                       int64_t duration_ns)
{
    struct stats stats = {0};
    stats_add_many(&stats, count, duration_ns);
    side_take(side, name, traits, &stats);
}

static void add(struct side *side, const char *name, int64_t count, int64_t duration_ns)
{
    add_shaped(side, name, traits_with(1, 32), count, duration_ns);
}

/* Three kernels that do not change, in a run of twice the baseline's length. */
static struct trial with_background(void)
{
    struct trial trial = trial_begin();
    static const char *const names[] = {"a", "b", "c"};
    for (int64_t i = 0; i < 3; i++) {
        add(RUN, names[i], 200 * (i + 1), 50000);
        add(BASELINE, names[i], 100 * (i + 1), 50000);
    }
    return trial;
}

/* The kernel "k" has this verdict and explanation, and no other is significant. */
static void expect(struct trial *trial, const char *verdict, const char *explanation)
{
    trial_compare(trial);
    const struct change *change = trial_find(trial, "k");
    struct buf words = {0};
    change_put_explanation(&words, change);
    assert_string_equal(change_verdict(change), verdict);
    assert_string_equal(buf_text(&words), explanation);
    assert_int_equal(trial->comparison.significant, change_is_significant(change));
    buf_free(&words);
}

static void thresholds_are_students(void **state)
{
    (void)state;
    assert_near(noise_sigmas(0.05), 1.95996, 1e-4);

    /* Freedom, the t that is exceeded either way once in a thousand, and how far above it the
     * approximation may be. Below it would give false alarms. */
    static const double table[][3] = {
        {2, 31.60, 0.25}, {4, 8.610, 0.05}, {10, 4.587, 0.005}, {120, 3.373, 0.001}};
    for (size_t i = 0; i < ARRAY_LEN(table); i++) {
        struct estimate estimate = {0, 1, 1 / table[i][0]};
        double excess = estimate_noise(&estimate, noise_sigmas(0.001)) / table[i][1] - 1;
        assert_true(excess > -0.0005 && excess < table[i][2]);
    }
}

static void moments_come_from_the_histogram(void **state)
{
    (void)state;
    struct stats stats = {0};
    for (int64_t ns = 1; ns <= 9; ns++)
        stats_add_many(&stats, 1, ns);
    stats_add_many(&stats, 1, 100);
    assert_near(moments_of(&stats, 0, 1).mean, 14.5, 1e-9);
    assert_near(moments_of(&stats, 0, 1).variance, 8182.5 / 9, 1e-9);
    assert_near(moments_of(&stats, 0.1, 1).mean, 5.5, 1e-9);
    assert_near(moments_of(&stats, 0.1, 1).variance, 66.5 / 9 / 0.64, 1e-9);
    stats_free(&stats);
}

static void one_frequent_kernel_does_not_move_the_scale(void **state)
{
    (void)state;
    static const struct {
        int64_t counts[SIDES];
        const char *verdict;
    } cases[] = {{{1000000, 0}, "new"}, {{0, 1000000}, "vanished"}, {{900000, 1000}, "more often"}};
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct trial trial = with_background();
        add(RUN, "k", cases[i].counts[SIDE_RUN], 2000);
        add(BASELINE, "k", cases[i].counts[SIDE_BASELINE], 2000);
        trial_compare(&trial);
        assert_near(trial.comparison.scale.factor, 2, 0);
        assert_string_equal(change_verdict(trial.comparison.changes), cases[i].verdict);
        assert_int_equal(trial.comparison.significant, 1);
        assert_near(change_effect_ns(trial_find(&trial, "a")), 0, 0);
        trial_end(&trial);
    }
}

static void start_up_work_is_not_scaled(void **state)
{
    (void)state;
    struct trial trial = with_background();
    for (size_t side = 0; side < SIDES; side++) {
        struct stats stats = {0};
        stats_add_many(&stats, 5000, 90000);
        stats.end_ns = SPAN_NS / 10;
        side_take(&trial.sides[side], "k", traits_with(1, 32), &stats);
    }
    expect(&trial, "unchanged", "");
    assert_near(trial.comparison.effect_ns, 0, 0);
    trial_end(&trial);
}

static void the_parts_add_up_to_the_scaled_difference(void **state)
{
    (void)state;
    for (uint64_t round = 0, seed = 1; round < 200; round++) {
        struct trial trial = with_background();
        for (size_t i = 0; i < 12; i++)
            add_shaped(&trial.sides[i % SIDES], "k",
                       traits_with(1 + random_below(&seed, 4), 32 + random_below(&seed, 2)),
                       1 + random_below(&seed, 100), 1 + random_magnitude(&seed, 24));
        trial_compare(&trial);
        const struct change *change = trial_find(&trial, "k");
        assert_near(change_effect_ns(change),
                    (double)change->pair.kernels[SIDE_RUN]->stats.total_ns -
                        2 * (double)change->pair.kernels[SIDE_BASELINE]->stats.total_ns,
                    0.01);
        trial_end(&trial);
    }
}

static void a_slowdown_shows_among_shapes_that_differ_far_more(void **state)
{
    (void)state;
    struct trial trial = with_background();
    add_shaped(RUN, "k", traits_with(1, 32), 40, 10500);
    add_shaped(RUN, "k", traits_with(99, 32), 40, 1050000);
    add_shaped(BASELINE, "k", traits_with(1, 32), 20, 10000);
    add_shaped(BASELINE, "k", traits_with(99, 32), 20, 1000000);
    expect(&trial, "slower", "At the same shape, a launch takes 25.2 us more.");
    assert_near(trial_find(&trial, "k")->time.ns, 40 * 50500, 0.01);
    assert_near(trial_find(&trial, "k")->shape.ns, 0, 0.01);
    trial_end(&trial);
}

static void new_registers_are_compared_grid_by_grid(void **state)
{
    (void)state;
    struct trial trial = with_background();
    add_shaped(RUN, "k", traits_with(1, 72), 40, 11000);
    add_shaped(RUN, "k", traits_with(99, 72), 40, 1100000);
    add_shaped(BASELINE, "k", traits_with(1, 64), 20, 10000);
    add_shaped(BASELINE, "k", traits_with(99, 64), 20, 1000000);
    expect(&trial, "slower", "The shape changed: registers from 64 to 72.");
    assert_near(trial_find(&trial, "k")->shape.significant_ns, 40 * 101000, 0.01);
    assert_near(trial_find(&trial, "k")->time.ns, 0, 0);
    trial_end(&trial);
}

static void another_grid_is_a_change_of_shape_even_when_sampled(void **state)
{
    (void)state;
    struct trial trial = with_background();
    RUN->missing = INFINITY;
    add_shaped(RUN, "k", traits_with(64, 32), 40, 20000);
    add_shaped(BASELINE, "k", traits_with(32, 32), 20, 10000);
    expect(&trial, "slower", "The shape changed: grid from 32 to 64.");
    trial_end(&trial);
}

static void another_mix_is_a_change_unless_drops_explain_it(void **state)
{
    (void)state;
    struct trial trial = with_background();
    add_shaped(RUN, "k", traits_with(1, 32), 100, 10000);
    add_shaped(RUN, "k", traits_with(8, 32), 300, 80000);
    add_shaped(BASELINE, "k", traits_with(1, 32), 150, 10000);
    add_shaped(BASELINE, "k", traits_with(8, 32), 50, 80000);
    expect(&trial, "slower",
           "The mix of shapes changed (grid 8, block 128, registers 32), for 75.0% of the launches "
           "instead of 25.0%.");
    RUN->missing = 800;
    expect(&trial, "within noise", "");
    trial_end(&trial);
}

static void a_trait_that_one_profiler_lacks_is_no_change(void **state)
{
    (void)state;
    struct trial trial = with_background();
    add_shaped(RUN, "k", traits_with(4, 32), 40, 12000);
    add_shaped(BASELINE, "k", traits_with(4, UNKNOWN), 20, 10000);
    expect(&trial, "slower", "At the same shape, a launch takes 2.00 us more.");
    trial_end(&trial);
}

static void missing_launches_are_not_a_change_of_count(void **state)
{
    (void)state;
    struct trial trial = with_background();
    add(RUN, "k", 500, 10000);
    add(BASELINE, "k", 1000, 10000);
    expect(&trial, "less often", "It has 500 launches where a run of this length had 2,000.");
    RUN->missing = 10;
    expect(&trial, "less often", "It has 500 launches where a run of this length had 2,000.");
    RUN->missing = 1500;
    expect(&trial, "within noise", "");
    RUN->missing = 0;
    BASELINE->missing = INFINITY;
    expect(&trial, "within noise", "");
    trial_end(&trial);
}

static void a_drift_is_no_change_however_many_launches_show_it(void **state)
{
    (void)state;
    struct trial trial = with_background();
    add(RUN, "k", 2020000000, 101500);
    add(BASELINE, "k", 1000000000, 100000);
    expect(&trial, "unchanged", "");
    trial_end(&trial);
}

static void single_launches_are_not_judged(void **state)
{
    (void)state;
    struct trial trial = with_background();
    add(RUN, "k", 1, 900000);
    add(BASELINE, "k", 1, 100000);
    add(RUN, "once", 1, 100000);
    expect(&trial, "too few", "");
    assert_int_equal(trial.comparison.significant, 0);
    trial_end(&trial);
}

static void a_stall_is_noise_and_hides_no_slowdown(void **state)
{
    (void)state;
    struct trial trial = with_background();
    add(RUN, "k", 200, 10000);
    add(RUN, "k", 1, 5000000);
    add(BASELINE, "k", 100, 10000);
    expect(&trial, "within noise", "");
    trial_end(&trial);

    trial = with_background();
    add(RUN, "k", 200, 10560); /* both are the middles of their bins */
    add(BASELINE, "k", 100, 10048);
    add(BASELINE, "k", 1, 5000000);
    expect(&trial, "slower",
           "At the same shape, a launch takes 512 ns more, the shortest and longest tenth aside.");
    trial_end(&trial);
}

static void ranks_that_wait_together_are_one_observation(void **state)
{
    (void)state;
    struct trial trial = with_background();
    static const char *const names[] = {"ncclDevKernel_AllReduce_Sum_f32_RING_LL", "k"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        add(RUN, names[i], 6000, 100000);
        add(RUN, names[i], 14000, 900000);
        add(BASELINE, names[i], 5000, 100000);
        add(BASELINE, names[i], 5000, 900000);
    }
    RUN->processes = BASELINE->processes = 1000;
    trial_compare(&trial);
    assert_false(change_is_significant(trial_find(&trial, names[0])));
    assert_true(change_is_significant(trial_find(&trial, names[1])));
    trial_end(&trial);
}

static void the_gate_weighs_kernels_and_nets_replacements(void **state)
{
    (void)state;
    struct trial trial = with_background();
    add(RUN, "tiny", 200, 2000);
    add(BASELINE, "tiny", 100, 1000);
    add(RUN, "gemm_v2", 200, 100000);
    add(BASELINE, "gemm_v1", 100, 100000);
    trial_compare(&trial);
    double fraction;
    assert_null(comparison_worst(&trial.comparison, &fraction));
    assert_near(comparison_slowdown(&trial.comparison), 0.2 / 80.2, 1e-9);

    add(RUN, "k", 200, 11000);
    add(BASELINE, "k", 100, 10000);
    trial_compare(&trial);
    assert_ptr_equal(comparison_worst(&trial.comparison, &fraction), trial_find(&trial, "k"));
    assert_near(fraction, 0.1, 1e-9);
    trial_end(&trial);
}

static bool spelled_alike(const char *a, const char *b)
{
    struct buf keys[2] = {0};
    spelling_put_key(&keys[0], a);
    spelling_put_key(&keys[1], b);
    bool alike = strcmp(buf_text(&keys[0]), buf_text(&keys[1])) == 0;
    buf_free(&keys[0]);
    buf_free(&keys[1]);
    return alike;
}

static void demanglers_spell_one_kernel_alike_and_two_apart(void **state)
{
    (void)state;
    static const char *const alike[][2] = {
        {"void f<(int)8, (bool)1, A<(unsigned long)2>>(int, T3)",
         "void f<8, true, A<2ul> >(int, A<2ul>)"},
        {"n::<unnamed>::f(const float *)", "n::(anonymous namespace)::f(float const*)"},
        {"void f<void g<int>(const T1 &)::[lambda(int) (instance 12)]>(T1)",
         "void f<g<int>(int const&)::{lambda(int)#12}>(g<int>(int const&)::{lambda(int)#12})"},
        {"void f<(int)-1>()", "void f<-1>()"},
        {"f(const void *, void *)", "f(void const*, void*)"},
        {"gemm.kd", "gemm"},
        {"f(int) [clone .kd]", "f(int)"},
    };
    static const char *const apart[][2] = {
        {"void f<(int)4>()", "void f<8>()"},
        {"void f<(bool)0>()", "void f<true>()"},
        {"f(float*)", "f(double*)"},
        {"f<g()::[lambda() (instance 1)]>()", "f<g()::{lambda()#2}>()"},
        {"a::f()", "b::f()"},
        {"constant", "ant"},
        {"triton_1", "triton_1u"},
        {"f<(((", "f<(( (instance "},
    };
    for (size_t i = 0; i < ARRAY_LEN(alike); i++)
        assert_true(spelled_alike(alike[i][0], alike[i][1]));
    for (size_t i = 0; i < ARRAY_LEN(apart); i++)
        assert_false(spelled_alike(apart[i][0], apart[i][1]));
}

static void spellings_pair_only_where_there_is_no_choice(void **state)
{
    (void)state;
    struct trial trial = trial_begin();
    add(RUN, "void f<4>(int)", 9, 1000);
    add(BASELINE, "void f<(int)4>(T1)", 9, 1000);
    trial_compare(&trial);
    assert_int_equal(trial.comparison.count, 1);
    add(RUN, "void f<4>(long)", 9, 1000);
    trial_compare(&trial);
    assert_int_equal(trial.comparison.count, 3);
    trial_end(&trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thresholds_are_students),
        cmocka_unit_test(moments_come_from_the_histogram),
        cmocka_unit_test(one_frequent_kernel_does_not_move_the_scale),
        cmocka_unit_test(start_up_work_is_not_scaled),
        cmocka_unit_test(the_parts_add_up_to_the_scaled_difference),
        cmocka_unit_test(a_slowdown_shows_among_shapes_that_differ_far_more),
        cmocka_unit_test(new_registers_are_compared_grid_by_grid),
        cmocka_unit_test(another_grid_is_a_change_of_shape_even_when_sampled),
        cmocka_unit_test(another_mix_is_a_change_unless_drops_explain_it),
        cmocka_unit_test(a_trait_that_one_profiler_lacks_is_no_change),
        cmocka_unit_test(missing_launches_are_not_a_change_of_count),
        cmocka_unit_test(a_drift_is_no_change_however_many_launches_show_it),
        cmocka_unit_test(single_launches_are_not_judged),
        cmocka_unit_test(a_stall_is_noise_and_hides_no_slowdown),
        cmocka_unit_test(ranks_that_wait_together_are_one_observation),
        cmocka_unit_test(the_gate_weighs_kernels_and_nets_replacements),
        cmocka_unit_test(demanglers_spell_one_kernel_alike_and_two_apart),
        cmocka_unit_test(spellings_pair_only_where_there_is_no_choice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
