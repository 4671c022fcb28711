#include "daemon/export/layout.h"

#include <assert.h>
#include <stdlib.h>

enum {
    INDEX_ENTRY_BYTES = 128, /* about what a dictionary spends on one */
    PLANS = 16 * 1024,
    PLANS_BETWEEN_TRACKS = PLANS / 8 + 1,
};

struct run_key {
    size_t first_cell;
    int64_t id; /* of the kernel or shape */
    int64_t track_id;
};

struct span {
    uint32_t offset;
    uint32_t len;
};

struct plan {
    int64_t shape_id;
    int64_t track_id;
    uint64_t is_whole; /* as wide as the rest, so that the next plan is aligned too */
    struct span spans[];
};

static size_t plan_bytes(const struct layout *layout)
{
    return sizeof(struct plan) + layout->kept_runs * sizeof(struct span);
}

void layout_free(struct layout *layout)
{
    buf_free(&layout->kept);
    dict_free(&layout->index);
    free(layout->plans);
    layout->plans = NULL;
}

size_t layout_bytes(const struct layout *layout)
{
    return layout->kept.len + layout->index.count * INDEX_ENTRY_BYTES +
           (layout->plans ? PLANS * plan_bytes(layout) : 0);
}

void layout_add(struct layout *layout, enum scope scope, cell_fn *put, const struct column *column)
{
    assert(layout->count < LAYOUT_CELLS_MAX);
    if (layout->count == 0)
        layout->index = DICT_OF(struct span);
    if (layout->count == 0 || layout->cells[layout->count - 1].scope != scope) {
        layout->runs++;
        layout->kept_runs += scope != SCOPE_LAUNCH;
    }
    layout->cells[layout->count++] = (struct cell){scope, put, column};
    layout->run_ends[layout->runs - 1] = layout->count;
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

static const struct span *keep(struct layout *layout, const struct run_key *key, const char *text,
                               size_t len)
{
    size_t offset = layout->kept.len;
    buf_put(&layout->kept, text, len);
    struct span *span =
        buf_status(&layout->kept) < 0 ? NULL : dict_add(&layout->index, key, sizeof(*key), NULL);
    if (span)
        *span = (struct span){(uint32_t)offset, (uint32_t)len};
    return span;
}

static void put_kept(const struct layout *layout, struct span span, struct buf *out)
{
    if (span.len)
        buf_put(out, layout->kept.data + span.offset, span.len);
}

/* Returns where the text is kept, or NULL. */
static const struct span *put_run(struct layout *layout, const struct cell *first,
                                  const struct cell *end, const struct launch_view *view,
                                  struct buf *out)
{
    struct run_key key = key_of((size_t)(first - layout->cells), first->scope, view);
    const struct span *span = dict_find(&layout->index, &key, sizeof(key));
    if (span) {
        put_kept(layout, *span, out);
        return span;
    }

    size_t start = out->len;
    format_run(first, end, view, out);
    const char *text = buf_text(out);
    return buf_status(out) == 0 ? keep(layout, &key, text + start, out->len - start) : NULL;
}

/* The place of the launch's plan, which may hold another. NULL when out of memory. */
static struct plan *place_plan(struct layout *layout, const struct launch_view *view)
{
    if (!layout->plans)
        layout->plans = calloc(PLANS, plan_bytes(layout));
    size_t at = (size_t)view->shape->id + (size_t)view->track->id * PLANS_BETWEEN_TRACKS;
    return layout->plans ? (struct plan *)(layout->plans + at % PLANS * plan_bytes(layout)) : NULL;
}

void layout_put(struct layout *layout, const struct launch_view *view, struct buf *out)
{
    if (layout_bytes(layout) > LAYOUT_KEPT_MAX)
        layout_free(layout);
    struct plan *plan = place_plan(layout, view);
    bool follows = plan && plan->is_whole && plan->shape_id == view->shape->id &&
                   plan->track_id == view->track->id;
    if (plan && !follows)
        *plan = (struct plan){view->shape->id, view->track->id, .is_whole = true};

    size_t kept = 0;
    const struct cell *end = layout->cells;
    for (size_t run = 0; run < layout->runs; run++) {
        const struct cell *first = end;
        end = layout->cells + layout->run_ends[run];
        if (first->scope == SCOPE_LAUNCH) {
            format_run(first, end, view, out);
        } else if (follows) {
            put_kept(layout, plan->spans[kept++], out);
        } else {
            const struct span *span = put_run(layout, first, end, view, out);
            if (plan && span)
                plan->spans[kept++] = *span;
            else if (plan)
                plan->is_whole = false;
        }
    }
}
