#include "daemon/export/layout.h"

#include <assert.h>

enum {
    INDEX_ENTRY_BYTES = 128, /* about what a dictionary spends on one */
};

struct run_key {
    size_t first_cell;
    int64_t id; /* of the kernel or shape */
    int64_t track_id;
};

struct span {
    size_t offset;
    size_t len;
};

void layout_free(struct layout *layout)
{
    buf_free(&layout->kept);
    dict_free(&layout->index);
}

size_t layout_bytes(const struct layout *layout)
{
    return layout->kept.len + layout->index.count * INDEX_ENTRY_BYTES;
}

void layout_add(struct layout *layout, enum scope scope, cell_fn *put, const struct column *column)
{
    assert(layout->count < LAYOUT_CELLS_MAX);
    if (layout->count == 0)
        layout->index = DICT_OF(struct span);
    layout->cells[layout->count++] = (struct cell){scope, put, column};
}

void layout_add_columns(struct layout *layout, size_t count, cell_fn *put)
{
    for (size_t i = 0; i < count; i++)
        layout_add(layout, columns[i].scope, put, &columns[i]);
}

struct row layout_row(const struct launch_view *view)
{
    return (struct row){
        .launch = view->launch,
        .kernel = view->shape->kernel,
        .shape = &view->shape->shape,
        .track = view->track,
        .process = view->track->process,
    };
}

static struct run_key key_of(size_t first_cell, enum scope scope, const struct launch_view *view)
{
    struct run_key key = {.first_cell = first_cell};
    if (scope == SCOPE_KERNEL)
        key.id = view->shape->kernel->id;
    if (scope == SCOPE_SHAPE || scope == SCOPE_SHAPE_ON_TRACK)
        key.id = view->shape->id;
    if (scope == SCOPE_TRACK || scope == SCOPE_SHAPE_ON_TRACK)
        key.track_id = view->track->id;
    return key;
}

static void format_run(const struct cell *first, const struct cell *end,
                       const struct launch_view *view, struct buf *out)
{
    struct theoretical theoretical;
    struct row row = layout_row(view);
    if (first->scope == SCOPE_SHAPE_ON_TRACK) {
        theoretical = theoretical_of(row.shape, row.track);
        row.theoretical = &theoretical;
    }
    for (const struct cell *cell = first; cell < end; cell++)
        cell->put(out, cell->column, &row);
}

static void keep(struct layout *layout, const struct run_key *key, const char *text, size_t len)
{
    if (layout_bytes(layout) + len > LAYOUT_KEPT_MAX) {
        buf_clear(&layout->kept);
        dict_free(&layout->index);
    }
    size_t offset = layout->kept.len;
    buf_put(&layout->kept, text, len);
    if (buf_status(&layout->kept) < 0)
        return;
    struct span *span = dict_add(&layout->index, key, sizeof(*key), NULL);
    if (span)
        *span = (struct span){offset, len};
}

static void put_run(struct layout *layout, const struct cell *first, const struct cell *end,
                    const struct launch_view *view, struct buf *out)
{
    struct run_key key = key_of((size_t)(first - layout->cells), first->scope, view);
    const struct span *span = dict_find(&layout->index, &key, sizeof(key));
    if (span) {
        if (span->len)
            buf_put(out, layout->kept.data + span->offset, span->len);
        return;
    }

    size_t start = out->len;
    format_run(first, end, view, out);
    const char *text = buf_text(out);
    if (buf_status(out) == 0)
        keep(layout, &key, text + start, out->len - start);
}

void layout_put(struct layout *layout, const struct launch_view *view, struct buf *out)
{
    const struct cell *last = layout->cells + layout->count;
    for (const struct cell *first = layout->cells, *end = first; first < last; first = end) {
        while (end < last && end->scope == first->scope)
            end++;
        if (first->scope == SCOPE_LAUNCH)
            format_run(first, end, view, out);
        else
            put_run(layout, first, end, view, out);
    }
}
