#include "ctl/nearby.h"

#include <stdlib.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/dict.h"
#include "base/suggestion.h"
#include "ctl/extent.h"
#include "ctl/filter_words.h"
#include "ctl/output/kernel_name.h"
#include "ctl/output/sentences.h"
#include "ctl/output/stream.h"
#include "ctl/output/units.h"

enum {
    VALUES_SHOWN = 8,
    KERNELS_SHOWN = 3,
    KERNEL_WIDTH = 48,
};

/* The values that one key has among the rows of an answer. */
struct census {
    const char *key;    /* NULL: only the times are wanted */
    const char *wanted; /* the text that was asked for, if it is one */
    struct dict values; /* of struct value, by their text */
    struct extent extent;
};

struct value {
    const char *text;
    bool is_close; /* to what was asked for */
    int64_t weight;
};

/* A part of a filter that names something. */
struct part {
    size_t field;
    bool is_text;
    const char *op;
    const char *key;
    const char *noun;
};

static const struct part parts[] = {
    {offsetof(struct filter, job), true, "extents", "job", "Jobs"},
    {offsetof(struct filter, rank), false, "extents", "rank", "Ranks"},
    {offsetof(struct filter, pid), false, "extents", "pid", "Pids"},
    {offsetof(struct filter, uid), false, "extents", "uid", "Uids"},
    {offsetof(struct filter, gpu), true, "extents", "gpu_name", "GPUs"},
    {offsetof(struct filter, kernel), true, "kernels", "name", "Kernels"},
};

static bool is_close(const char *wanted, const char *text)
{
    struct suggestion suggestion = suggestion_for(wanted, strlen(wanted));
    suggestion_offer(&suggestion, text, strlen(text));
    return suggestion.best || strcasestr(text, wanted);
}

/* Recent jobs and hot kernels weigh most. Numbers and GPUs are in their own order. */
static int count_row(void *context, json_t *row, const struct page *page)
{
    (void)page;
    struct census *census = context;
    (void)extent_add(&census->extent, row);
    const json_t *found = census->key ? json_object_get(row, census->key) : NULL;
    if (!found || json_is_null(found))
        return 0;

    struct buf text = {0};
    if (strcmp(census->key, "gpu_name") == 0 && row_number(row, "gpu_index") != UNKNOWN)
        buf_printf(&text, "%lld ", (long long)row_number(row, "gpu_index"));
    units_put_value(&text, found, json_is_string(found) ? UNIT_TEXT : UNIT_ID);
    bool added = false;
    struct dict *values = &census->values;
    struct value *value = text.failed ? NULL : dict_add(values, buf_text(&text), text.len, &added);
    buf_free(&text);
    if (!value)
        return -ENOMEM;
    if (added) {
        value->text = dict_key(values, values->count - 1, NULL);
        value->is_close = census->wanted && is_close(census->wanted, value->text);
    }
    int64_t total_ns = row_number(json_object_get(row, "stats"), "total_ns");
    value->weight = strcmp(census->key, "job") == 0
                        ? max_i64(value->weight, row_number(row, "last_ns"))
                        : add_saturated(value->weight, max_i64(total_ns, 0));
    return 0;
}

/* Returns false if the question failed. The census must be freed either way. */
static bool take_census(struct census *census, struct invocation *invocation,
                        const struct filter *filter, const char *op)
{
    struct coverage ignored = {0};
    struct error earlier = invocation->error;
    bool partial = invocation->partial;
    census->values = DICT_OF(struct value);
    census->extent = EXTENT_EMPTY;
    int rc = question_ask_rows(invocation, filter, json_pack("{s:s}", "op", op), count_row, census,
                               &ignored);
    invocation->error = earlier;
    invocation->partial = partial;
    return rc == 0;
}

static int by_interest(const void *left, const void *right)
{
    const struct value *a = left;
    const struct value *b = right;
    if (a->is_close != b->is_close)
        return COMPARE(b->is_close, a->is_close);
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : strverscmp(a->text, b->text);
}

static void put_values(struct buf *out, const struct dict *values, bool are_kernels)
{
    struct value *sorted = calloc(values->count, sizeof(*sorted));
    if (!sorted) {
        out->failed = true;
        return;
    }
    for (size_t i = 0; i < values->count; i++)
        sorted[i] = *(struct value *)dict_value(values, i);
    qsort(sorted, values->count, sizeof(*sorted), by_interest);

    size_t shown = min_size(values->count, are_kernels ? KERNELS_SHOWN : VALUES_SHOWN);
    for (size_t i = 0; i < shown; i++) {
        buf_puts(out, i ? ", " : "");
        if (are_kernels)
            kernel_name_put_short(out, sorted[i].text, KERNEL_WIDTH);
        else
            buf_puts(out, sorted[i].text);
    }
    if (shown < values->count)
        buf_printf(out, " and %zu more", values->count - shown);
    buf_puts(out, ".\n");
    free(sorted);
}

/* Takes the part out of the filter, and returns whether it was in it. */
static bool leave_out(struct filter *filter, const struct part *part, const char **text)
{
    void *field = (char *)filter + part->field;
    if (part->is_text) {
        *text = *(const char **)field;
        *(const char **)field = NULL;
        return *text != NULL;
    }
    bool given = *(int64_t *)field != FILTER_ANY;
    *(int64_t *)field = FILTER_ANY;
    return given;
}

/* What stands in the place of one part, if that part is to blame. Returns whether it is. */
static bool put_part(struct buf *out, struct invocation *invocation, struct filter filter,
                     const struct part *part)
{
    struct census census = {.key = part->key};
    if (!leave_out(&filter, part, &census.wanted))
        return false;

    bool answered = take_census(&census, invocation, &filter, part->op);
    bool blamed = answered && (census.values.count || census.extent.first_ns != UNKNOWN);
    const char *where =
        filter.kernel ? "that match the rest, with any kernel" : "that match the rest";
    filter.kernel = NULL;
    where = filter_is_all(&filter) ? "recorded" : where;
    if (blamed && census.values.count) {
        buf_printf(out, "%s %s: ", part->noun, where);
        put_values(out, &census.values, strcmp(part->op, "kernels") == 0);
    } else if (blamed) {
        buf_printf(out, "%s %s: none has one.\n", part->noun, where);
    }
    dict_free(&census.values);
    return blamed;
}

/* Empty if the question failed. */
static struct extent find_extent(struct invocation *invocation, const struct filter *filter)
{
    struct census census = {0};
    return take_census(&census, invocation, filter, "extents") ? census.extent : EXTENT_EMPTY;
}

static struct extent find_times(struct invocation *invocation, struct filter filter,
                                int64_t since_ns, int64_t until_ns)
{
    filter.since_ns = since_ns;
    filter.until_ns = until_ns;
    filter.window_ns = FILTER_ANY;
    return find_extent(invocation, &filter);
}

static void put_span(struct buf *out, const struct extent *extent, int64_t now_ns)
{
    bool brief = extent->last_ns - extent->first_ns < NS_PER_MINUTE;
    buf_puts(out, " from ");
    units_put_time(out, extent->first_ns, brief);
    buf_puts(out, " to ");
    units_put_time(out, extent->last_ns, brief);
    if (extent->last_ns < now_ns) {
        buf_puts(out, ", ");
        units_put_duration(out, now_ns - extent->last_ns);
        buf_puts(out, " ago");
    }
    buf_puts(out, ".\n");
}

/* Extents know the first and last launch of each minute, and not a silence within one. */
static void put_silence(struct buf *out, struct invocation *invocation, const struct filter *filter)
{
    int64_t before_ns = find_times(invocation, *filter, FILTER_ANY, filter->since_ns).last_ns;
    int64_t after_ns = find_times(invocation, *filter, filter->until_ns, FILTER_ANY).first_ns;
    if (before_ns == UNKNOWN || before_ns >= filter->since_ns || after_ns < filter->until_ns)
        return;
    buf_puts(out, "The nearest are at ");
    units_put_time(out, before_ns, false);
    buf_puts(out, " and at ");
    units_put_time(out, after_ns, false);
    buf_puts(out, ".\n");
}

static bool put_times(struct buf *out, struct invocation *invocation, const struct filter *filter)
{
    bool has_since = filter->since_ns != FILTER_ANY;
    bool has_until = filter->until_ns != FILTER_ANY;
    if (!has_since && !has_until && filter->window_ns == FILTER_ANY)
        return false;
    struct extent extent = find_times(invocation, *filter, FILTER_ANY, FILTER_ANY);
    if (extent.first_ns == UNKNOWN)
        return false;

    buf_puts(out, "The processes that match launched");
    put_span(out, &extent, invocation->options.now_ns);
    if (has_since && has_until)
        put_silence(out, invocation, filter);
    return true;
}

static void put_everything(struct buf *out, struct invocation *invocation)
{
    struct census census = {.key = "job"};
    bool answered = take_census(&census, invocation, &FILTER_ALL, "extents");
    if (answered && census.extent.first_ns == UNKNOWN) {
        buf_puts(out, "No launches that you may see are stored. 'kstatctl run' records a program, "
                      "and 'kstatctl import' reads a trace.\n");
    } else if (answered) {
        buf_puts(out, "Launches are recorded");
        put_span(out, &census.extent, invocation->options.now_ns);
    }
    if (answered && census.values.count) {
        buf_puts(out, "Jobs recorded: ");
        put_values(out, &census.values, false);
    }
    dict_free(&census.values);
}

/* Extents take a silence within a minute for launches, and would then offer the very job that was
 * asked for. */
static bool has_extents(struct invocation *invocation, const struct filter *filter)
{
    return find_extent(invocation, filter).first_ns != UNKNOWN;
}

void nearby_put(struct buf *out, struct invocation *invocation, const struct filter *filter)
{
    buf_puts(out, "Searched for: ");
    filter_put_words(out, filter);
    buf_puts(out, ".\n");

    /* Extents do not know kernels, so a kernel that is missing would put the blame on the rest. */
    const struct part *kernel = &parts[ARRAY_LEN(parts) - 1];
    if (put_part(out, invocation, *filter, kernel))
        return;
    bool blamed = put_times(out, invocation, filter);
    if (blamed && has_extents(invocation, filter))
        return;
    for (const struct part *part = parts; part < kernel; part++)
        blamed |= put_part(out, invocation, *filter, part);
    if (!blamed)
        put_everything(out, invocation);
}

void nearby_warn(struct invocation *invocation, const struct filter *filter)
{
    struct buf lines = {0};
    nearby_put(&lines, invocation, filter);
    sentences_say_lines(invocation->options.output.notes, buf_text(&lines));
    buf_free(&lines);
}

void nearby_say(struct invocation *invocation, const struct filter *filter)
{
    const struct table_style *style = &invocation->options.output;
    if (style->format != FORMAT_TABLE) {
        nearby_warn(invocation, filter);
        return;
    }

    struct terminal terminal = terminal_of(style->stream);
    struct buf lines = {0};
    struct buf out = {0};
    struct error ignored;
    nearby_put(&lines, invocation, filter);
    sentences_put_lines(&out, &terminal, buf_text(&lines));
    (void)stream_write(style->stream, &out, &ignored);
    buf_free(&out);
    buf_free(&lines);
}
