#include "ctl/top/durations.h"

#include <math.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/units.h"
#include "ctl/top/glyphs.h"
#include "ctl/top/listing.h"

enum {
    BARS_MAX = 256,
    LINEAR_RATIO_MAX = 8, /* of the longest to the shortest */
    SINGLE_BAR_WIDTH = 7,
};

/* One for each column. They span from `low` to `high`, the nanosecond after the longest. */
struct bars {
    double low;
    double high;
    bool logarithmic;
    int count;
    double launches[BARS_MAX];
    double most;
};

/* In bars from the left. */
static double place_of(const struct bars *bars, double ns)
{
    double part = bars->logarithmic
                      ? log((ns + 1) / (bars->low + 1)) / log((bars->high + 1) / (bars->low + 1))
                      : (ns - bars->low) / (bars->high - bars->low);
    return fmin(fmax(part, 0), 1) * bars->count;
}

/* A bin is shared out among the bars that it overlaps, or the bins' edges would show as ripples. */
static void add_bin(struct bars *bars, const struct histogram_entry *entry)
{
    double from = place_of(bars, (double)histogram_bin_start(entry->bin));
    double to = place_of(bars, (double)histogram_bin_start(entry->bin + 1));
    for (int i = (int)from; i < bars->count && i < to; i++) {
        double overlap = fmin(to, i + 1) - fmax(from, i);
        bars->launches[i] += (double)entry->count * overlap / (to - from);
        bars->most = fmax(bars->most, bars->launches[i]);
    }
}

static void draw_bars(const struct bars *bars, struct area area)
{
    for (int line = 0; line < area.height; line++) {
        struct pen pen = pen_at(area, line);
        int below = (area.height - 1 - line) * GLYPH_LEVELS;
        for (int i = 0; i < bars->count; i++) {
            int level = glyph_steps(bars->launches[i] / bars->most, area.height * GLYPH_LEVELS);
            level = (int)min_i64(max_i64(level - below, 0), GLYPH_LEVELS);
            pen_put(&pen, INK_GREEN, glyph_column(level));
        }
    }
}

/* A mark that would cover the one before it is left out. */
static void draw_axis(const struct bars *bars, const struct stats *stats, struct pen pen)
{
    static const int percents[] = {50, 99};
    int start = pen.x;
    struct pen rule = pen;
    pen_repeat(&rule, STYLE_DIM, glyph_rule(), bars->count);
    for (size_t i = 0; stats->max_ns > stats->min_ns && i < ARRAY_LEN(percents); i++) {
        double place = place_of(bars, (double)stats_percentile_ns(stats, percents[i]));
        char mark[16];
        int len = snprintf(mark, sizeof(mark), "^p%d", percents[i]);
        int x = start + (int)fmin(place, bars->count - 1);
        if (x + len > pen.end)
            x -= snprintf(mark, sizeof(mark), "p%d^", percents[i]) - 1;
        if (x < pen.x)
            continue;
        pen.x = x;
        pen_put(&pen, INK_CYAN, mark);
    }
}

static void draw_ends(const struct bars *bars, const struct stats *stats, struct pen pen)
{
    struct buf text = {0};
    int end = pen.x + bars->count;
    units_put_duration(&text, stats->min_ns);
    pen_put(&pen, STYLE_PLAIN, buf_text(&text));

    buf_clear(&text);
    units_put_duration(&text, stats->max_ns);
    pen.x = (int)max_i64(end - (int)text.len, pen.x + 2);
    if (stats->max_ns > stats->min_ns && pen_room(&pen) >= (int)text.len)
        pen_put(&pen, STYLE_PLAIN, buf_text(&text));
    buf_free(&text);
}

void durations_draw(const struct stats *stats, struct area area)
{
    bool single = stats->min_ns == stats->max_ns;
    struct bars bars = {
        .low = (double)stats->min_ns,
        .high = (double)stats->max_ns + 1,
        .logarithmic = stats->max_ns / LINEAR_RATIO_MAX > stats->min_ns,
        .count = (int)min_i64(area.width - 2, single ? SINGLE_BAR_WIDTH : BARS_MAX),
    };
    listing_draw_title(area_take_top(&area, 1), false, "Launches by duration",
                       bars.logarithmic ? "log scale" : "");
    if (bars.count <= 0)
        return;
    for (size_t i = 0; i < stats->durations.count; i++)
        add_bin(&bars, &stats->durations.entries[i]);

    area.x++;
    area.width -= 2;
    struct area axis = area_take_bottom(&area, DURATIONS_FRAME_LINES - 1);
    draw_bars(&bars, area);
    draw_axis(&bars, stats, pen_at(axis, 0));
    draw_ends(&bars, stats, pen_at(axis, 1));
}
