#include "ctl/top/frame.h"

#include "base/arith.h"
#include "base/clock.h"
#include "base/text.h"
#include "ctl/output/terminal.h"
#include "ctl/output/units.h"
#include "ctl/top/keys.h"
#include "ctl/top/listing.h"
#include "ctl/top/words.h"

#define AGE_SHOWN_NS (5 * NS_PER_SECOND)

enum {
    ROOMY_HEIGHT = 7, /* below it, rows matter more than the keys */
    ERROR_LINES_MAX = 2,
    DATE_LEN = sizeof("2025-06-30 ") - 1,
};

/* Returns the style. */
static unsigned put_state(struct buf *out, const struct view *view, enum freshness freshness)
{
    if (freshness == ASKING) {
        buf_puts(out, " ASKING ");
        return INK_YELLOW | STYLE_REVERSE;
    }
    int64_t age_ns = clock_steady_ns() - view->sampled_ns;
    if (freshness == FRESH && age_ns < AGE_SHOWN_NS) {
        struct buf time = {0};
        units_put_time(&time, view->sample->taken_ns, false);
        buf_printf(out, "%s ", time.len > DATE_LEN ? buf_text(&time) + DATE_LEN : "");
        buf_free(&time);
        return STYLE_PLAIN;
    }
    if (freshness != FRESH)
        buf_puts(out, freshness == HELD ? " HELD, " : " STALE, ");
    if (age_ns < NS_PER_MINUTE)
        buf_printf(out, "%d s", (int)(age_ns / NS_PER_SECOND));
    else
        units_put_duration(out, age_ns);
    buf_puts(out, " old ");
    if (freshness == FRESH)
        return STYLE_PLAIN;
    return (freshness == HELD ? INK_YELLOW : INK_RED) | STYLE_REVERSE | STYLE_BOLD;
}

static void draw_windows(struct pen *pen, const struct view *view)
{
    enum top_window last =
        window_of(view->options, WINDOW_ALL) == WINDOW_GIVEN ? WINDOW_GIVEN : WINDOW_ALL;
    bool narrow = pen_room(pen) < 36;
    for (enum top_window window = WINDOW_1M; window <= last; window++) {
        bool wanted = window == view->subject.window;
        char text[16];
        (void)snprintf(text, sizeof(text), wanted ? "[%s]" : " %s ", window_label(window));
        if (wanted || !narrow)
            pen_put(pen, wanted ? INK_CYAN | STYLE_BOLD : STYLE_DIM, text);
    }
}

static void draw_top_line(const struct view *view, struct area area, enum freshness freshness)
{
    struct buf text = {0};
    struct pen right = pen_at(area, 0);
    unsigned style = put_state(&text, view, freshness);
    right.x = (int)max_i64(right.end - (int)text.len, area.x);
    struct pen left = {right.y, area.x, right.x - 1};
    pen_put(&right, style, buf_text(&text));

    if (pen_room(&left) > 20)
        pen_put(&left, STYLE_BOLD, " kstat top  ");
    draw_windows(&left, view);
    pen_put(&left, STYLE_PLAIN, "  ");

    struct buf fitted = {0};
    buf_clear(&text);
    words_put_source(&text, view->options, view->sample);
    terminal_put_start(&fitted, buf_text(&text), (size_t)pen_room(&left));
    pen_put(&left, STYLE_PLAIN, buf_text(&fitted));
    buf_free(&fitted);
    buf_free(&text);
}

static void draw_typing(const struct view *view, struct pen pen)
{
    const char *filter = view->panes[view->focus].filter;
    struct buf typed = {0};
    struct buf fitted = {0};
    pen_put(&pen, STYLE_BOLD, " Filter: ");
    text_put_printable(&typed, filter, strlen(filter));
    terminal_put_fitted(&fitted, buf_text(&typed), (size_t)max_i64(pen_room(&pen) - 1, 0));
    pen_put(&pen, STYLE_PLAIN, buf_text(&fitted));
    pen_put(&pen, STYLE_REVERSE, " ");
    pen_put(&pen, STYLE_DIM, "   Enter keeps it, Esc clears it");
    buf_free(&fitted);
    buf_free(&typed);
}

/* The most needed come first, since a narrow line loses its end. */
static void draw_keys(const struct view *view, struct pen pen)
{
    static const char *const of_sheet[] = {"Esc", "back", "q", "quit", "Up/Down", "scroll", NULL};
    static const char *const of_kernel[] = {
        "Esc", "back", "?", "help", "q", "quit",   "w",  "window",
        "n",   "name", "s", "sort", "/", "filter", NULL,
    };
    static const char *const of_overview[] = {
        "?",      "help", "q",    "quit", "w",    "window", "Tab",  "pane", "Enter",    "open", "/",
        "filter", "s",    "sort", "z",    "zoom", "Space",  "hold", "c",    "coverage", NULL,
    };
    const char *const *at = view->sheet                  ? of_sheet
                            : view->focus == PANE_SHAPES ? of_kernel
                                                         : of_overview;
    for (; *at && (int)(strlen(at[0]) + strlen(at[1])) + 2 <= pen_room(&pen); at += 2) {
        pen.x++;
        pen_put(&pen, INK_CYAN | STYLE_BOLD, at[0]);
        pen.x++;
        pen_put(&pen, STYLE_PLAIN, at[1]);
        pen.x++;
    }
}

static void draw_coverage(const struct sample *sample, struct pen pen)
{
    static const char more[] = " (c says more)";
    struct buf words = {0};
    struct buf fitted = {0};
    bool whole = words_put_coverage(&words, sample);
    pen.x++;
    terminal_put_start(&fitted, buf_text(&words), (size_t)pen_room(&pen));
    pen_put(&pen, whole ? INK_GREEN : INK_YELLOW | STYLE_BOLD, buf_text(&fitted));
    if (!whole && pen_room(&pen) >= (int)strlen(more))
        pen_put(&pen, STYLE_DIM, more);
    buf_free(&fitted);
    buf_free(&words);
}

static struct area indented(struct area area)
{
    return (struct area){area.y, area.x + 1, area.height, area.width - 2};
}

static void draw_error(const struct view *view, struct area *area)
{
    struct buf words = {0};
    buf_puts(&words, "Trying again: ");
    text_put_printable(&words, view->feed.error.text, strlen(view->feed.error.text));
    struct area measured = indented(*area);
    measured.height = 0;
    int64_t lines = canvas_put_wrapped(measured, 0, STYLE_PLAIN, buf_text(&words));
    lines = min_i64(min_i64(lines, ERROR_LINES_MAX), area->height / 4);
    canvas_put_wrapped(indented(area_take_bottom(area, (int)lines)), 0, INK_RED | STYLE_BOLD,
                       buf_text(&words));
    buf_free(&words);
}

/* Returns the title. */
static const char *put_sheet(struct buf *out, const struct view *view)
{
    if (view->sheet == SHEET_HELP) {
        keys_put_help(out);
        return "Help";
    }
    if (view->sheet == SHEET_COVERAGE) {
        if (view->sample)
            words_put_coverage_in_full(out, view->sample);
        return "Coverage";
    }
    const json_t *kernel = view->focus == PANE_SHAPES ? view->subject.chosen[PANE_KERNELS]
                                                      : pane_current(&view->panes[PANE_KERNELS]);
    units_put_value(out, json_object_get(kernel, "name"), UNIT_TEXT);
    if (strcmp(row_text(kernel, "name"), row_text(kernel, "raw_name")) != 0) {
        buf_puts(out, "\n\nAs recorded:\n");
        units_put_value(out, json_object_get(kernel, "raw_name"), UNIT_TEXT);
    }
    return "Name";
}

static void draw_sheet(struct view *view, struct area area)
{
    struct buf text = {0};
    const char *title = put_sheet(&text, view);
    struct area title_line = area_take_top(&area, area.height > 1);
    area = indented(area);

    int lines = canvas_put_wrapped((struct area){.width = area.width}, 0, 0, buf_text(&text));
    view->sheet_height = area.height > 1 ? area.height : 1;
    view->sheet_line = (int)max_i64(min_i64(view->sheet_line, lines - area.height), 0);
    canvas_put_wrapped(area, view->sheet_line, STYLE_PLAIN, buf_text(&text));
    listing_draw_title(title_line, true, title,
                       view->sheet_line + area.height < lines ? "more below" : "");
    buf_free(&text);
}

void frame_draw(struct view *view)
{
    enum freshness freshness = view_freshness(view, clock_steady_ns());
    struct area area = canvas_begin();
    bool roomy = area.height >= ROOMY_HEIGHT;

    draw_top_line(view, area_take_top(&area, 1), freshness);
    if (view->typing)
        draw_typing(view, pen_at(area_take_bottom(&area, 1), 0));
    else if (roomy)
        draw_keys(view, pen_at(area_take_bottom(&area, 1), 0));
    if (view->feed.failing)
        draw_error(view, &area);

    canvas_fade(freshness == STALE || freshness == ASKING);
    if (view->sample)
        draw_coverage(view->sample, pen_at(area_take_bottom(&area, 1), 0));
    if (view->sheet) {
        canvas_fade(false);
        draw_sheet(view, area);
    } else if (view->sample && view->focus == PANE_SHAPES) {
        detail_draw(view, area);
    } else if (view->sample) {
        overview_draw(view, area);
    }
    canvas_fade(false);
    canvas_show();
}
