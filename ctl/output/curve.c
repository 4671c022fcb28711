#include "ctl/output/curve.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/arith.h"
#include "ctl/output/terminal.h"

enum {
    LINES = 8,
    MARGIN = sizeof("100% |") - 1,
    WIDTH_MIN = 8,
    WIDTH_MAX = 64,
};

/* A column stands for the last of its points, and the marked column for the marked point. */
static void sample(const struct curve *curve, size_t width, size_t marked, double *heights)
{
    for (size_t x = 0; x < width; x++) {
        size_t point = x == marked ? curve->marked : ((x + 1) * curve->point_count - 1) / width;
        heights[x] = curve->height_at(curve->context, point);
    }
}

static void put_line(struct buf *out, const double *heights, size_t width, int line)
{
    char cells[WIDTH_MAX];
    size_t used = 0;
    for (size_t x = 0; x < width; x++) {
        double filled = heights[x] * LINES - (line - 1);
        cells[x] = (char)(filled >= 1 ? '#' : filled >= 0.5 ? ':' : filled > 0 ? '.' : ' ');
        if (cells[x] != ' ')
            used = x + 1;
    }
    if (line % 2 == 0)
        buf_printf(out, "%3d%% |", 100 * line / LINES);
    else
        buf_printf(out, "%*s", MARGIN, "|");
    buf_put(out, cells, used);
    buf_putc(out, '\n');
}

static void put_axis(struct buf *out, const struct curve *curve, size_t width, size_t marked)
{
    buf_puts(out, "  0% +");
    for (size_t x = 0; x < width; x++)
        buf_putc(out, x == marked ? '^' : '-');

    char first[24];
    char last[24];
    size_t numbers = (size_t)snprintf(first, sizeof(first), "%" PRId64, curve->first) +
                     (size_t)snprintf(last, sizeof(last), "%" PRId64, curve->last);
    const char *unit = numbers + strlen(curve->unit) + 2 <= width ? curve->unit : "";
    size_t room = max_size(width, numbers + 1) - numbers - strlen(unit);

    buf_printf(out, "\n%*s%s", MARGIN, "", first);
    terminal_put_spaces(out, room / 2);
    buf_puts(out, unit);
    terminal_put_spaces(out, room - room / 2);
    buf_printf(out, "%s\n", last);
}

void curve_put(struct buf *out, const struct curve *curve, size_t terminal_width)
{
    size_t width = min_size(max_size(terminal_width, MARGIN + WIDTH_MIN) - MARGIN, WIDTH_MAX);
    if (curve->point_count < width)
        width -= width % curve->point_count;
    size_t marked = curve->marked == SIZE_MAX
                        ? SIZE_MAX
                        : (2 * curve->marked + 1) * width / (2 * curve->point_count);

    double heights[WIDTH_MAX];
    sample(curve, width, marked, heights);
    for (int line = LINES; line > 0; line--)
        put_line(out, heights, width, line);
    put_axis(out, curve, width, marked);
}
