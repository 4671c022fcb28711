#include "ctl/report/report.h"

#include <unistd.h>

#include "base/arith.h"
#include "ctl/extent.h"
#include "ctl/nearby.h"
#include "ctl/report/timeline.h"
#include "ctl/summary.h"

/* libkstat holds a launch back for a quarter of this at most. */
#define SETTLING_NS NS_PER_SECOND

/* An open end closes at the present and not at the last launch, since the holes after that belong
 * to the answer too. An open start stays open: it does not move. */
static int pin_window(struct report *report, struct invocation *invocation)
{
    struct filter *pinned = &report->pinned;
    struct coverage answered = {0};
    int rc = question_list(invocation, "jobs", report->jobs, &answered);
    if (rc < 0)
        return rc;

    int64_t now_ns = clock_wall_ns();
    int64_t until_ns = now_ns;
    bool running = false;
    for (size_t i = 0; i < json_array_size(report->jobs); i++) {
        const json_t *job = json_array_get(report->jobs, i);
        until_ns = max_i64(until_ns, add_saturated(row_number(job, "end_ns"), 1));
        running |= row_number(job, "running") > 0;
    }
    if (pinned->window_ns != FILTER_ANY) {
        pinned->since_ns = answered.since_ns;
        pinned->window_ns = FILTER_ANY;
        until_ns = min_i64(until_ns, answered.until_ns);
    }
    if (pinned->until_ns == FILTER_ANY || pinned->until_ns > until_ns)
        pinned->until_ns = max_i64(until_ns, pinned->since_ns);

    if (running && pinned->until_ns > now_ns - SETTLING_NS)
        (void)sleep(SETTLING_NS / NS_PER_SECOND);
    return 0;
}

/* As in `history`, an open end is drawn in to the launches: the time since is no time spent idle.
 */
static int ask_timeline(struct report *report, struct invocation *invocation,
                        const struct filter *given)
{
    struct filter filter = report->pinned;
    if (given->until_ns == FILTER_ANY && given->window_ns == FILTER_ANY && !report_is_empty(report))
        filter.until_ns =
            min_i64(filter.until_ns, add_saturated(row_number(report->summary, "end_ns"), 1));

    struct coverage coverage = {0};
    int rc = timeline_ask(invocation, &filter, &report->timeline, &coverage);
    coverage_add_losses(&report->coverage, &coverage);
    return rc;
}

static int ask_all(struct report *report, struct invocation *invocation, const struct filter *given)
{
    int rc = summary_ask(invocation, &report->summary, &report->coverage);
    if (rc == 0)
        rc = ask_timeline(report, invocation, given);
    if (rc == 0)
        rc = stragglers_find(invocation, &report->pinned, &report->ranks);
    if (rc == 0)
        rc = findings_gather(&report->advice, &report->workload, invocation);
    report->code_unread = rc > 0;
    if (rc >= 0)
        rc = kernel_rows_ask(&report->kernels, invocation);
    if (rc < 0)
        return rc;

    coverage_add_losses(&report->coverage, &report->ranks.coverage);
    coverage_add_losses(&report->coverage, &report->workload.coverage);
    coverage_add_losses(&report->coverage, &report->kernels.shapes.coverage);
    report->launches_changed =
        report->kernels.totals.all.launches - row_number(report->summary, "launches");
    return 0;
}

int report_gather(struct report *report, struct invocation *invocation)
{
    struct filter given = invocation->options.filter;
    *report =
        (struct report){.options = &invocation->options, .pinned = given, .jobs = json_array()};
    int rc = pin_window(report, invocation);
    if (rc == 0)
        rc = extent_ask_epoch(invocation, &given, report->jobs, &report->from_epoch);
    if (rc < 0)
        return rc;

    invocation->options.filter = report->pinned;
    rc = ask_all(report, invocation, &given);
    invocation->options.filter = given;
    if (rc == 0 && report_is_empty(report))
        nearby_put(&report->nearby, invocation, &given);
    return rc;
}

void report_free(struct report *report)
{
    kernel_rows_free(&report->kernels);
    advice_list_free(&report->advice);
    gathered_free(&report->workload);
    stragglers_free(&report->ranks);
    json_decref(report->timeline);
    json_decref(report->summary);
    json_decref(report->jobs);
    buf_free(&report->nearby);
}
