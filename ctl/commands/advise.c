/* `advise`: applies the rules of gpu/advice to what ran. */
#include "base/array.h"
#include "ctl/advice/findings.h"
#include "ctl/advice/prose.h"
#include "ctl/nearby.h"

/* People get prose, so none has a heading. */
static const struct column columns[] = {
    {"rule", NULL, UNIT_TEXT, 0},           {"severity", NULL, UNIT_TEXT, 0},
    {"name", NULL, UNIT_KERNEL, 0},         {"raw_name", NULL, UNIT_TEXT, 0},
    {"kernels", NULL, UNIT_COUNT, 0},       {"launches", NULL, UNIT_COUNT, 0},
    {"touched_ns", NULL, UNIT_DURATION, 0}, {"total_ns", NULL, UNIT_DURATION, 0},
    {"idle_ns", NULL, UNIT_DURATION, 0},    {"share", NULL, UNIT_FRACTION, 0},
    {"estimated", NULL, UNIT_TEXT, 0},      {"grid_dim", NULL, UNIT_DIMS, 0},
    {"block_dim", NULL, UNIT_DIMS, 0},      {"evidence", NULL, UNIT_TEXT, 0},
    {"change", NULL, UNIT_TEXT, 0},
};

static const struct table_layout layout = {columns, ARRAY_LEN(columns), "findings", NULL, false};

static int print_advice(struct invocation *invocation, const struct advice_list *list,
                        const struct gathered *gathered)
{
    const struct table_style *style = &invocation->options.output;
    struct error *error = &invocation->error;
    if (style->format == FORMAT_TABLE)
        return prose_print(style, list, gathered, error);

    struct table *table = NULL;
    int rc = table_open(style, &layout, &table, error);
    for (size_t i = 0; rc == 0 && i < list->count; i++)
        rc = table_add(table, findings_row(&list->items[i], &gathered->workload), error);
    if (rc == 0)
        rc = table_finish(table, &gathered->coverage, error);
    table_free(table);
    return rc;
}

int command_advise(struct invocation *invocation)
{
    struct gathered gathered;
    struct advice_list list = {0};
    int rc = findings_gather(&list, &gathered, invocation);
    bool unread = rc > 0;
    if (rc >= 0)
        rc = print_advice(invocation, &list, &gathered);
    if (rc == 0 && gathered.workload.kernel_count == 0)
        nearby_say(invocation, &invocation->options.filter);
    advice_list_free(&list);
    gathered_free(&gathered);
    return rc < 0 ? rc : unread ? STATUS_FAILED : STATUS_DONE;
}
