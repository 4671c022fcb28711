/* What `run` prints once the program has ended. */
#include "base/text.h"
#include "ctl/commands/kernels.h"
#include "ctl/filter_words.h"
#include "ctl/output/stream.h"
#include "ctl/output/units.h"
#include "ctl/run/run.h"

#define SURVEY_TIMEOUT_NS (20 * NS_PER_SECOND)

enum {
    TOP_KERNELS = 10,
    NOTES_MAX = 5,
};

/* Whether an earlier row has the same value, so that each is dealt with once. */
static bool is_repeat(const json_t *rows, size_t index, const char *key)
{
    const json_t *value = json_object_get(json_array_get(rows, index), key);
    for (size_t i = 0; i < index; i++)
        if (json_equal(value, json_object_get(json_array_get(rows, i), key)))
            return true;
    return false;
}

static int add_up(struct invocation *invocation, const struct members *members,
                  struct kernel_totals *totals)
{
    struct filter *filter = &invocation->options.filter;
    *filter = members->filter;
    if (!members->overlapped)
        return kernel_totals_add(totals, invocation);

    int rc = 0;
    for (size_t i = 0; rc == 0 && i < json_array_size(members->rows); i++) {
        filter->pid = row_number(json_array_get(members->rows, i), "pid");
        if (!is_repeat(members->rows, i, "pid"))
            rc = kernel_totals_add(totals, invocation);
    }
    return rc;
}

/* Returns how many it printed. */
static size_t say_notes(const json_t *rows)
{
    size_t said = 0;
    for (size_t i = 0; i < json_array_size(rows) && said < NOTES_MAX; i++) {
        const json_t *row = json_array_get(rows, i);
        if (!*row_text(row, "note") || is_repeat(rows, i, "note"))
            continue;
        stream_say(stderr, "%s (pid %lld): %s", row_text(row, "command"),
                   (long long)row_number(row, "pid"), row_text(row, "note"));
        said++;
    }
    return said;
}

/* No process of the run reached the daemon, so only the driver is left to ask. */
static void say_why_no_process(void)
{
    struct survey survey;
    capture_survey(SURVEY_TIMEOUT_NS, &survey);
    if (survey.outcome == SURVEY_FOUND)
        stream_say(stderr,
                   "nothing was recorded: the program never initialised CUDA, or did so without "
                   "our environment, as in a container; if it should have, see 'kstatctl doctor'");
    else
        stream_say(stderr, "nothing was recorded: %s%s; see 'kstatctl doctor'",
                   survey.outcome == SURVEY_NO_DRIVER ? "there is no usable NVIDIA driver: " : "",
                   survey.failure);
}

static void say_why_nothing(const struct run *run, const struct members *members,
                            const struct coverage *coverage)
{
    if (run->obstructed)
        stream_say(stderr, "nothing was recorded: %s; %s", run->obstacle.what.text,
                   run->obstacle.fix.text);
    else if (json_array_size(members->rows) == 0)
        say_why_no_process();
    else if (coverage->holes[HOLE_NOT_CAPTURING].processes)
        stream_say(stderr, "nothing was recorded: the program could not be captured");
    else if (coverage->holes[HOLE_PAUSE].processes)
        stream_say(stderr, "nothing was recorded: recording was paused; see 'kstatctl resume'");
    else if (coverage->incomplete)
        stream_say(stderr, "nothing was recorded, but launches may have been missed");
    else
        stream_say(stderr, "nothing was recorded: the program launched no kernel");
    say_notes(members->rows);
    coverage_warn(coverage, stderr);
}

static void say_totals(const struct run *run, const struct members *members,
                       const struct kernel_totals *totals)
{
    struct buf line = {0};
    units_put_counted(&line, totals->all.launches, "launch", "launches");
    buf_puts(&line, " of ");
    units_put_counted(&line, (int64_t)totals->kernels.count, "kernel", "kernels");
    buf_puts(&line, " in ");
    units_put_counted(&line, (int64_t)json_array_size(members->rows), "process", "processes");
    if (members->filter.job)
        buf_printf(&line, " of job %s", run->job);
    stream_say(stderr, "recorded %s%s", buf_text(&line),
               totals->coverage.incomplete || run->obstructed ? "" : "; coverage is complete");
    buf_free(&line);
}

static void say_caveats(const struct run *run, const struct members *members)
{
    size_t running = 0;
    for (size_t i = 0; i < json_array_size(members->rows); i++)
        running += strcmp(row_text(json_array_get(members->rows, i), "state"), "running") == 0;
    if (running)
        stream_say(stderr, "still running, and counted only so far: %zu of the processes", running);
    if (members->uncertain)
        stream_say(stderr,
                   "job %s may be shared, so this counts all your processes in it that began to "
                   "record during the run",
                   run->job);
    if (members->overlapped && json_array_size(members->rows) > 1)
        stream_say(stderr, "the timeline will also show processes of the job that began earlier");
}

static void say_timeline(const struct run *run, const struct members *members)
{
    struct filter filter = members->filter;
    if (members->overlapped && json_array_size(members->rows) == 1)
        filter.pid = row_number(json_array_get(members->rows, 0), "pid");

    struct buf line = {0};
    filter_put_shell_word(&line, program_invocation_name);
    buf_puts(&line, *run->db ? " export --db " : " export --socket-dir ");
    filter_put_shell_word(&line, *run->db ? run->db : run->socket_dir);
    filter_put_options(&line, &filter);
    buf_printf(&line, " -o %s.json.gz", run->name);

    struct buf shown = {0};
    text_put_printable(&shown, buf_text(&line), line.len);
    stream_say(stderr, "for the timeline, run this and open the file at https://ui.perfetto.dev");
    (void)fprintf(stderr, "  %s\n", buf_text(&shown));
    buf_free(&shown);
    buf_free(&line);
}

static int print_findings(struct invocation *invocation, const struct run *run,
                          const struct members *members, const struct kernel_totals *totals)
{
    struct table_style *style = &invocation->options.output;
    style->stream = stderr;
    if (style->limit == LIMIT_DEFAULT && style->format == FORMAT_TABLE)
        style->limit = TOP_KERNELS;

    say_totals(run, members, totals);
    int rc = kernels_print(invocation, totals);
    say_notes(members->rows);
    say_caveats(run, members);
    say_timeline(run, members);
    return rc;
}

int run_print_report(struct invocation *invocation, const struct run *run,
                     const struct members *members)
{
    struct kernel_totals totals = KERNEL_TOTALS_EMPTY;
    int rc = json_array_size(members->rows) ? add_up(invocation, members, &totals) : 0;
    if (rc == 0 && totals.all.launches == 0)
        say_why_nothing(run, members, &totals.coverage);
    else if (rc == 0)
        rc = print_findings(invocation, run, members, &totals);
    kernel_totals_free(&totals);
    return rc;
}
