#include "ctl/output/coverage.h"

#include <inttypes.h>

#include "base/arith.h"
#include "ctl/output/row.h"
#include "ctl/output/stream.h"
#include "ctl/output/units.h"

/* Each follows "2 processes". */
static const char *const cause_words[HOLE_CAUSES] = {
    [HOLE_OTHER] = "had gaps in recording",
    [HOLE_BUFFER_FULL] = "ran out of buffer",
    [HOLE_SOURCE_DROP] = "lost launches before kstat saw them",
    [HOLE_PAUSE] = "had recording paused",
    [HOLE_DUTY_CYCLE] = "recorded only part of the time",
    [HOLE_NO_GOODBYE] = "went away without closing, so the last launches may be missing",
    [HOLE_ROLLED_BACK] = "sent launches that this copy of the database lacks",
    [HOLE_GRAPH_LEVEL] = "recorded each graph as one launch, without the kernels in it",
    [HOLE_NOT_CAPTURING] = "ran without capture; 'kstatctl processes' says why",
    [HOLE_EXPIRED] = "had launches that are no longer kept",
    [HOLE_PURGED] = "had launches purged",
};

static void add_count(int64_t *sum, const json_t *object, const char *key)
{
    *sum = add_saturated(*sum, max_i64(row_number(object, key), 0));
}

static void merge_holes(struct coverage *coverage, const json_t *object)
{
    uint32_t cause = HOLE_CAUSES - 1;
    while (cause != HOLE_OTHER && strcmp(hole_cause_name(cause), row_text(object, "cause")) != 0)
        cause--;

    struct coverage_holes *holes = &coverage->holes[cause];
    int64_t first_ns = max_i64(row_number(object, "first_ns"), 0);
    int64_t last_ns = row_number(object, "last_ns");
    holes->span.first_ns = holes->processes ? min_i64(holes->span.first_ns, first_ns) : first_ns;
    holes->span.last_ns = max_i64(holes->span.last_ns, last_ns == UNKNOWN ? HOLE_OPEN : last_ns);
    add_count(&holes->span.dropped, object, "dropped");
    add_count(&holes->processes, object, "processes");
}

static void take_later(int64_t *time_ns, const json_t *object, const char *key)
{
    *time_ns = max_i64(*time_ns, row_number(object, key));
}

static void merge_reach(struct coverage *coverage, const json_t *object)
{
    for (enum resolution coarser = coverage->resolution; coarser <= RESOLUTION_HOUR; coarser++)
        if (strcmp(row_text(object, "resolution"), resolution_name(coarser)) == 0)
            coverage->resolution = coarser;
    coverage->widened |= row_flag(object, "widened");
    coverage->only_totals_left |= row_flag(object, "only_totals_left");
    coverage->overtaken |= row_flag(object, "overtaken");

    int64_t since_ns = row_number(object, "since_ns");
    if (since_ns > 0 && (!coverage->since_ns || since_ns < coverage->since_ns))
        coverage->since_ns = since_ns;
    take_later(&coverage->until_ns, object, "until_ns");
    take_later(&coverage->exportable_from_ns, object, "exportable_from_ns");
    take_later(&coverage->expired_until_ns, object, "expired_until_ns");
}

int coverage_merge_json(struct coverage *coverage, const json_t *object)
{
    const json_t *complete = json_object_get(object, "complete");
    if (!json_is_boolean(complete))
        return -EBADMSG;
    coverage->incomplete |= json_is_false(complete);
    add_count(&coverage->dropped, object, "dropped");
    add_count(&coverage->damaged_chunks, object, "damaged_chunks");
    coverage->lost_until_ns = max_i64(coverage->lost_until_ns, row_number(object, "lost_until_ns"));
    merge_reach(coverage, object);

    const json_t *holes = json_object_get(object, "holes");
    for (size_t i = 0; i < json_array_size(holes); i++)
        merge_holes(coverage, json_array_get(holes, i));
    return 0;
}

int coverage_merge_page(struct coverage *coverage, const json_t *head, bool first,
                        int64_t *damage_counted)
{
    if (first) {
        const json_t *object = json_object_get(head, "coverage");
        if (coverage_merge_json(coverage, object) < 0)
            return -EBADMSG;
        *damage_counted = max_i64(row_number(object, "damaged_chunks"), 0);
    }
    int64_t found = row_number(head, "damaged_chunks") - *damage_counted;
    if (found > 0) {
        *damage_counted += found;
        coverage->damaged_chunks = add_saturated(coverage->damaged_chunks, found);
        coverage->incomplete = true;
    }
    if (row_flag(head, "overtaken"))
        coverage->overtaken = coverage->incomplete = true;
    return 0;
}

void coverage_add_losses(struct coverage *coverage, const struct coverage *later)
{
    coverage->damaged_chunks = max_i64(coverage->damaged_chunks, later->damaged_chunks);
    coverage->overtaken |= later->overtaken;
    coverage->incomplete |= later->damaged_chunks || later->overtaken;
}

bool coverage_lacks_nodes(const struct coverage *coverage)
{
    return coverage->absences && coverage->absences->count;
}

static void put_time_key(struct buf *out, const char *key, int64_t time_ns)
{
    buf_printf(out, ", \"%s\": ", key);
    if (time_ns)
        buf_put_i64(out, time_ns);
    else
        buf_puts(out, "null");
}

static void put_flag_key(struct buf *out, const char *key, bool flag)
{
    buf_printf(out, ", \"%s\": %s", key, flag ? "true" : "false");
}

void coverage_put_json(struct buf *out, const struct coverage *coverage)
{
    buf_printf(out, "{\"complete\": %s, \"dropped\": %" PRId64 ", \"holes\": [",
               coverage->incomplete ? "false" : "true", coverage->dropped);
    const char *separator = "";
    for (uint32_t cause = 0; cause < HOLE_CAUSES; cause++) {
        const struct coverage_holes *holes = &coverage->holes[cause];
        if (holes->processes == 0)
            continue;
        buf_printf(out,
                   "%s{\"cause\": \"%s\", \"processes\": %" PRId64 ", \"dropped\": %" PRId64
                   ", \"first_ns\": %" PRId64 ", \"last_ns\": ",
                   separator, hole_cause_name(cause), holes->processes, holes->span.dropped,
                   holes->span.first_ns);
        if (holes->span.last_ns == HOLE_OPEN)
            buf_puts(out, "null");
        else
            buf_put_i64(out, holes->span.last_ns);
        buf_putc(out, '}');
        separator = ", ";
    }
    buf_printf(out, "], \"damaged_chunks\": %" PRId64 ", \"resolution\": \"%s\"",
               coverage->damaged_chunks, resolution_name(coverage->resolution));
    put_flag_key(out, "widened", coverage->widened);
    put_time_key(out, "since_ns", coverage->since_ns);
    put_time_key(out, "until_ns", coverage->until_ns);
    put_time_key(out, "exportable_from_ns", coverage->exportable_from_ns);
    put_flag_key(out, "only_totals_left", coverage->only_totals_left);
    put_time_key(out, "expired_until_ns", coverage->expired_until_ns);
    put_time_key(out, "lost_until_ns", coverage->lost_until_ns);
    put_flag_key(out, "overtaken", coverage->overtaken);
    if (coverage->absences)
        absences_put_json(out, coverage->absences);
    buf_putc(out, '}');
}

static void put_holes(struct buf *out, const struct coverage_holes *holes, uint32_t cause)
{
    buf_putc(out, ' ');
    units_put_counted(out, holes->processes, "process", "processes");
    buf_printf(out, " %s (", cause_words[cause]);
    if (holes->span.dropped) {
        units_put_counted(out, holes->span.dropped, "launch", "launches");
        buf_puts(out, " dropped ");
    }
    buf_puts(out, "from ");
    units_put_time(out, holes->span.first_ns, false);
    if (holes->span.last_ns == HOLE_OPEN) {
        buf_puts(out, " on");
    } else {
        buf_puts(out, " to ");
        units_put_time(out, holes->span.last_ns, false);
    }
    buf_puts(out, ").");
}

static void put_time_between(struct buf *out, const char *before, int64_t time_ns,
                             const char *after)
{
    buf_puts(out, before);
    units_put_time(out, time_ns, false);
    buf_puts(out, after);
}

static void put_missing(struct buf *out, const struct coverage *coverage)
{
    buf_puts(out, "This answer is incomplete.");
    if (coverage_lacks_nodes(coverage)) {
        buf_putc(out, ' ');
        absences_put_words(out, coverage->absences);
    }
    for (uint32_t cause = 0; cause < HOLE_CAUSES; cause++)
        if (coverage->holes[cause].processes)
            put_holes(out, &coverage->holes[cause], cause);
    if (coverage->lost_until_ns) {
        buf_puts(out, " Launches before ");
        units_put_time(out, coverage->lost_until_ns, false);
        buf_puts(out, " may be in a damaged database that was set aside.");
    }
    if (coverage->damaged_chunks) {
        buf_putc(out, ' ');
        units_put_counted(out, coverage->damaged_chunks, "damaged chunk of the database was",
                          "damaged chunks of the database were");
        buf_puts(out, " left out.");
    }

    /* Times are shown to the second, and this one is rounded up so that --since can take it. */
    if (coverage->only_totals_left)
        put_time_between(out, " Every launch is kept only from ",
                         add_saturated(coverage->exportable_from_ns, NS_PER_SECOND - 1),
                         " on; of earlier ones there may be just the totals.");
    if (coverage->expired_until_ns)
        put_time_between(out, " Processes that ran until ", coverage->expired_until_ns,
                         " are no longer kept.");
    if (coverage->overtaken)
        buf_puts(out, " Launches were deleted while it was being read.");
}

void coverage_put_words(struct buf *out, const struct coverage *coverage)
{
    if (coverage->incomplete)
        put_missing(out, coverage);
    if (!coverage->widened)
        return;

    buf_printf(out, "%sOnly totals by the %s are left at an edge of the window, so it was widened:",
               coverage->incomplete ? " " : "", resolution_name(coverage->resolution));
    if (coverage->since_ns)
        put_time_between(out, " from ", coverage->since_ns, "");
    if (coverage->until_ns)
        put_time_between(out, " until ", coverage->until_ns, "");
    buf_putc(out, '.');
}

void coverage_warn(const struct coverage *coverage, FILE *stream)
{
    struct buf words = {0};
    coverage_put_words(&words, coverage);
    if (words.len)
        stream_say(stream, "%s", buf_text(&words));
    buf_free(&words);
}
