/* `ptx`: analyses the inputs, and judges them by --fail-on. */
#include <unistd.h>

#include "ctl/command.h"
#include "ctl/output/stream.h"
#include "ctl/ptx/rows.h"
#include "ctl/ptx/text.h"

struct gathering {
    struct ptx_results results;
    json_t *errors;
};

int command_ptx_check(const struct options *options, struct error *error)
{
    if (options->operand_count == 0 && isatty(STDIN_FILENO))
        return error_set(error, -EINVAL, "ptx needs PATH..., or PTX on standard input");
    return 0;
}

static int on_function(void *context, const struct ptx_item *item)
{
    struct gathering *gathering = context;
    return ptx_results_add(&gathering->results, item);
}

static int on_failure(void *context, const char *file, int32_t line, const char *cause)
{
    struct gathering *gathering = context;
    json_t *error = json_object();
    row_set_text(&error, "file", file);
    row_set_number(&error, "line", line ? line : UNKNOWN);
    row_set_text(&error, "message", cause);
    return json_array_append_new(gathering->errors, error) < 0 ? -ENOMEM : 0;
}

/* The findings of that severity, and of those above it. */
static int64_t count_from(const struct ptx_results *results, const char *lowest)
{
    int64_t count = 0;
    bool reached = false;
    for (enum ptx_severity severity = 0; severity < PTX_SEVERITIES; severity++) {
        reached |= strcmp(ptx_severity_name(severity), lowest) == 0;
        count += reached ? results->severities[severity] : 0;
    }
    return count;
}

/* A --kernel that matches nothing fails, lest a check in CI pass for a misspelt name. */
static int judge(const struct options *options, const struct ptx_results *results, int failures)
{
    int64_t count = options->fail_on ? count_from(results, options->fail_on) : 0;
    bool unmatched = options->ptx.kernel && results->count == 0 && failures == 0;
    if (unmatched)
        stream_say(stderr, "no function has '%s' in its name", options->ptx.kernel);
    if (count)
        stream_say(stderr, "--fail-on %s: %lld %s that severe", options->fail_on, (long long)count,
                   count == 1 ? "finding is at least" : "findings are at least");
    return failures || count || unmatched ? STATUS_FAILED : STATUS_DONE;
}

int command_ptx(struct invocation *invocation)
{
    static const char *const standard_input[] = {"-"};
    const struct options *options = &invocation->options;
    const char *const *paths = (const char *const *)options->operands;
    size_t count = options->operand_count;

    struct gathering gathering = {ptx_results_for(&options->ptx), json_array()};
    struct ptx_visitor visitor = {&gathering, on_function, on_failure};
    int rc = ptx_read(&options->ptx, count ? paths : standard_input, count ? count : 1, &visitor,
                      &invocation->error);
    int failures = rc;
    if (rc >= 0) {
        ptx_results_rank(&gathering.results);
        rc =
            options->output.format == FORMAT_TABLE
                ? ptx_text_print(&options->output, &gathering.results, failures, &invocation->error)
                : ptx_rows_print(&options->output, &gathering.results, gathering.errors,
                                 &invocation->error);
    }
    if (rc == 0)
        rc = judge(options, &gathering.results, failures);
    ptx_results_free(&gathering.results);
    json_decref(gathering.errors);
    return rc;
}
