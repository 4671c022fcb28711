/* The three panes, one above the other. */
#include "base/arith.h"
#include "ctl/question.h"
#include "ctl/top/frame.h"
#include "ctl/top/listing.h"
#include "ctl/top/words.h"

enum {
    PANES = PANE_SHAPES,
    HEIGHT_FOR_ALL = PANES * (LISTING_FRAME_LINES + 2), /* below it, only the focused pane shows */
    GPU_WIDTH_MIN = 26,
    NODE_WIDTH = 14,
    KERNEL_TURNS = 2, /* of lines that are short, kernels get so many for one of another pane */
};

static int gpus_across(const struct view *view, int width)
{
    int each = GPU_WIDTH_MIN + (sample_nodes_asked(view->sample) > 1 ? NODE_WIDTH : 0);
    return (int)max_i64(width / each, 1);
}

/* Lines go round to the panes that have more rows, and the kernels get what is left. A filter does
 * not count, so that typing moves no pane. */
static void share_lines(const struct view *view, struct area area, int heights[PANES])
{
    int64_t wanted[PANES];
    for (size_t i = 0; i < PANES; i++) {
        wanted[i] = LISTING_FRAME_LINES + (int64_t)json_array_size(view->panes[i].all);
        heights[i] = LISTING_FRAME_LINES + (wanted[i] > LISTING_FRAME_LINES);
        area.height -= heights[i];
    }
    if (json_array_size(view->panes[PANE_KERNELS].all) == 0)
        wanted[PANE_KERNELS] = LISTING_FRAME_LINES + 4;

    for (int before = 0; area.height != before;) {
        before = area.height;
        for (size_t turn = 0; turn < PANE_KERNELS + KERNEL_TURNS; turn++) {
            size_t i = min_size(turn, PANE_KERNELS);
            if (area.height > 0 && heights[i] < wanted[i]) {
                heights[i]++;
                area.height--;
            }
        }
    }

    /* GPUs that stand side by side give back the lines that even lists do not need. */
    int64_t count = wanted[PANE_GPUS] - LISTING_FRAME_LINES;
    int64_t lines = heights[PANE_GPUS] - LISTING_FRAME_LINES;
    int64_t across = count ? (count + lines - 1) / lines : 0;
    if (across > 1 && across <= gpus_across(view, area.width)) {
        int spare = (int)(lines - (count + across - 1) / across);
        int taken = (int)min_i64(spare, wanted[PANE_PROCESSES] - heights[PANE_PROCESSES]);
        heights[PANE_GPUS] -= spare;
        heights[PANE_PROCESSES] += taken;
        area.height += spare - taken;
    }
    heights[PANE_KERNELS] += area.height;
}

static void put_empty(struct buf *out, struct sample *sample, enum pane_kind kind)
{
    if (words_put_missing_choice(out, sample, kind))
        return;
    if (kind != PANE_KERNELS) {
        buf_printf(out, "No %s in this window.", pane_layouts[kind].noun);
        return;
    }
    bool rolling = sample->subject.window < WINDOW_ALL;
    buf_printf(out, "%s%s\n%s", NO_LAUNCHES, rolling ? " Press 4 for all that is kept." : "",
               buf_text(&sample->nearby));
}

static void draw_pane(struct view *view, enum pane_kind kind, struct area area)
{
    struct buf scope = {0};
    struct buf empty = {0};
    words_put_scope(&scope, view->sample, kind);
    put_empty(&empty, view->sample, kind);
    struct listing listing = {
        .pane = &view->panes[kind],
        .sample = view->sample,
        .scope = buf_text(&scope),
        .if_empty = buf_text(&empty),
        .chosen = view->subject.chosen[kind],
        .focused = kind == view->focus,
        .across = kind == PANE_GPUS ? gpus_across(view, area.width) : 1,
    };
    listing_draw(&listing, area);
    buf_free(&scope);
    buf_free(&empty);
}

void overview_draw(struct view *view, struct area area)
{
    if (view->zoomed || area.height < HEIGHT_FOR_ALL) {
        draw_pane(view, view->focus, area);
        return;
    }
    int heights[PANES];
    share_lines(view, area, heights);
    for (enum pane_kind kind = PANE_GPUS; kind <= PANE_KERNELS; kind++)
        draw_pane(view, kind, area_take_top(&area, heights[kind]));
}
