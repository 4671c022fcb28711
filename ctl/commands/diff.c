/* `diff`: compares a run with a baseline, kernel by kernel. */
#include "ctl/diff/gate.h"
#include "ctl/diff/prose.h"
#include "ctl/diff/rows.h"
#include "ctl/nearby.h"
#include "ctl/output/stream.h"

static int refuse_empty(struct invocation *invocation, const struct filter *filter,
                        const char *what)
{
    stream_say(invocation->options.output.notes, "nothing to compare: %s", what);
    nearby_warn(invocation, filter);
    return STATUS_FAILED;
}

static int print_comparison(const struct table_style *style, const struct comparison *comparison,
                            const struct selections *selections, struct error *error)
{
    bool for_people = style->format == FORMAT_TABLE;
    int rc = for_people ? diff_print_opening(style, comparison, selections, error) : 0;
    if (rc == 0)
        rc = diff_print_rows(style, comparison, selections, error);
    return rc == 0 && for_people ? diff_print_closing(style, comparison, selections, error) : rc;
}

static int compare(struct invocation *invocation, const struct selections *selections)
{
    const struct options *options = &invocation->options;
    struct error *error = &invocation->error;
    if (selections->sides[SIDE_RUN].launches == 0)
        return refuse_empty(invocation, &selections->filters[SIDE_RUN], "the run has no launches");
    if (selections->sides[SIDE_BASELINE].launches == 0)
        return refuse_empty(invocation, &selections->filters[SIDE_BASELINE],
                            "the baseline has no launches");

    struct comparison comparison;
    int rc = comparison_make(&comparison, selections->sides, options->filter.kernel);
    if (rc < 0)
        rc = question_explain(rc, error);
    else if (comparison.count == 0)
        rc = refuse_empty(invocation, &options->filter, "neither side has such a kernel");
    else
        rc = print_comparison(&options->output, &comparison, selections, error);

    if (rc == 0 && options->diff.fail_over >= 0)
        rc = gate_check(&comparison, options->diff.fail_over, error);
    comparison_free(&comparison);
    return rc;
}

int command_diff(struct invocation *invocation)
{
    struct selections selections;
    int rc = selections_gather(&selections, invocation);
    if (rc == 0)
        rc = compare(invocation, &selections);
    selections_free(&selections);
    return rc;
}
