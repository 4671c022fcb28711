/* The head of the page: what was selected, where and when. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/arith.h"
#include "ctl/output/units.h"
#include "ctl/report/html.h"
#include "ctl/report/sections.h"

enum {
    NAMES_LISTED = 4,
};

/* Those that the rows have for a key, each once, in the order in which they come. */
static struct dict distinct_texts(struct buf *out, const json_t *rows, const char *key)
{
    struct dict texts = DICT_OF(int64_t);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *text = row_text(json_array_get(rows, i), key);
        int64_t *rows_with_it = dict_add(&texts, text, strlen(text), NULL);
        if (rows_with_it)
            ++*rows_with_it;
        else
            out->failed = true;
    }
    return texts;
}

/* `counted` puts before each text how many rows have it. */
static void put_list(struct buf *out, const char *term, const json_t *rows, const char *key,
                     const char *nameless, bool counted)
{
    struct dict texts = distinct_texts(out, rows, key);
    if (texts.count)
        buf_printf(out, "<div><dt>%s</dt><dd>", term);
    for (size_t i = 0; i < min_size(texts.count, NAMES_LISTED); i++) {
        const char *text = dict_key(&texts, i, NULL);
        buf_puts(out, i ? ", " : "");
        if (counted) {
            units_put_count(out, *(int64_t *)dict_value(&texts, i));
            buf_puts(out, " &times; ");
        }
        buf_puts(out, "<bdi>");
        html_put_text(out, *text ? text : nameless);
        buf_puts(out, "</bdi>");
    }
    int64_t more = 0;
    for (size_t i = NAMES_LISTED; i < texts.count; i++)
        more += counted ? *(int64_t *)dict_value(&texts, i) : 1;
    if (more) {
        buf_puts(out, " and ");
        units_put_count(out, more);
        buf_puts(out, " more");
    }
    buf_puts(out, texts.count ? "</dd></div>\n" : "");
    dict_free(&texts);
}

void section_put_subject(struct buf *out, const struct report *report)
{
    struct dict jobs = distinct_texts(out, report->jobs, "job");
    const char *job = jobs.count == 1 ? dict_key(&jobs, 0, NULL) : report->pinned.job;
    if (job && *job) {
        buf_puts(out, "job ");
        html_put_text(out, job);
    } else if (jobs.count > 1) {
        units_put_counted(out, (int64_t)jobs.count, "job", "jobs");
    } else {
        buf_puts(out, report_is_empty(report) ? "no launches" : "launches without a job");
    }
    dict_free(&jobs);
}

/* As a shell would take it back. */
static void put_text_option(struct buf *words, const char *name, const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/@%=";
    if (!text)
        return;
    const char *quote = text[strspn(text, plain)] ? "'" : "";
    buf_printf(words, " --%s %s", name, quote);
    for (; *text; text++)
        buf_put(words, *text == '\'' ? "'\\''" : text, *text == '\'' ? 4 : 1);
    buf_puts(words, quote);
}

static void put_number_option(struct buf *words, const char *name, int64_t number)
{
    if (number != FILTER_ANY)
        buf_printf(words, " --%s %" PRId64, name, number);
}

static void put_time_option(struct buf *words, const char *name, int64_t time_ns)
{
    if (time_ns == FILTER_ANY)
        return;
    buf_printf(words, " --%s @", name);
    buf_put_fixed(words, max_i64(time_ns, 0), 9);
}

static void put_options(struct buf *out, const struct filter *filter)
{
    struct buf words = {0};
    put_text_option(&words, "job", filter->job);
    put_number_option(&words, "rank", filter->rank);
    put_number_option(&words, "pid", filter->pid);
    put_number_option(&words, "user", filter->uid);
    put_text_option(&words, "gpu", filter->gpu);
    put_text_option(&words, "kernel", filter->kernel);
    put_time_option(&words, "since", filter->since_ns);
    put_time_option(&words, "until", filter->until_ns);
    buf_puts(out, "<div><dt>Selection</dt><dd><code id=\"selection\">");
    html_put_words(out, &words);
    buf_puts(out, "</code></dd></div>\n");
}

static long zone_minutes(int64_t time_ns)
{
    time_t seconds = time_ns / NS_PER_SECOND;
    struct tm local = {0};
    localtime_r(&seconds, &local);
    return local.tm_gmtoff / 60;
}

/* The reader of a ticket may be in another zone. */
static void put_zone(struct buf *out, int64_t time_ns)
{
    long minutes = zone_minutes(time_ns);
    buf_puts(out, " UTC");
    if (minutes)
        buf_printf(out, "%c%02ld:%02ld", minutes < 0 ? '-' : '+', labs(minutes) / 60,
                   labs(minutes) % 60);
}

static void put_period(struct buf *out, const char *term, int64_t since_ns, int64_t until_ns)
{
    buf_printf(out, "<div><dt>%s</dt><dd>", term);
    if (since_ns < 0) {
        buf_puts(out, "until ");
    } else if (since_ns / NS_PER_SECOND != until_ns / NS_PER_SECOND) {
        units_put_time(out, since_ns, false);
        if (zone_minutes(since_ns) != zone_minutes(until_ns))
            put_zone(out, since_ns);
        buf_puts(out, " to ");
    }
    units_put_time(out, until_ns, false);
    put_zone(out, until_ns);
    if (since_ns >= 0) {
        buf_puts(out, " (");
        units_put_duration(out, max_i64(until_ns - since_ns, 0));
        buf_putc(out, ')');
    }
    buf_puts(out, "</dd></div>\n");
}

/* A node that has none of the launches is in no row, though it has answered. */
static void put_nodes(struct buf *out, const struct report *report)
{
    const struct absences *absences = report->coverage.absences;
    if (absences)
        buf_printf(out, "<div><dt>Answered by</dt><dd>%zu of %zu node%s</dd></div>\n",
                   absences->asked - absences->count, absences->asked,
                   absences->asked == 1 ? "" : "s");
    put_list(out, absences ? "Launches on" : "Answered by", report->jobs, "node", "not known",
             false);
}

void section_put_selection(struct buf *out, const struct report *report)
{
    const struct filter *given = &report->options->filter;
    buf_puts(out, "<dl id=\"about\">\n");
    if (report->pinned.since_ns != FILTER_ANY || given->until_ns != FILTER_ANY)
        put_period(out, "Window", report->pinned.since_ns, max_i64(report->pinned.until_ns, 0));
    if (!report_is_empty(report))
        put_period(out, "Launches", row_number(report->summary, "first_ns"),
                   row_number(report->summary, "end_ns"));
    if (!given->job && json_array_size(report->jobs) > 1)
        put_list(out, "Jobs", report->jobs, "job", "none", false);
    put_nodes(out, report);
    put_list(out, "GPUs", json_object_get(report->timeline, "gpus"), "name", "not named", true);
    buf_puts(out, "<div><dt>Made</dt><dd>");
    units_put_time(out, report->options->now_ns, false);
    put_zone(out, report->options->now_ns);
    buf_puts(out, "</dd></div>\n");
    put_options(out, &report->pinned);
    buf_puts(out, "</dl>\n");
}
