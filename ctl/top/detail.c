/* One kernel, opened: its figures, its occupancy, its durations and its shapes. */
#include "base/arith.h"
#include "base/array.h"
#include "ctl/output/kernel_name.h"
#include "ctl/output/units.h"
#include "ctl/top/durations.h"
#include "ctl/top/frame.h"
#include "ctl/top/listing.h"
#include "ctl/top/words.h"

enum {
    SHAPE_LINES_WANTED = 5,
    BAR_LINES_MIN = 2,
    BAR_LINES_MAX = 12,
};

static const struct column totals[] = {
    {"launches", "Launches", UNIT_COUNT, 0},
    {"total_ns", "total", UNIT_DURATION, 0},
    {"mean_ns", "mean", UNIT_DURATION, 0},
    {"share", "share", UNIT_FRACTION, 0},
};

static const struct column spread[] = {
    {"min_ns", "Min", UNIT_DURATION, 0}, {"p50_ns", "p50", UNIT_DURATION, 0},
    {"p95_ns", "p95", UNIT_DURATION, 0}, {"p99_ns", "p99", UNIT_DURATION, 0},
    {"max_ns", "max", UNIT_DURATION, 0},
};

/* Whole or not at all. */
static void put_figure(struct pen *pen, const json_t *row, struct column column)
{
    struct buf value = {0};
    units_put_value(&value, json_object_get(row, column.key), column.unit);
    if (value.len == 0)
        buf_putc(&value, '-');
    if ((int)(strlen(column.heading) + value.len) + 2 <= pen_room(pen)) {
        pen->x++;
        pen_put(pen, STYLE_PLAIN, column.heading);
        pen->x++;
        pen_put(pen, STYLE_BOLD, buf_text(&value));
        pen->x += 2;
    }
    buf_free(&value);
}

static void draw_figures(struct pen pen, const json_t *row, const struct column *columns,
                         size_t count)
{
    for (size_t i = 0; i < count; i++)
        put_figure(&pen, row, columns[i]);
}

/* Shapes can have different limiters, so the line is about the selected one. */
static void draw_occupancy(struct pen pen, const struct pane *shapes)
{
    const json_t *shape = pane_current(shapes);
    const json_t *theoretical = json_object_get(shape, "theoretical_occupancy");
    const char *label = json_array_size(shapes->all) > 1 ? "Occupancy of the shape" : "Occupancy";
    if (!json_is_number(theoretical)) {
        pen_put(&pen, STYLE_PLAIN, shape ? " Theoretical occupancy is not known  " : "");
    } else {
        put_figure(&pen, shape, (struct column){"theoretical_occupancy", label, UNIT_FRACTION, 0});
        pen.x--;
        pen_put(&pen, STYLE_PLAIN, "in theory  ");
    }
    if (*row_text(shape, "occupancy_limiters"))
        put_figure(&pen, shape, (struct column){"occupancy_limiters", "limited by", UNIT_TEXT, 0});
    if (json_is_number(json_object_get(shape, "achieved_occupancy")))
        put_figure(&pen, shape,
                   (struct column){"achieved_occupancy", "achieved", UNIT_FRACTION, 0});
}

static void draw_name(const struct view *view, struct area area)
{
    const char *name = row_text(view->subject.chosen[PANE_KERNELS], "name");
    struct buf shown = {0};
    struct pen pen = pen_at(area, 0);
    pen.x++;
    if (pen_room(&pen) > 0)
        kernel_name_put_short(&shown, name, (size_t)pen_room(&pen));
    pen_put(&pen, INK_CYAN | STYLE_BOLD, buf_text(&shown));
    buf_free(&shown);
}

static void draw_durations(const struct view *view, struct area *area)
{
    const struct stats *stats = &view->sample->kernel;
    size_t shapes = min_size(json_array_size(view->panes[PANE_SHAPES].all), SHAPE_LINES_WANTED);
    int64_t lines = area->height - (int)shapes - LISTING_FRAME_LINES - DURATIONS_FRAME_LINES;
    if (!stats->timed || lines < BAR_LINES_MIN || view->zoomed)
        return;
    lines = min_i64(lines, BAR_LINES_MAX) + DURATIONS_FRAME_LINES;
    durations_draw(stats, area_take_top(area, (int)lines));
}

static const json_t *find_row(const struct view *view)
{
    const struct pane *kernels = &view->panes[PANE_KERNELS];
    for (size_t i = 0; i < json_array_size(kernels->all); i++)
        if (pane_is_same_row(kernels, json_array_get(kernels->all, i),
                             view->subject.chosen[PANE_KERNELS]))
            return json_array_get(kernels->all, i);
    return NULL;
}

static bool draw_missing_node(const struct sample *sample, struct area area)
{
    struct buf words = {0};
    bool missing = words_put_missing_choice(&words, sample, PANE_SHAPES);
    area.x++;
    area.width--;
    canvas_put_wrapped(area, 0, STYLE_PLAIN, buf_text(&words));
    buf_free(&words);
    return missing;
}

void detail_draw(struct view *view, struct area area)
{
    struct buf title = {0};
    buf_puts(&title, "Kernel");
    words_put_scope(&title, view->sample, PANE_KERNELS);
    listing_draw_title(area_take_top(&area, 1), false, buf_text(&title), "");
    buf_free(&title);
    draw_name(view, area_take_top(&area, 1));

    /* Until the answer comes, the sample's shapes are none or those of another kernel. */
    if (!subject_has_same_choice(&view->sample->subject, &view->subject, PANE_KERNELS))
        return;
    if (draw_missing_node(view->sample, area))
        return;
    json_t *row = json_object();
    row_set_stats(&row, &view->sample->kernel);
    json_object_set(row, "share", json_object_get(find_row(view), "share"));
    draw_figures(pen_at(area_take_top(&area, 1), 0), row, totals, ARRAY_LEN(totals));
    draw_figures(pen_at(area_take_top(&area, 1), 0), row, spread, ARRAY_LEN(spread));
    json_decref(row);
    draw_occupancy(pen_at(area_take_top(&area, 1), 0), &view->panes[PANE_SHAPES]);
    draw_durations(view, &area);

    struct listing shapes = {
        .pane = &view->panes[PANE_SHAPES],
        .sample = view->sample,
        .scope = "",
        .if_empty = "It has no launches in this window.",
        .focused = true,
        .across = 1,
    };
    listing_draw(&shapes, area);
}
