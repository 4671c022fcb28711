#include "daemon/publish/metrics/hottest.h"

#include <stdlib.h>

#include "base/arith.h"
#include "daemon/publish/metrics/exposition.h"

/* The heat of a launch that has no duration, or a shorter one. */
#define LAUNCH_HEAT_MIN NS_PER_US

/* What no scrape has seen has simply never had a series of its own. */
static void unseat(struct hottest *hottest, struct podium *podium, struct hot_series *hot)
{
    sums_add(hot->seat.shown ? &hottest->retired : &hot->job->unseated, &hot->sums);
    hot->job->round += hot->seat.shown;
    podium_remove(podium, &hot->seat);
    free(hot->labels);
    free(hot);
}

static void limit_podium(struct hottest *hottest, struct podium *podium, size_t seats_max)
{
    podium->seats_max = seats_max;
    while (podium->count > seats_max)
        unseat(hottest, podium, (struct hot_series *)podium_coldest(podium));
}

void hottest_set_limit(struct hottest *hottest, size_t kernels_max)
{
    limit_podium(hottest, &hottest->kernels, kernels_max);
    limit_podium(hottest, &hottest->shapes, kernels_max ? HOTTEST_SHAPES : 0);
}

/* NULL without memory. */
static struct hot_series *make_series(struct job_series *job, const struct shape_facts *shape,
                                      bool of_shape)
{
    struct buf labels = {0};
    buf_puts(&labels, shape->kernel->labels);
    if (of_shape)
        label_put_hash(&labels, "shape_id", shape->id);
    if (job->round)
        label_put_number(&labels, "round", job->round);

    struct hot_series *hot =
        calloc(1, sizeof(*hot) + (of_shape ? SHAPE_GPUS_MAX : 0) * sizeof(hot->cells[0]));
    char *text = *buf_text(&labels) ? strdup(labels.data) : NULL;
    buf_free(&labels);
    if (!hot || !text) {
        free(hot);
        free(text);
        return NULL;
    }
    hot->job = job;
    hot->labels = text;
    return hot;
}

/* The series that the launch belongs to, if there is or can now be one. */
static struct hot_series *warm(struct hottest *hottest, struct podium *podium,
                               struct job_series *job, const struct shape_facts *shape,
                               int64_t heat)
{
    bool of_shape = podium == &hottest->shapes;
    uint64_t key = ((of_shape ? shape->id : shape->kernel->id) ^ job->salt) | 1;
    struct seat *seat = podium_find(podium, key);
    if (seat && ((struct hot_series *)seat)->job != job)
        return NULL;
    if (seat) {
        seat->heat = add_saturated(seat->heat, heat);
        return (struct hot_series *)seat;
    }

    struct seat *loser;
    if (!podium_contend(podium, key, heat, &loser))
        return NULL;
    if (loser)
        unseat(hottest, podium, (struct hot_series *)loser);
    struct hot_series *hot = make_series(job, shape, of_shape);
    if (!hot)
        return NULL;
    hot->seat.key = key;
    if (podium_add(podium, &hot->seat) == 0)
        return hot;
    free(hot->labels);
    free(hot);
    return NULL;
}

static struct shape_cell *find_cell(struct hot_series *hot, const struct usage_series *usage)
{
    for (size_t i = 0; i < SHAPE_GPUS_MAX; i++)
        if (hot->cells[i].usage == usage)
            return &hot->cells[i];
    return NULL;
}

static void count_in_cell(struct hot_series *hot, const struct usage_series *usage, double time_ns)
{
    struct shape_cell *cell = find_cell(hot, usage);
    if (!cell)
        cell = find_cell(hot, NULL);
    if (cell)
        *cell = (struct shape_cell){usage, cell->launches + 1, cell->time_ns + time_ns};
}

void hottest_count(struct hottest *hottest, struct usage_series *usage,
                   const struct shape_facts *shape, const struct sums *launch)
{
    struct job_series *job = usage->job;
    double time_ns = launch->of[SUM_TIME];
    int64_t heat = max_i64((int64_t)time_ns, LAUNCH_HEAT_MIN);
    struct hot_series *hot =
        shape->kernel ? warm(hottest, &hottest->kernels, job, shape, heat) : NULL;
    sums_add(hot ? &hot->sums : &job->unseated, launch);

    if (!shape->id || !shape->kernel || time_ns == 0 || !usage->comparable)
        return;
    hot = warm(hottest, &hottest->shapes, job, shape, heat);
    if (hot)
        count_in_cell(hot, usage, time_ns);
}

static void cool_podium(struct podium *podium, int64_t elapsed_ns, int64_t since_ns)
{
    for (size_t i = 0; i < podium->count; i++)
        if (hot_series_at(podium, i)->job->launched_ns < since_ns)
            podium->seats[i]->heat = 0;
    podium_cool(podium, elapsed_ns);
}

void hottest_cool(struct hottest *hottest, int64_t elapsed_ns, int64_t since_ns)
{
    cool_podium(&hottest->kernels, elapsed_ns, since_ns);
    cool_podium(&hottest->shapes, elapsed_ns, since_ns);
}

static void unseat_job(struct hottest *hottest, struct podium *podium, const struct job_series *job)
{
    for (size_t i = podium->count; i-- > 0;)
        if (hot_series_at(podium, i)->job == job)
            unseat(hottest, podium, hot_series_at(podium, i));
}

void hottest_expire(void *context, struct usage_series *usage)
{
    struct hottest *hottest = context;
    for (size_t i = 0; i < hottest->shapes.count; i++) {
        struct shape_cell *cell = find_cell(hot_series_at(&hottest->shapes, i), usage);
        if (cell)
            *cell = (struct shape_cell){0};
    }
    if (usage->job->usages)
        return;
    unseat_job(hottest, &hottest->kernels, usage->job);
    unseat_job(hottest, &hottest->shapes, usage->job);
    sums_add(&hottest->retired, &usage->job->unseated);
}

void hottest_free(struct hottest *hottest)
{
    hottest_set_limit(hottest, 0);
    podium_free(&hottest->kernels);
    podium_free(&hottest->shapes);
}
