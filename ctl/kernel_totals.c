#include "ctl/kernel_totals.h"

#include <stdlib.h>

#include "base/arith.h"
#include "ctl/output/order.h"

/* Different raw names can demangle alike, so the raw one is the identity. */
static struct kernel_total *find_total(struct kernel_totals *totals, const json_t *row)
{
    json_t *shape = json_object_get(row, "shape");
    json_t *identity = json_object();
    row_set_text(&identity, "raw_name", row_text(row, "raw_name"));
    row_set_all(&identity, shape);
    char *key = json_dumps(identity, JSON_COMPACT | JSON_SORT_KEYS);
    row_set_text(&identity, "name", row_text(row, "name"));

    struct kernel_total *total =
        key && identity ? dict_add(&totals->kernels, key, strlen(key), NULL) : NULL;
    if (total && !total->identity)
        total->identity = json_incref(identity);
    json_decref(identity);
    free(key);
    return total;
}

static int merge_row(struct kernel_totals *totals, const json_t *row)
{
    if (!*row_text(row, "raw_name"))
        return -EBADMSG;
    const json_t *stats = json_object_get(row, "stats");
    struct kernel_total *total = find_total(totals, row);
    int rc = total ? stats_merge_json(&total->stats, stats) : -ENOMEM;
    return rc < 0 ? rc : stats_merge_json(&totals->all, stats);
}

static int merge_page(void *context, const struct page *page, struct error *error)
{
    struct kernel_totals *totals = context;
    if (page->first && totals->busy_ns != UNKNOWN) {
        int64_t busy_ns = row_number(page->head, "busy_ns");
        totals->busy_ns = busy_ns == UNKNOWN ? UNKNOWN : add_saturated(totals->busy_ns, busy_ns);
    }

    const json_t *rows = json_object_get(page->head, "rows");
    int rc = json_is_array(rows) ? 0 : -EBADMSG;
    for (size_t i = 0; rc == 0 && i < json_array_size(rows); i++)
        rc = merge_row(totals, json_array_get(rows, i));
    return question_explain(rc, error);
}

int kernel_totals_ask(struct kernel_totals *totals, struct invocation *invocation, unsigned flags)
{
    *totals = KERNEL_TOTALS_EMPTY;
    return kernel_totals_add(totals, invocation, flags);
}

int kernel_totals_add(struct kernel_totals *totals, struct invocation *invocation, unsigned flags)
{
    json_t *request = json_pack("{s:s, s:s, s:b}", "op", "kernels", "by",
                                flags & TOTALS_BY_SHAPE ? "shape" : "kernel", "busy",
                                (flags & TOTALS_WITH_BUSY) != 0);
    return question_ask(invocation, request, merge_page, totals, &totals->coverage);
}

void kernel_totals_free(struct kernel_totals *totals)
{
    for (size_t i = 0; i < totals->kernels.count; i++) {
        struct kernel_total *total = dict_value(&totals->kernels, i);
        json_decref(total->identity);
        stats_free(&total->stats);
    }
    dict_free(&totals->kernels);
    stats_free(&totals->all);
}

json_t *kernel_totals_rows(const struct kernel_totals *totals, const char *first_key)
{
    json_t *rows = json_array();
    int failed = 0;
    for (size_t i = 0; i < totals->kernels.count; i++) {
        const struct kernel_total *total = dict_value(&totals->kernels, i);
        json_t *row = json_copy(total->identity);
        row_set_stats(&row, &total->stats);
        row_set_share(&row, "share", stats_total_ns(&total->stats), stats_total_ns(&totals->all));
        failed |= json_array_append_new(rows, row);
    }

    const char *keys[] = {first_key,  "-total_ns", "-launches", "name",
                          "raw_name", "grid_dim",  "block_dim", NULL};
    json_t *sorted = failed ? NULL : order_rows(rows, keys);
    json_decref(rows);
    return sorted;
}
