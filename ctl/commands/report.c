/* `report`: the page goes to -o, and JSON or CSV to standard output. Both can be had at once. */
#include "ctl/report/report.h"

#include <fnmatch.h>
#include <unistd.h>

#include "base/units.h"
#include "ctl/nearby.h"
#include "ctl/output/destination.h"
#include "ctl/output/outfile.h"
#include "ctl/output/stream.h"
#include "ctl/report/data.h"
#include "ctl/report/page.h"

int command_report_check(const struct options *options, struct error *error)
{
    const char *path = options->report_path;
    bool data = options->output.format != FORMAT_TABLE;
    if (!path && !data && isatty(STDOUT_FILENO))
        return error_set(error, -EINVAL, "a report is a web page: name it with -o FILE.html");
    if (path && data && destination_is_standard_output(path))
        return error_set(error, -EINVAL,
                         "the page and the data cannot share standard output: give -o a file");
    if (path && fnmatch("*.@(json|csv)?(.gz)", path, FNM_CASEFOLD | FNM_EXTMATCH) == 0)
        return error_set(error, -EINVAL,
                         "-o names the HTML page: for the data, give --format and redirect "
                         "standard output");
    return 0;
}

static void confirm(const struct report *report, const struct outfile *file)
{
    struct buf words = {0};
    buf_puts(&words, report_is_empty(report) ? "no launches match: wrote" : "wrote");
    buf_puts(&words, " a report on ");
    units_put_counted(&words, row_number(report->summary, "launches"), "launch", "launches");
    stream_say(stderr, "%s to %s", buf_text(&words), outfile_name(file));
    buf_free(&words);
}

static int write_page(const struct report *report, struct outfile *file, struct error *error)
{
    struct buf page = {0};
    page_put(&page, report);
    int rc = question_explain(buf_status(&page), error);
    if (rc == 0)
        rc = outfile_write(file, page.data, page.len, error);
    buf_free(&page);
    if (rc == 0)
        rc = outfile_finish(file, error);
    if (rc == 0)
        rc = outfile_publish(file, error);
    if (rc == 0)
        confirm(report, file);
    return rc;
}

static int deliver(struct invocation *invocation, const struct report *report, struct outfile *file)
{
    const struct table_style *style = &invocation->options.output;
    int rc = file ? write_page(report, file, &invocation->error) : 0;
    if (rc == 0 && style->format != FORMAT_TABLE)
        rc = data_print(report, &invocation->error);
    else if (rc == 0)
        coverage_warn(&report->coverage, stderr);

    if (rc == 0 && report_is_empty(report))
        nearby_warn(invocation, &invocation->options.filter);
    return rc;
}

int command_report(struct invocation *invocation)
{
    const struct options *options = &invocation->options;
    struct outfile *file = NULL;
    struct report report = {0};

    /* The file comes before the questions, so that a wrong path is found at once. */
    int rc = destination_check(options->report_path, &invocation->error);
    if (rc == 0)
        rc = invocation_connect(invocation, SERVICE_READ);
    if (rc == 0 && (options->report_path || options->output.format == FORMAT_TABLE))
        rc = outfile_open(options->report_path, &file, &invocation->error);
    if (rc == 0)
        rc = report_gather(&report, invocation);
    if (rc == 0)
        rc = deliver(invocation, &report, file);
    if (rc == 0 && report.code_unread)
        rc = STATUS_FAILED;
    report_free(&report);
    outfile_free(file);
    return rc;
}
