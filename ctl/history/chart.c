#include "ctl/history/chart.h"

#include "base/arith.h"
#include "base/array.h"
#include "ctl/history/axis.h"

enum {
    BAR_LINES = 6,
    LINE_LINES = 7,
    EIGHTHS = 8,
    BUCKET_WIDTH_MAX = 8,
};

/* A scale of durations spans at least this much of them, so that jitter stays flat. */
#define RANGE_MIN 0.1

/* Lower shares could not be told apart on the scale. */
#define SHARE_TOP_MIN 0.01

struct glyphs {
    const char *bar[EIGHTHS + 1];
    const char *line[2]; /* in the lower and the upper half */
    const char *edge;
    const char *level;
    const char *corner;
    const char *axis;
    const char *tick;
};

static const struct glyphs ascii_glyphs = {
    {" ", ".", ".", ".", ":", ":", ":", "#", "#"}, {"*", "*"}, "|", "+", "+", "-", "+"};
static const struct glyphs utf8_glyphs = {
    {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}, {"▄", "▀"}, "│", "┤", "└", "─", "┬"};

struct drawing {
    const struct chart *chart;
    const struct course *course;
    const struct glyphs *glyphs;
    bool bars;

    /* Of bars, the values at the axis and at the top. Of a line, those in the middle of the lowest
     * and of the highest row. */
    double low;
    double high;
};

struct chart chart_fit(const struct series *series, size_t width, bool utf8)
{
    struct chart chart = {
        .series = series,
        .first = series_is_sliver(series, 0),
        .end = series->count - series_is_sliver(series, series->count - 1),
        .utf8 = utf8,
    };
    size_t count = chart.end - chart.first;
    chart.width = max_size(width, count);
    chart.bucket_width = min_size(chart.width / count, BUCKET_WIDTH_MAX);
    return chart;
}

/* The next number that is round, and whose half is. */
static double round_above(double value)
{
    static const double rounds[] = {1, 1.2, 1.6, 2, 3, 4, 5, 6, 8};
    double power = 1;
    while (power > value)
        power /= 10;
    while (power * 10 < value)
        power *= 10;
    for (size_t i = 0; i < ARRAY_LEN(rounds); i++)
        if (rounds[i] * power * (1 + 1e-9) >= value)
            return rounds[i] * power;
    return 10 * power;
}

static void choose_scale(struct drawing *drawing)
{
    double low = UNKNOWN;
    double high = 0;
    for (size_t i = drawing->chart->first; i < drawing->chart->end; i++) {
        double value = drawing->course->values[i];
        low = value >= 0 && (low < 0 || value < low) ? value : low;
        high = value > high ? value : high;
    }

    bool share = drawing->course->figure->unit == FIGURE_SHARE;
    if (drawing->bars) {
        if (share && high < SHARE_TOP_MIN)
            high = SHARE_TOP_MIN;
        drawing->high = high <= 0 || (share && high > 0.5) ? 1 : round_above(high);
        return;
    }
    double least = high * RANGE_MIN > LINE_LINES ? high * RANGE_MIN : LINE_LINES - 1;
    double slack = high - low < least ? (least - (high - low)) / 2 : 0;
    drawing->low = low > slack ? low - slack : 0;
    drawing->high = drawing->low + high - low + 2 * slack;
}

/* Rows count from 0 at the bottom. Anything above zero gets a mark. */
static const char *glyph_at(const struct drawing *drawing, double value, int row)
{
    if (value < 0)
        return value == UNKNOWN && row == 0 ? "?" : " ";

    double height = (value - drawing->low) / (drawing->high - drawing->low);
    if (!drawing->bars) {
        int halves = (int)(height * 2 * (LINE_LINES - 1) + 0.999);
        return halves / 2 == row ? drawing->glyphs->line[halves % 2] : " ";
    }
    int64_t eighths = max_i64((int64_t)(height * BAR_LINES * EIGHTHS + 0.5), value > 0);
    return drawing->glyphs->bar[min_i64(max_i64(eighths - (int64_t)row * EIGHTHS, 0), EIGHTHS)];
}

static void put_label(struct buf *out, const struct drawing *drawing, double height)
{
    struct buf label = {0};
    figure_put(&label, drawing->course->figure,
               drawing->low + height * (drawing->high - drawing->low));
    buf_printf(out, "%*s %s", FIGURE_WIDTH, buf_text(&label), drawing->glyphs->level);
    buf_free(&label);
}

static void put_row(struct buf *out, const struct drawing *drawing, int row)
{
    int rises = drawing->bars ? BAR_LINES : LINE_LINES - 1;
    int rise = drawing->bars ? row + 1 : row;
    if (rise % (rises / 2) == 0)
        put_label(out, drawing, (double)rise / rises);
    else
        buf_printf(out, "%*s %s", FIGURE_WIDTH, "", drawing->glyphs->edge);

    const struct chart *chart = drawing->chart;
    for (size_t i = chart->first; i < chart->end; i++)
        for (size_t x = 0; x < chart->bucket_width; x++)
            buf_puts(out, glyph_at(drawing, drawing->course->values[i], row));
    while (!out->failed && out->data[out->len - 1] == ' ')
        out->len--;
    buf_putc(out, '\n');
}

static void put_axis(struct buf *out, const struct drawing *drawing, const struct axis *axis)
{
    const struct chart *chart = drawing->chart;
    const struct course *course = drawing->course;
    buf_printf(out, "%*s %s", FIGURE_WIDTH, drawing->bars ? "0" : "", drawing->glyphs->corner);
    for (size_t i = chart->first; i < chart->end; i++) {
        for (size_t x = 0; x < chart->bucket_width; x++) {
            if (x == 0 && course->shifted && course->shift.at == i)
                buf_putc(out, '^');
            else if (chart->series->points[i].holes)
                buf_putc(out, '!');
            else
                buf_puts(out, x == 0 && axis_has_tick(axis, i) ? drawing->glyphs->tick
                                                               : drawing->glyphs->axis);
        }
    }
    buf_putc(out, '\n');
}

void chart_put(struct buf *out, const struct chart *chart, const struct course *course)
{
    struct drawing drawing = {
        .chart = chart,
        .course = course,
        .glyphs = chart->utf8 ? &utf8_glyphs : &ascii_glyphs,
        .bars = course->figure->unit != FIGURE_DURATION,
    };
    choose_scale(&drawing);
    for (int row = drawing.bars ? BAR_LINES : LINE_LINES; row > 0; row--)
        put_row(out, &drawing, row - 1);

    struct axis axis = axis_of(chart);
    put_axis(out, &drawing, &axis);
    axis_put_times(out, &axis);
}
