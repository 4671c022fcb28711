#include "ctl/gaps/idleness.h"

#include "base/arith.h"
#include "ctl/output/order.h"

static const char *const length_words[GAP_DECADES] = {
    "under 1 us",   "1 to 10 us",    "10 to 100 us", "100 us to 1 ms", "1 to 10 ms",
    "10 to 100 ms", "100 ms to 1 s", "1 to 10 s",    "10 s and more",
};

void idleness_free(struct idleness *idleness)
{
    json_decref(idleness->gpus);
    json_decref(idleness->lengths);
    json_decref(idleness->longest);
}

static int add_gpu(struct idleness *idleness, json_t *row)
{
    const json_t *lengths = json_object_get(row, "lengths");
    int64_t span_ns = row_number(row, "span_ns");
    int64_t gaps = 0;
    int64_t gap_ns = 0;

    for (size_t i = 0; i < GAP_DECADES; i++) {
        json_int_t count;
        json_int_t total_ns;
        if (json_unpack(json_array_get(lengths, i), "[I, I]", &count, &total_ns) < 0 || count < 0 ||
            total_ns < 0 || span_ns < 0) {
            json_decref(row);
            return -EBADMSG;
        }
        gaps = add_saturated(gaps, count);
        gap_ns = add_saturated(gap_ns, total_ns);
        idleness->gaps[i] = add_saturated(idleness->gaps[i], count);
        idleness->gap_ns[i] = add_saturated(idleness->gap_ns[i], total_ns);
    }
    idleness->span_ns = add_saturated(idleness->span_ns, span_ns);
    idleness->unknown_ns = add_saturated(idleness->unknown_ns, row_number(row, "unknown_ns"));
    idleness->vacant_ns = add_saturated(idleness->vacant_ns, row_number(row, "vacant_ns"));
    idleness->from_epoch |= row_number(row, "first_ns") == 0;

    row_set_number(&row, "gaps", gaps);
    row_set_number(&row, "gap_ns", gap_ns);
    row_set_share(&row, "busy_share", row_number(row, "busy_ns"), span_ns);
    row_set_share(&row, "idle_share", row_number(row, "idle_ns"), span_ns);
    row_set_share(&row, "unknown_share", row_number(row, "unknown_ns"), span_ns);
    return json_array_append_new(idleness->gpus, row) < 0 ? -ENOMEM : 0;
}

/* A table's row is flat, so the keys of "before" become "before_name" and so on. */
static void flatten(json_t **row, const char *side)
{
    static const char *const keys[] = {"name",        "raw_name", "start_ns",
                                       "duration_ns", "stream",   NULL};
    for (const char *const *key = keys; *key; key++) {
        char flat[32];
        json_t *value = json_object_get(json_object_get(*row, side), *key);
        (void)snprintf(flat, sizeof(flat), "%s_%s", side, *key);
        row_set(row, flat, value ? json_incref(value) : json_null());
    }
    json_object_del(*row, side);
}

static int add_gap(struct idleness *idleness, json_t *row)
{
    flatten(&row, "before");
    flatten(&row, "after");
    json_object_del(row, "kind");
    return json_array_append_new(idleness->longest, row) < 0 ? -ENOMEM : 0;
}

static int sort(json_t **rows, const char *const *keys)
{
    json_t *sorted = order_rows(*rows, keys);
    json_decref(*rows);
    *rows = sorted;
    return sorted ? 0 : -ENOMEM;
}

static int trim_longest(struct idleness *idleness)
{
    static const char *const keys[] = {"-length_ns", "node", "start_ns", NULL};
    int rc = sort(&idleness->longest, keys);
    for (size_t count; (count = json_array_size(idleness->longest)) > idleness->longest_max;)
        json_array_remove(idleness->longest, count - 1);
    return rc;
}

static int take_row(void *idleness, json_t *received, const struct page *page)
{
    json_t *row = json_copy(received);
    row_set_text(&row, "node", page->node);
    return strcmp(row_text(row, "kind"), "gpu") == 0 ? add_gpu(idleness, row)
                                                     : add_gap(idleness, row);
}

static int take_page(void *context, const struct page *page, struct error *error)
{
    struct idleness *idleness = context;
    idleness->own_only |= row_flag(page->head, "own_only");
    int rc = question_take_rows(page, take_row, idleness, error);
    return rc < 0 ? rc : question_explain(trim_longest(idleness), error);
}

/* From the shortest length that has a gap to the longest. */
static int list_lengths(struct idleness *idleness)
{
    size_t first = 0;
    size_t end = GAP_DECADES;
    int64_t all_ns = 0;
    while (first < end && !idleness->gaps[first])
        first++;
    while (first < end && !idleness->gaps[end - 1])
        end--;
    for (size_t i = first; i < end; i++)
        all_ns = add_saturated(all_ns, idleness->gap_ns[i]);

    for (size_t i = first; i < end; i++) {
        json_t *row = json_object();
        row_set_text(&row, "length", length_words[i]);
        row_set_number(&row, "from_ns", gap_decade_start_ns(i));
        row_set_number(&row, "below_ns",
                       i + 1 < GAP_DECADES ? gap_decade_start_ns(i + 1) : UNKNOWN);
        row_set_number(&row, "gaps", idleness->gaps[i]);
        row_set_number(&row, "gap_ns", idleness->gap_ns[i]);
        row_set_share(&row, "share", idleness->gap_ns[i], all_ns);
        row_set_share(&row, "span_share", idleness->gap_ns[i], idleness->span_ns);
        if (json_array_append_new(idleness->lengths, row) < 0)
            return -ENOMEM;
    }
    return 0;
}

int idleness_gather(struct idleness *idleness, struct invocation *invocation, size_t longest_max)
{
    static const char *const keys[] = {"-idle_share", "node",     "gpu_index",
                                       "rank",        "gpu_uuid", NULL};
    *idleness =
        (struct idleness){json_array(), json_array(), json_array(), .longest_max = longest_max};
    json_t *request = json_pack("{s:s, s:I}", "op", "gaps", "limit", (json_int_t)longest_max);
    int rc = question_ask(invocation, request, take_page, idleness, &idleness->coverage);
    if (rc < 0)
        return rc;
    rc = sort(&idleness->gpus, keys);
    return question_explain(rc < 0 ? rc : list_lengths(idleness), &invocation->error);
}
