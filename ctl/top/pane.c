#include "ctl/top/pane.h"

#include "base/arith.h"
#include "ctl/output/order.h"
#include "ctl/output/units.h"

void pane_init(struct pane *pane, enum pane_kind kind, const char *sort_key)
{
    const struct pane_layout *layout = &pane_layouts[kind];
    *pane = (struct pane){.layout = layout};
    for (const struct field *at = layout->fields; at < layout->fields + layout->field_count; at++)
        if (at->order && (sort_key ? strcmp(at->column.key, sort_key)
                                   : strcmp(at->order, layout->first_order)) == 0)
            pane->sorted_by = at;
}

void pane_free(struct pane *pane)
{
    json_decref(pane->all);
    json_decref(pane->rows);
}

/* Names, numbers that name something, and shapes are searched, and measures are not. Nor is the
 * name of the only node, which is not shown and would let every row pass. */
static bool passes(const struct pane *pane, const json_t *row, struct buf *text)
{
    for (size_t i = 0; *pane->filter && i < pane->layout->field_count; i++) {
        const struct column *column = &pane->layout->fields[i].column;
        if (column->unit != UNIT_TEXT && column->unit != UNIT_KERNEL && column->unit != UNIT_ID &&
            column->unit != UNIT_DIMS)
            continue;
        if (pane->layout->fields[i].look == LOOK_NODE && !pane->widest[i])
            continue;
        buf_clear(text);
        units_put_value(text, json_object_get(row, column->key), column->unit);
        if (strcasestr(buf_text(text), pane->filter))
            return true;
    }
    return !*pane->filter;
}

bool pane_is_falling(const struct pane *pane)
{
    return (*pane->sorted_by->order == '-') != pane->reversed;
}

static json_t *in_order(const struct pane *pane, const json_t *rows)
{
    const char *order = pane->sorted_by->order;
    char first[64];
    (void)snprintf(first, sizeof(first), "%s%s", pane_is_falling(pane) ? "-" : "",
                   order + (*order == '-'));

    /* An index means something only within its node. */
    bool by_node = strcmp(order, "index") == 0;
    const char *keys[2 + PANE_KEYS_MAX] = {by_node ? "node" : first, first};
    memcpy(keys + 2, pane->layout->ties, sizeof(pane->layout->ties));
    return order_rows(rows, keys);
}

static int arrange(struct pane *pane)
{
    json_t *passed = json_array();
    struct buf text = {0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < json_array_size(pane->all); i++)
        if (passes(pane, json_array_get(pane->all, i), &text))
            rc = json_array_append(passed, json_array_get(pane->all, i));
    json_t *rows = rc == 0 ? in_order(pane, passed) : NULL;
    json_decref(passed);
    buf_free(&text);
    if (!rows)
        return -ENOMEM;

    const json_t *current = pane->following ? pane_current(pane) : NULL;
    size_t count = json_array_size(rows);
    for (size_t i = 0; current && i < count; i++)
        if (pane_is_same_row(pane, current, json_array_get(rows, i)))
            pane->cursor = i;
    pane->cursor = min_size(pane->cursor, count ? count - 1 : 0);
    json_decref(pane->rows);
    pane->rows = rows;
    return 0;
}

int pane_fill(struct pane *pane, json_t *rows)
{
    json_decref(pane->all);
    pane->all = json_incref(rows);
    return arrange(pane);
}

int pane_rearrange(struct pane *pane)
{
    pane->following = false;
    pane->cursor = 0;
    return arrange(pane);
}

static bool has_values(const struct pane *pane, const struct field *field)
{
    for (size_t i = 0; i < json_array_size(pane->all); i++) {
        const json_t *value = json_object_get(json_array_get(pane->all, i), field->column.key);
        if (value && !json_is_null(value))
            return true;
    }
    return false;
}

int pane_step_sort(struct pane *pane, const struct sample *sample, int direction)
{
    const struct field *fields = pane->layout->fields;
    size_t count = pane->layout->field_count;
    size_t at = (size_t)(pane->sorted_by - fields);
    for (size_t step = 1; step < count; step++) {
        const struct field *field =
            &fields[(direction > 0 ? at + step : at + count - step) % count];
        if (field->order && has_values(pane, field) && field_applies(field, sample)) {
            pane->sorted_by = field;
            pane->reversed = false;
            break;
        }
    }
    return pane_rearrange(pane);
}

void pane_move(struct pane *pane, int64_t rows)
{
    int64_t last = (int64_t)json_array_size(pane->rows) - 1;
    pane->cursor = (size_t)max_i64(min_i64(add_saturated((int64_t)pane->cursor, rows), last), 0);
    pane->following = true;
}

json_t *pane_current(const struct pane *pane)
{
    return json_array_get(pane->rows, pane->cursor);
}

bool pane_is_same_row(const struct pane *pane, const json_t *a, const json_t *b)
{
    for (const char *const *key = pane->layout->identity; *key; key++)
        if (!json_equal(json_object_get(a, *key), json_object_get(b, *key)))
            return false;
    return true;
}
