#include "daemon/publish/metrics/activity.h"

#include <stdlib.h>

#include "base/array.h"

#define SWEEP_PERIOD_NS (250 * NS_PER_MS)

/* After so long without a launch, a job's kernels give way to any other. */
#define COLD_NS NS_PER_MINUTE

void activity_set_limits(struct activity *activity, const struct activity_limits *limits)
{
    hottest_set_limit(&activity->hottest, (size_t)limits->kernels);
    activity->census.usages_max = (size_t)limits->usages;
    activity->expire_ns = limits->expire_ns;
}

static struct sums sums_of(const struct counted_launch *counted)
{
    const struct launch *launch = counted->launch;
    double time_ns = (double)(launch_end_ns(launch) - launch->start_ns);
    double theoretical_ns = counted->shape->theoretical >= 0 ? time_ns : 0;
    double achieved_ns = launch->achieved >= 0 ? time_ns : 0;
    return (struct sums){{
        [SUM_LAUNCHES] = 1,
        [SUM_TIME] = time_ns,
        [SUM_THEORETICAL] = theoretical_ns * counted->shape->theoretical,
        [SUM_THEORETICAL_TIME] = theoretical_ns,
        [SUM_ACHIEVED] = achieved_ns * launch->achieved / OCCUPANCY_ONE,
        [SUM_ACHIEVED_TIME] = achieved_ns,
    }};
}

static void count_busy(struct activity *activity, struct usage_series *usage,
                       const struct counted_launch *launches, size_t count, int64_t wall_ns)
{
    struct time_spans *spans = &activity->spans;
    if (array_reserve(&spans->items, &spans->capacity, count, sizeof(*spans->items)) < 0)
        return;
    for (spans->count = 0; spans->count < count; spans->count++) {
        const struct launch *launch = launches[spans->count].launch;
        spans->items[spans->count] = (struct time_span){launch->start_ns, launch_end_ns(launch)};
    }
    struct busy_union *unions[] = {&usage->busy, &usage->gpu->busy};
    for (size_t i = 0; i < ARRAY_LEN(unions); i++) {
        busy_union_add(unions[i], spans, wall_ns, &activity->scratch);
        busy_union_trim(unions[i], activity->census.union_bytes);
    }
}

void activity_count(struct activity *activity, struct usage_series *usage,
                    const struct counted_launch *launches, size_t count, struct instant now)
{
    struct sums all = {0};
    for (size_t i = 0; i < count; i++) {
        struct sums one = sums_of(&launches[i]);
        sums_add(&all, &one);
        if (usage)
            hottest_count(&activity->hottest, usage, launches[i].shape, &one);
    }
    sums_add(&activity->total, &all);
    sums_add(usage ? &usage->sums : &activity->hottest.retired, &all);
    if (!usage || !count)
        return;

    usage->gpu->launches += (double)count;
    usage->launched_ns = usage->gpu->launched_ns = usage->job->launched_ns = now.steady_ns;
    activity_sweep(activity, now.steady_ns);
    count_busy(activity, usage, launches, count, now.wall_ns);
}

void activity_sweep(struct activity *activity, int64_t steady_ns)
{
    int64_t elapsed_ns = activity->swept_ns ? steady_ns - activity->swept_ns : 0;
    if (activity->swept_ns && elapsed_ns < SWEEP_PERIOD_NS)
        return;
    activity->swept_ns = steady_ns;
    census_expire(&activity->census, steady_ns - activity->expire_ns, hottest_expire,
                  &activity->hottest);
    census_share_spans(&activity->census, steady_ns);
    hottest_cool(&activity->hottest, elapsed_ns, steady_ns - COLD_NS);
}

void activity_free(struct activity *activity)
{
    hottest_free(&activity->hottest);
    census_free(&activity->census);
    free(activity->spans.items);
    free(activity->scratch.items);
}
