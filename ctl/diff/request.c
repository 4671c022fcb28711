#include "ctl/diff/request.h"

#include <stdlib.h>

#include "base/arith.h"
#include "ctl/options.h"

int diff_request_set_percent(const struct option_value *value, struct error *error)
{
    char *end;
    double percent = strtod(value->text, &end);
    size_t len = strspn(value->text, "0123456789.");
    if (len == 0 || end != value->text + len || (*end && strcmp(end, "%") != 0) || percent > 1e9)
        return error_set(error, -EINVAL, "give a percentage such as 5 or 2.5");
    *(double *)value->field = percent / 100;
    return 0;
}

static bool has_edge(const struct filter *filter)
{
    return filter->since_ns != FILTER_ANY || filter->until_ns != FILTER_ANY;
}

static bool is_another_run(const struct options *options)
{
    const struct filter *own = &options->filter;
    const struct filter *against = &options->diff.against;
    return (against->job && (!own->job || strcmp(own->job, against->job) != 0)) ||
           (against->pid != FILTER_ANY && against->pid != own->pid);
}

static bool differs_in_time_alone(const struct options *options)
{
    const struct filter *against = &options->diff.against;
    return !is_another_run(options) && against->rank == FILTER_ANY && !against->gpu;
}

int diff_request_check(const struct options *options, struct error *error)
{
    const struct filter *against = &options->diff.against;
    if (filter_is_all(against))
        return error_set(error, -EINVAL,
                         "name the baseline with --against-job, --against-since, --against-until, "
                         "--against-rank, --against-gpu or --against-pid");
    if (against->until_ns != FILTER_ANY && against->since_ns > against->until_ns)
        return error_set(error, -EINVAL, "--against-since is later than --against-until");
    if (differs_in_time_alone(options) && against->since_ns != FILTER_ANY &&
        against->until_ns == FILTER_ANY && !has_edge(&options->filter) && !options->window)
        return error_set(error, -EINVAL,
                         "say where the baseline ends and the run begins, with --against-until or "
                         "--since");
    return 0;
}

static void choose_processes(const struct options *options, struct filter *baseline)
{
    const struct filter *against = &options->diff.against;
    if (against->job && is_another_run(options))
        baseline->pid = FILTER_ANY;
    if (against->job || against->pid != FILTER_ANY)
        baseline->job = against->job;

    /* Each of the three names a place, and the run's other two would contradict it. */
    if (against->rank != FILTER_ANY || against->gpu || against->pid != FILTER_ANY) {
        baseline->rank = against->rank;
        baseline->gpu = against->gpu;
        baseline->pid = against->pid;
    }
}

/* The baseline is as long as the run, and stops where that starts. */
static void close_window(const struct filter *run, int64_t now_ns, struct filter *baseline)
{
    int64_t since_ns = run->window_ns != FILTER_ANY ? now_ns - run->window_ns : run->since_ns;
    int64_t until_ns = run->until_ns != FILTER_ANY ? run->until_ns : now_ns;
    if (since_ns < 0 || until_ns <= since_ns)
        return;

    int64_t length_ns = until_ns - since_ns;
    if (baseline->until_ns == FILTER_ANY) {
        baseline->until_ns = add_saturated(baseline->since_ns, length_ns);
        if (baseline->since_ns < since_ns)
            baseline->until_ns = min_i64(baseline->until_ns, since_ns);
    } else if (baseline->since_ns == FILTER_ANY && baseline->until_ns > length_ns) {
        baseline->since_ns = baseline->until_ns - length_ns;
    }
}

/* A run with no start of its own starts where the baseline ends. */
static void keep_apart(struct filter *run, const struct filter *baseline)
{
    if (run->since_ns != FILTER_ANY || run->window_ns != FILTER_ANY)
        return;
    if (run->until_ns == FILTER_ANY || run->until_ns > baseline->until_ns)
        run->since_ns = baseline->until_ns;
}

void diff_request_filters(const struct options *options, struct filter *run,
                          struct filter *baseline)
{
    const struct filter *against = &options->diff.against;
    *run = options->filter;
    run->kernel = NULL;
    *baseline = *run;
    choose_processes(options, baseline);
    if (!has_edge(against))
        return;

    baseline->since_ns = against->since_ns;
    baseline->until_ns = against->until_ns;
    baseline->window_ns = FILTER_ANY;
    if (is_another_run(options))
        return;
    close_window(run, options->now_ns, baseline);
    if (differs_in_time_alone(options))
        keep_apart(run, baseline);
}

bool diff_request_widen(const struct options *options, struct filter *baseline)
{
    if (!is_another_run(options) || has_edge(&options->diff.against) ||
        (!has_edge(baseline) && baseline->window_ns == FILTER_ANY))
        return false;
    baseline->since_ns = baseline->until_ns = baseline->window_ns = FILTER_ANY;
    return true;
}
