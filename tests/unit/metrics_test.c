/* The series about launches, with time as an argument. */
#include "tests/unit/unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/dict.h"
#include "base/random.h"
#include "daemon/publish/metrics/activity.h"
#include "daemon/publish/metrics/exposition.h"

#define WALL_NS (INT64_C(1750000000) * NS_PER_SECOND)

enum {
    KERNELS = 300,
};

struct node {
    struct activity activity;
    int64_t now_ns;
    struct shape_facts shapes[KERNELS]; /* shape n is of the kernel "kn" */
    struct buf page;
    struct dict last; /* each counter that was ever shown, and its value */
};

static int setup(void **state)
{
    struct node *node = *state = calloc(1, sizeof(*node));
    node->now_ns = NS_PER_HOUR;
    node->last = DICT_OF(double);
    activity_set_limits(&node->activity, &(struct activity_limits){4, 16, 5 * NS_PER_MINUTE});
    for (uint64_t n = 0; n < KERNELS; n++) {
        struct kernel_facts *kernel = calloc(1, sizeof(*kernel) + 32);
        kernel->id = (n + 1) * 2;
        (void)snprintf(kernel->labels, 32, "kernel=\"k%d\"", (int)n);
        node->shapes[n] = (struct shape_facts){kernel, kernel->id, n % 2 ? 0.5 : UNKNOWN};
    }
    return 0;
}

static int teardown(void **state)
{
    struct node *node = *state;
    for (struct usage_series *usage = node->activity.census.usages; usage; usage = usage->next)
        usage->processes = 0;
    activity_free(&node->activity);
    for (size_t n = 0; n < KERNELS; n++)
        free((void *)node->shapes[n].kernel);
    buf_free(&node->page);
    dict_free(&node->last);
    free(node);
    return 0;
}

static struct usage_series *join(struct node *node, int64_t uid, int job, int gpu)
{
    char job_labels[64];
    char uuid[32];
    char gpu_labels[64];
    (void)snprintf(job_labels, sizeof(job_labels), "hpc_job=\"%d\",uid=\"%d\"", job, (int)uid);
    (void)snprintf(uuid, sizeof(uuid), "GPU-%d", gpu);
    (void)snprintf(gpu_labels, sizeof(gpu_labels), "UUID=\"%s\"", uuid);
    return census_join(&node->activity.census, &(struct claim){uid, job_labels, uuid, gpu_labels});
}

/* It ends now. */
static void run(struct node *node, struct usage_series *usage, size_t kernel, int64_t duration_ns)
{
    struct instant now = {node->now_ns, WALL_NS + node->now_ns};
    struct launch launch = {now.wall_ns - duration_ns, duration_ns, .achieved = UNKNOWN};
    activity_count(&node->activity, usage, &(struct counted_launch){&launch, &node->shapes[kernel]},
                   1, now);
}

/* Of the samples that start with the text. UNKNOWN if there is none. */
static double total(struct node *node, const char *start)
{
    double sum = UNKNOWN;
    for (const char *line = buf_text(&node->page); *line; line = strchr(line, '\n') + 1)
        if (strncmp(line, start, strlen(start)) == 0)
            sum = (sum < 0 ? 0 : sum) + strtod(memrchr(line, ' ', strcspn(line, "\n")), NULL);
    return sum;
}

/* Every scrape checks that no counter is there twice or has gone down, and that kernels add up.
 * What is retired was counted before, so none of its series may have a rate. */
static void scrape(struct node *node, int64_t after_ns)
{
    struct dict seen = DICT_OF(bool);
    node->now_ns += after_ns;
    buf_clear(&node->page);
    activity_show(&node->activity, node->now_ns, &node->page);
    for (const char *line = buf_text(&node->page); *line; line = strchr(line, '\n') + 1) {
        const char *value = memrchr(line, ' ', strcspn(line, "\n"));
        size_t len = (size_t)(value - line);
        bool added;
        if (*line == '#' || !memmem(line, len, "_total", 6))
            continue;
        assert_true(dict_add(&seen, line, len, &added) && added);
        double *last = dict_add(&node->last, line, len, &added);
        if (!added && memmem(line, len, "\"retired\"", 9) && strtod(value, NULL) != *last)
            fail_msg("%.*s changed from %g", (int)len, line, *last);
        if (strtod(value, NULL) < *last)
            fail_msg("%.*s went down from %g", (int)len, line, *last);
        *last = strtod(value, NULL);
    }
    dict_free(&seen);
    assert_true(total(node, "kstat_kernel_launches_total") == total(node, "kstat_launches_total"));
    double seconds = total(node, "kstat_time_seconds_total");
    assert_true(fabs(total(node, "kstat_kernel_time_seconds_total") - seconds) <= seconds * 1e-12);
}

static bool shows(struct node *node, const char *text)
{
    return strstr(buf_text(&node->page), text) != NULL;
}

static void counters_never_go_down_while_kernels_and_jobs_come_and_go(void **state)
{
    struct node *node = *state;
    struct usage_series *usages[3] = {join(node, 1, 0, 0), join(node, 1, 1, 0), NULL};
    uint64_t seed = 1;
    int launches = 0;
    for (int step = 0; step < 600; step++) {
        if (step % 40 == 0) {
            if (usages[2])
                census_leave(usages[2], node->now_ns);
            usages[2] = join(node, 2, 2 + step, 1);
        }
        for (int i = 0; i < 50; i++, launches++) {
            size_t kernel = i % 2 ? (size_t)step / 50 % 3 * 2 + (size_t)i % 4 / 2
                                  : random_below(&seed, KERNELS);
            run(node, usages[random_below(&seed, 3)], kernel, i % 2 ? NS_PER_MS : 1000);
        }
        scrape(node, 30 * NS_PER_SECOND);
        assert_true(node->activity.hottest.kernels.count <= 4);
    }
    assert_true(total(node, "kstat_launches_total") == launches);
    assert_true(shows(node, "round="));
    assert_true(total(node, "kstat_kernel_launches_total{kernel=\"(retired") > 0);
}

static void the_hottest_kernel_gets_a_series_however_late_it_comes(void **state)
{
    struct node *node = *state;
    struct usage_series *usage = join(node, 1, 0, 0);
    for (size_t kernel = 0; kernel < KERNELS - 1; kernel++)
        run(node, usage, kernel, (int64_t)(kernel + 1) * NS_PER_US);
    scrape(node, NS_PER_SECOND);
    assert_true(total(node, "kstat_kernel_launches_total{kernel=\"(retired") == 0);

    run(node, usage, KERNELS - 1, NS_PER_SECOND);
    scrape(node, NS_PER_SECOND);
    assert_true(total(node, "kstat_kernel_time_seconds_total{hpc_job=\"0\",uid=\"1\","
                            "kernel=\"k299\"") == 1);
}

static void series_change_hands_only_so_often(void **state)
{
    struct node *node = *state;
    struct usage_series *usage = join(node, 1, 0, 0);
    for (size_t kernel = 0; kernel < 30; kernel++) {
        run(node, usage, kernel, NS_PER_US << kernel);
        scrape(node, NS_PER_SECOND);
    }
    assert_true(shows(node, "kernel_launches_total{hpc_job=\"0\",uid=\"1\",kernel=\"k7\""));
    assert_false(shows(node, "kernel_launches_total{hpc_job=\"0\",uid=\"1\",kernel=\"k29\""));

    scrape(node, PODIUM_TURNOVER_NS / 4);
    run(node, usage, 29, 1);
    scrape(node, 0);
    assert_true(shows(node, "kernel_launches_total{hpc_job=\"0\",uid=\"1\",kernel=\"k29\""));
}

static void contenders_are_bounded_and_the_hot_one_is_remembered(void **state)
{
    (void)state;
    struct seat seat = {.key = 1};
    struct seat *loser = NULL;
    struct podium podium = {.seats_max = 1};
    assert_true(podium_contend(&podium, 1, NS_PER_SECOND, &loser));
    assert_int_equal(podium_add(&podium, &seat), 0);

    assert_false(podium_contend(&podium, 2, 3 * NS_PER_SECOND / 2, &loser));
    for (uint64_t key = 3; key < 64 * PODIUM_CONTENDERS_MAX; key++)
        assert_false(podium_contend(&podium, key, 1000, &loser));
    assert_true(podium.contenders.count <= PODIUM_CONTENDERS_MAX);
    assert_true(podium_contend(&podium, 2, NS_PER_SECOND, &loser));
    assert_ptr_equal(loser, &seat);
    podium_free(&podium);
}

static void many_slight_launches_win_a_seat_at_about_their_sum(void **state)
{
    (void)state;
    struct seat seat = {.key = 1};
    struct seat *loser = NULL;
    struct podium podium = {.seats_max = 1};
    assert_true(podium_contend(&podium, 1, 50 * NS_PER_MS, &loser));
    assert_int_equal(podium_add(&podium, &seat), 0);

    int launches = 0;
    while (launches < 200000 && !podium_contend(&podium, 2, NS_PER_US, &loser))
        launches++;
    assert_in_range(launches, 95000, 105000);
    podium_free(&podium);
}

static void a_job_expires_once_its_last_process_has_been_gone_for_long_enough(void **state)
{
    struct node *node = *state;
    struct usage_series *usage = join(node, 1, 7, 0);
    run(node, usage, 1, 1000);
    scrape(node, NS_PER_DAY);
    census_leave(usage, node->now_ns);
    scrape(node, 5 * NS_PER_MINUTE - NS_PER_SECOND);
    assert_true(total(node, "kstat_job_launches_total") == 1);
    assert_true(total(node, "kstat_job_processes") == 0);

    scrape(node, NS_PER_SECOND);
    assert_false(shows(node, "hpc_job") || shows(node, "UUID"));
    assert_true(total(node, "kstat_launches_total") == 1);
}

static void invented_jobs_and_gpus_are_capped_and_leave_room_for_another_user(void **state)
{
    struct node *node = *state;
    for (int i = 0; i < 500; i++)
        run(node, join(node, 1, i, i), 0, 1000);
    assert_false(census_is_folded(join(node, 2, 0, 0)));
    scrape(node, 0);
    assert_true(total(node, "kstat_job_launches_total") == 500);
    assert_true(total(node, "kstat_gpu_launches_total{UUID=\"other\"") == 500 - CENSUS_GPUS_MAX);
    assert_true(shows(node, "hpc_job=\"11\"") && !shows(node, "hpc_job=\"12\""));
}

static void busy_time_of_a_shared_gpu_never_outruns_the_clock(void **state)
{
    struct node *node = *state;
    struct usage_series *usages[] = {join(node, 1, 0, 0), join(node, 2, 1, 0)};
    scrape(node, 0);
    run(node, usages[0], 0, 25 * NS_PER_SECOND);
    run(node, usages[1], 0, 20 * NS_PER_SECOND);
    for (int step = 1; step <= 4; step++) {
        scrape(node, 10 * NS_PER_SECOND);
        double busy = step < 3 ? 10 * step : 25;
        assert_true(total(node, "kstat_gpu_busy_seconds_total") == busy);
        assert_true(total(node, "kstat_gpu_busy_lag_seconds") == 25 - busy);
    }
    assert_true(total(node, "kstat_job_busy_seconds_total") == 45);

    run(node, usages[0], 0, 300 * NS_PER_DAY);
    scrape(node, NS_PER_SECOND);
    assert_true(total(node, "kstat_gpu_busy_lag_seconds") == 3600);
}

static int by_start(const void *a, const void *b)
{
    return (int)(((const struct time_span *)a)->from_ns - ((const struct time_span *)b)->from_ns);
}

/* Spans that come out of order, against a map of every nanosecond. Returns what is missing. */
static int64_t unite(struct busy_union *busy, size_t bytes_max)
{
    enum {
        BATCHES = 400,
        BATCH = 20,
        STRIDE = 500,
        DISORDER = 5000
    };
    static bool covered[BATCHES * STRIDE + 2 * DISORDER];
    struct time_span items[BATCH];
    struct time_spans scratch = {0};
    uint64_t seed = 2;
    int64_t truth = 0;
    for (int64_t batch = 0; batch < BATCHES; batch++) {
        for (size_t i = 0; i < BATCH; i++) {
            items[i].from_ns = batch * STRIDE + random_below(&seed, DISORDER);
            items[i].until_ns = items[i].from_ns + random_below(&seed, i ? 20 : 200);
            memset(covered + items[i].from_ns, 1, (size_t)(items[i].until_ns - items[i].from_ns));
        }
        qsort(items, BATCH, sizeof(*items), by_start);
        busy_union_add(busy, &(struct time_spans){items, BATCH, BATCH}, WALL_NS, &scratch);
        busy_union_trim(busy, bytes_max);
        assert_true(busy->len <= bytes_max);
    }
    for (size_t ns = 0; ns < sizeof(covered); ns++)
        truth += covered[ns];
    free(scratch.items);
    busy_union_trim(busy, 0);
    return truth - busy->owed_ns;
}

static void a_union_is_exact_or_short_by_no_more_than_it_says(void **state)
{
    (void)state;
    struct busy_union roomy = {0};
    assert_int_equal(unite(&roomy, 1000), 0);
    assert_int_equal(roomy.unplaced_ns, 0);

    struct busy_union tight = {0};
    int64_t missing_ns = unite(&tight, 80);
    assert_in_range(missing_ns, 1, tight.unplaced_ns);
}

/* Two processes of each GPU launch 5,000 kernels a second each, and one reports 2 s late. */
static void eight_busy_gpus_are_exact_in_a_few_megabytes(void **state)
{
    enum {
        GPUS = 8,
        BATCH = 1250,
        BATCHES = 32,
        LATE_BATCHES = 8
    };
    struct node *node = *state;
    static struct launch launches[BATCH];
    static struct counted_launch counted[BATCH];
    struct usage_series *usages[GPUS];
    for (int gpu = 0; gpu < GPUS; gpu++)
        usages[gpu] = join(node, 1, 0, gpu);
    for (int64_t step = 0; step < 2 * BATCHES; step++) {
        int64_t batch = step / 2 - step % 2 * LATE_BATCHES;
        for (int64_t i = 0; i < BATCH; i++) {
            int64_t start_ns = WALL_NS + ((batch * BATCH + i) * 2 + step % 2) * 100 * NS_PER_US;
            launches[i] = (struct launch){start_ns, 60 * NS_PER_US, .achieved = UNKNOWN};
            counted[i] = (struct counted_launch){&launches[i], &node->shapes[0]};
        }
        node->now_ns += 125 * NS_PER_MS;
        for (int gpu = 0; gpu < GPUS; gpu++)
            activity_count(&node->activity, usages[gpu], counted, BATCH,
                           (struct instant){node->now_ns, WALL_NS + node->now_ns});
    }

    size_t bytes = 0;
    for (int gpu = 0; gpu < GPUS; gpu++) {
        const struct busy_union *busy = &usages[gpu]->gpu->busy;
        assert_true(busy->horizon_ns > 0);
        assert_int_equal(busy->owed_ns, 60 * NS_PER_US * 2 * BATCHES * BATCH);
        bytes += busy->capacity + usages[gpu]->busy.capacity;
    }
    assert_in_range(bytes, 1, 5 << 20);
}

static void neither_the_future_nor_a_clock_that_steps_back_hides_the_present(void **state)
{
    (void)state;
    struct busy_union busy = {0};
    struct time_spans scratch = {0};
    const int64_t starts[] = {WALL_NS + NS_PER_DAY, WALL_NS, WALL_NS - NS_PER_HOUR};
    const int64_t clocks[] = {WALL_NS, WALL_NS, WALL_NS - NS_PER_HOUR};
    for (size_t i = 0; i < 3; i++) {
        struct time_span span = {starts[i], starts[i] + 10};
        busy_union_add(&busy, &(struct time_spans){&span, 1, 1}, clocks[i], &scratch);
        busy_union_trim(&busy, 0);
        assert_int_equal(busy.owed_ns, 10 * i);
    }
    assert_int_equal(busy.unplaced_ns, 10);
    free(scratch.items);
}

static void a_label_is_cut_between_characters_and_escaped(void **state)
{
    (void)state;
    struct buf list = {0};
    label_put(&list, "a", "\"\\\xff", 20);
    label_put(&list, "none", "", 20);
    label_put(&list, "b", "核核核", 8);
    label_put(&list, "c", "核核核", 9);
    assert_string_equal(buf_text(&list), "a=\"\\\"\\\\\\\\xff\",b=\"核核...\",c=\"核核核\"");
    buf_free(&list);
}

#define NODE_TEST(name) cmocka_unit_test_setup_teardown(name, setup, teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        NODE_TEST(counters_never_go_down_while_kernels_and_jobs_come_and_go),
        NODE_TEST(the_hottest_kernel_gets_a_series_however_late_it_comes),
        NODE_TEST(series_change_hands_only_so_often),
        cmocka_unit_test(contenders_are_bounded_and_the_hot_one_is_remembered),
        cmocka_unit_test(many_slight_launches_win_a_seat_at_about_their_sum),
        NODE_TEST(a_job_expires_once_its_last_process_has_been_gone_for_long_enough),
        NODE_TEST(invented_jobs_and_gpus_are_capped_and_leave_room_for_another_user),
        NODE_TEST(busy_time_of_a_shared_gpu_never_outruns_the_clock),
        cmocka_unit_test(a_union_is_exact_or_short_by_no_more_than_it_says),
        NODE_TEST(eight_busy_gpus_are_exact_in_a_few_megabytes),
        cmocka_unit_test(neither_the_future_nor_a_clock_that_steps_back_hides_the_present),
        cmocka_unit_test(a_label_is_cut_between_characters_and_escaped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
