/* The names and meanings of the series about launches. docs/prometheus.md has the same. */
#include <stdio.h>

#include "base/array.h"
#include "daemon/publish/metrics/activity.h"
#include "daemon/publish/metrics/exposition.h"

#define UNSEATED_LABELS "kernel=\"" FOLDED_NAME "\",kernel_id=\"other\""
#define RETIRED_LABELS "kernel=\"(retired series)\",kernel_id=\"retired\""

static const struct {
    const char *name;
    const char *help;
    enum sum needs; /* without which it is unknown; SUMS: nothing */
} sum_kinds[SUMS] = {
    [SUM_LAUNCHES] = {"launches_total", "Launches", SUMS},
    [SUM_TIME] = {"time_seconds_total", "The sum of the durations of launches", SUMS},
    [SUM_THEORETICAL] = {"theoretical_occupancy_weighted_seconds_total",
                         "Theoretical occupancy times duration", SUM_THEORETICAL_TIME},
    [SUM_THEORETICAL_TIME] = {"theoretical_occupancy_known_seconds_total",
                              "The time of launches with a theoretical occupancy",
                              SUM_THEORETICAL_TIME},
    [SUM_ACHIEVED] = {"achieved_occupancy_weighted_seconds_total",
                      "Achieved occupancy times duration", SUM_ACHIEVED_TIME},
    [SUM_ACHIEVED_TIME] = {"achieved_occupancy_known_seconds_total",
                           "The time of launches with an achieved occupancy", SUM_ACHIEVED_TIME},
};

struct sum_family {
    struct family family;
    enum sum sum;
    char name[96];
    char help[128];
};

static void begin_sum(struct sum_family *sums, struct buf *out, const char *prefix,
                      const char *scope, enum sum sum)
{
    *sums = (struct sum_family){.family = {out, sums->name, .help = sums->help}, .sum = sum};
    (void)snprintf(sums->name, sizeof(sums->name), "%s_%s", prefix, sum_kinds[sum].name);
    (void)snprintf(sums->help, sizeof(sums->help), "%s, %s.", sum_kinds[sum].help, scope);
}

static double seconds(double ns)
{
    return ns / (double)NS_PER_SECOND;
}

static void put_sum(struct sum_family *family, const char *const *labels, const struct sums *sums)
{
    enum sum needs = sum_kinds[family->sum].needs;
    double value = sums->of[family->sum];
    if (needs == SUMS || sums->of[needs] > 0)
        family_put(&family->family, labels, family->sum == SUM_LAUNCHES ? value : seconds(value));
}

static void put_node(const struct activity *activity, struct buf *out)
{
    for (enum sum sum = SUM_LAUNCHES; sum <= SUM_TIME; sum++) {
        struct sum_family family;
        begin_sum(&family, out, "kstat", "on the node", sum);
        put_sum(&family, NULL, &activity->total);
    }

    struct family dropped = {out, "kstat_dropped_launches_total",
                             .help = "Launches that are known to be lost, by cause."};
    for (uint32_t cause = 0; cause < HOLE_CAUSES; cause++) {
        bool drops =
            cause == HOLE_BUFFER_FULL || cause == HOLE_SOURCE_DROP || cause == HOLE_ROLLED_BACK;
        char label[64];
        (void)snprintf(label, sizeof(label), "cause=\"%s\"", hole_cause_name(cause));
        if (drops || activity->dropped[cause] > 0)
            family_put(&dropped, LABELS(label), activity->dropped[cause]);
    }
}

static void put_gpus(const struct census *census, struct buf *out)
{
    struct family families[] = {
        {out, "kstat_gpu_launches_total", .help = "Launches, by GPU."},
        {out, "kstat_gpu_busy_seconds_total",
         .help = "Time in which any kernel ran on the GPU. It never grows faster than time."},
        {out, "kstat_gpu_busy_lag_seconds",
         .help = "Busy time that has arrived, and that the counter has yet to catch up with."},
        {out, "kstat_gpu_unplaced_seconds_total",
         .help = "Kernel time that came too late or too early to be counted as busy."},
    };
    for (size_t i = 0; i < ARRAY_LEN(families); i++) {
        for (const struct gpu_series *gpu = census->gpus; gpu; gpu = gpu->next) {
            const double values[] = {gpu->launches, seconds((double)gpu->busy.shown_ns),
                                     seconds((double)gpu->busy.owed_ns),
                                     seconds((double)gpu->busy.unplaced_ns)};
            family_put(&families[i], LABELS(gpu->labels), values[i]);
        }
    }
}

static void put_jobs(const struct census *census, struct buf *out)
{
    struct family families[] = {
        {out, "kstat_job_busy_seconds_total",
         .help = "Time in which any kernel of the job ran on the GPU."},
        {out, "kstat_job_processes",
         .help = "Running processes of the job that have launched a kernel on the GPU."},
        {out, "kstat_job_unobserved_processes",
         .help = "Those of them that are paused, duty-cycled or no longer captured."},
    };
    for (size_t i = 0; i < ARRAY_LEN(families); i++) {
        for (const struct usage_series *usage = census->usages; usage; usage = usage->next) {
            const double values[] = {seconds((double)usage->busy.shown_ns),
                                     (double)usage->processes, (double)usage->unobserved};
            family_put(&families[i], LABELS(usage->gpu->labels, usage->job->labels), values[i]);
        }
    }
    for (enum sum sum = 0; sum < SUMS; sum++) {
        struct sum_family family;
        begin_sum(&family, out, "kstat_job", "by job and GPU", sum);
        for (const struct usage_series *usage = census->usages; usage; usage = usage->next)
            put_sum(&family, LABELS(usage->gpu->labels, usage->job->labels), &usage->sums);
    }
}

/* Each value of the retired sums is a series of its own, named by its launches. Such a series never
 * changes, so it completes a sum of counters and adds nothing to a sum of their rates. */
static void put_kernels(const struct activity *activity, struct buf *out)
{
    const struct podium *kernels = &activity->hottest.kernels;
    const struct sums *retired = &activity->hottest.retired;
    char round[48] = "";
    if (retired->of[SUM_LAUNCHES] > 0)
        (void)snprintf(round, sizeof(round), "round=\"%.0f\"", retired->of[SUM_LAUNCHES]);

    for (enum sum sum = 0; sum < SUMS; sum++) {
        struct sum_family family;
        begin_sum(&family, out, "kstat_kernel", "by job and kernel", sum);
        for (size_t i = 0; i < kernels->count; i++) {
            const struct hot_series *hot = hot_series_at(kernels, i);
            put_sum(&family, LABELS(hot->job->labels, hot->labels), &hot->sums);
        }
        for (const struct job_series *job = activity->census.jobs; job; job = job->next)
            put_sum(&family, LABELS(job->labels, UNSEATED_LABELS), &job->unseated);
        put_sum(&family, LABELS(RETIRED_LABELS, round), retired);
    }
}

static void put_shapes(const struct podium *shapes, struct family *family, bool time)
{
    for (size_t i = 0; i < shapes->count; i++) {
        const struct hot_series *hot = hot_series_at(shapes, i);
        for (const struct shape_cell *cell = hot->cells; cell < hot->cells + SHAPE_GPUS_MAX; cell++)
            if (cell->usage)
                family_put(family, LABELS(cell->usage->gpu->labels, hot->job->labels, hot->labels),
                           time ? seconds(cell->time_ns) : cell->launches);
    }
}

static void mark_shown(struct podium *podium)
{
    for (size_t i = 0; i < podium->count; i++)
        podium->seats[i]->shown = true;
}

/* Launches arrive in batches, and a long one at its end. Held to the time between two scrapes, busy
 * time is a share of it all the same. */
static void advance_busy(struct activity *activity, int64_t steady_ns)
{
    int64_t elapsed_ns = activity->shown_ns ? steady_ns - activity->shown_ns : BUSY_OWED_MAX_NS;
    activity->shown_ns = steady_ns;
    for (struct gpu_series *gpu = activity->census.gpus; gpu; gpu = gpu->next)
        busy_union_advance(&gpu->busy, elapsed_ns);
    for (struct usage_series *usage = activity->census.usages; usage; usage = usage->next)
        busy_union_advance(&usage->busy, elapsed_ns);
}

void activity_show(struct activity *activity, int64_t steady_ns, struct buf *out)
{
    struct hottest *hottest = &activity->hottest;
    struct family launches = {out, "kstat_shape_launches_total",
                              .help = "Timed launches of a hot shape that waits for no peer."};
    struct family time = {out, "kstat_shape_time_seconds_total",
                          .help = "The sum of the durations of those launches."};

    activity_sweep(activity, steady_ns);
    advance_busy(activity, steady_ns);
    put_node(activity, out);
    put_gpus(&activity->census, out);
    put_jobs(&activity->census, out);
    put_kernels(activity, out);
    put_shapes(&hottest->shapes, &launches, false);
    put_shapes(&hottest->shapes, &time, true);
    mark_shown(&hottest->kernels);
    mark_shown(&hottest->shapes);
}
