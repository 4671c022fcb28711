#include "ctl/kernel_totals.h"

#include "base/array.h"
#include "proto/packed.h"

static const char *const shape_keys[] = {
    "grid_dim",
    "block_dim",
    "cluster_dim",
    "register_count",
    "shared_memory_bytes",
    "static_shared_bytes",
    "dynamic_shared_bytes",
    "local_memory_bytes",
    "occupancy_limiters",
    "gpu_arch",
    "folded",
};

static void put_shape(struct buf *key, const json_t *shape)
{
    json_t *values = json_array();
    for (size_t i = 0; i < ARRAY_LEN(shape_keys); i++) {
        json_t *value = json_object_get(shape, shape_keys[i]);
        key->failed |= json_array_append(values, value ? value : json_null()) < 0;
    }
    key->failed |= query_put_json(key, values) < 0;
    json_decref(values);
}

/* Different raw names can demangle alike, so the raw one is the identity. By shape, the key is the
 * address at which that is kept, and then the shape. */
static struct kernel_total *find_total(struct kernel_totals *totals, const char *raw_name,
                                       const char *name, const json_t *shape, struct buf *key)
{
    buf_clear(key);
    if (totals->by_shape) {
        raw_name = dict_intern(&totals->names, raw_name, strlen(raw_name));
        buf_put(key, &raw_name, sizeof(raw_name));
        put_shape(key, shape);
    } else {
        buf_puts(key, raw_name);
    }

    bool added = false;
    struct kernel_total *total =
        raw_name && !key->failed ? dict_add(&totals->kernels, key->data, key->len, &added) : NULL;
    if (!total || !added)
        return total;

    const char *kept_key = dict_key(&totals->kernels, totals->kernels.count - 1, NULL);
    total->shape = totals->by_shape ? kept_key + sizeof(raw_name) : NULL;
    total->raw_name = totals->by_shape ? raw_name : kept_key;
    total->name = strcmp(name, raw_name) == 0 ? total->raw_name
                                              : dict_intern(&totals->names, name, strlen(name));
    return total->name ? total : NULL;
}

/* `total` is NULL if finding it ran out of memory. */
static int merge_stats(struct kernel_totals *totals, struct kernel_total *total,
                       const struct stats *stats)
{
    int rc = total ? stats_merge(&total->stats, stats) : -ENOMEM;
    return rc < 0 ? rc : stats_merge(&totals->all, stats);
}

static int merge_row(struct kernel_totals *totals, struct bytes *rows, struct buf *key)
{
    struct packed_row row;
    struct stats stats = {0};
    int rc = packed_take(rows, &row, &stats);
    json_t *shape = rc == 0 && totals->by_shape ? json_loads(row.shape, 0, NULL) : NULL;
    if (rc == 0 && totals->by_shape && !shape)
        rc = -EBADMSG;
    if (rc == 0)
        rc = merge_stats(totals, find_total(totals, row.raw_name, row.name, shape, key), &stats);
    json_decref(shape);
    stats_free(&stats);
    return rc;
}

static int merge_page(void *context, const struct page *page, struct error *error)
{
    struct kernel_totals *totals = context;
    if (totals->node && strcmp(totals->node, page->node) != 0)
        return 0;

    struct bytes rows = bytes_over(page->text, page->text_len);
    struct buf key = {0};
    int rc = 0;
    while (rc == 0 && rows.left)
        rc = merge_row(totals, &rows, &key);
    buf_free(&key);
    return question_explain(rc, error);
}

int kernel_totals_add(struct kernel_totals *totals, struct invocation *invocation)
{
    const char *shapes = totals->by_gpu_size ? "shape_and_gpu" : "shape";
    json_t *request =
        json_pack("{s:s, s:s}", "op", "packed_kernels", "by", totals->by_shape ? shapes : "kernel");
    return question_ask(invocation, request, merge_page, totals, &totals->coverage);
}

int kernel_totals_add_shapes(struct kernel_totals *totals, const struct kernel_totals *shapes)
{
    struct buf key = {0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < shapes->kernels.count; i++) {
        const struct kernel_total *shape = dict_value(&shapes->kernels, i);
        rc = merge_stats(totals, find_total(totals, shape->raw_name, shape->name, NULL, &key),
                         &shape->stats);
    }
    buf_free(&key);
    return rc;
}

void kernel_totals_free(struct kernel_totals *totals)
{
    for (size_t i = 0; i < totals->kernels.count; i++)
        stats_free(&((struct kernel_total *)dict_value(&totals->kernels, i))->stats);
    dict_free(&totals->kernels);
    dict_free(&totals->names);
    stats_free(&totals->all);
}

json_t *kernel_totals_row(const struct kernel_totals *totals, const struct kernel_total *total)
{
    json_t *row = json_object();
    row_set_text(&row, "name", total->name);
    row_set_text(&row, "raw_name", total->raw_name);
    row_set_stats(&row, &total->stats);
    row_set_share(&row, "share", stats_total_ns(&total->stats), stats_total_ns(&totals->all));
    if (!total->shape)
        return row;

    json_t *values = json_loads(total->shape, 0, NULL);
    for (size_t i = 0; i < ARRAY_LEN(shape_keys); i++)
        row_set(&row, shape_keys[i], json_incref(json_array_get(values, i)));
    json_decref(values);
    return row;
}
