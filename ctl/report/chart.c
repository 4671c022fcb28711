#include "ctl/report/chart.h"

#include "base/array.h"
#include "base/clock.h"
#include "ctl/history/step.h"
#include "ctl/report/html.h"

#define MINUTE INT64_C(60)
#define DAY (NS_PER_DAY / NS_PER_SECOND)
#define VISIBLE_SHARE 0.015
#define OVERLAP 0.00002 /* so that rounding leaves no seam, which would look like a gap */

enum {
    GRID_LINES = 4,
    TIME_TICKS = 8,
    SMALL_HEIGHT = 20,
};

double chart_round_step(double least)
{
    double power = 1;
    while (10 * power < least)
        power *= 10;
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

double chart_largest(const json_t *values, const char *key)
{
    double largest = 0;
    for (size_t i = 0; i < json_array_size(values); i++) {
        const json_t *item = json_array_get(values, i);
        double value = json_number_value(key ? json_object_get(item, key) : item);
        largest = value > largest ? value : largest;
    }
    return largest;
}

/* The values of an axis are round, so they need no fixed number of digits. */
static void put_level(struct buf *out, double value, enum unit unit)
{
    static const char *const counts[] = {"", "k", "M", "G"};
    static const char *const durations[] = {" ns", " us", " ms", " s"};
    size_t scale = 0;
    for (; value >= 1000 && scale + 1 < ARRAY_LEN(counts); scale++)
        value /= 1000;

    if (unit == UNIT_FRACTION)
        buf_printf(out, "%.0f%%", 100 * value);
    else if (value == 0)
        buf_putc(out, '0');
    else
        buf_printf(out, "%g%s", value, (unit == UNIT_DURATION ? durations : counts)[scale]);
}

/* A rate can be far below 1, where a step of 1 would flatten it. */
static double level_step(double largest, enum unit unit)
{
    if (unit == UNIT_FRACTION)
        return 1.0 / GRID_LINES;
    if (largest > 0 && largest < 1)
        return chart_round_step(largest * 1e9 / GRID_LINES) / 1e9;
    return chart_round_step(largest / GRID_LINES);
}

struct chart chart_open(struct buf *out, const char *caption, int height, double largest,
                        enum unit unit)
{
    double step = level_step(largest, unit);
    int lines = 1;
    while (lines < GRID_LINES && lines * step < largest)
        lines++;

    buf_printf(
        out,
        "<figure><figcaption>%s</figcaption>\n"
        "<svg class=\"chart\" role=\"img\" aria-label=\"%s\" width=\"100%%\" height=\"%d\">\n",
        caption, caption, height);
    for (int line = 0; line <= lines; line++) {
        int y = height - height * line / lines;
        buf_printf(
            out, "<line x2=\"100%%\" y1=\"%d\" y2=\"%d\"/><text class=\"level\" x=\"-6\" y=\"%d\">",
            y, y, y + 4);
        put_level(out, line * step, unit);
        buf_puts(out, "</text>\n");
    }
    return (struct chart){.out = out, .top = lines * step};
}

void chart_close(struct chart *chart)
{
    buf_puts(chart->out, "</svg></figure>\n");
}

void chart_put_bar(struct chart *chart, double from, double to, double value, const char *style,
                   struct buf *words)
{
    double share = value / chart->top;
    if (share > 0 && share < VISIBLE_SHARE)
        share = VISIBLE_SHARE;
    buf_printf(chart->out,
               "<rect class=\"%s\" x=\"%.3f%%\" width=\"%.3f%%\" y=\"%.1f%%\" height=\"%.1f%%\">"
               "<title>",
               style, 100 * from, 100 * (to - from + OVERLAP), 100 * (1 - share), 100 * share);
    html_put_words(chart->out, words);
    buf_puts(chart->out, "</title></rect>\n");
}

/* A narrow screen has room for every other label. */
void chart_put_tick(struct chart *chart, double at, struct buf *words)
{
    buf_printf(chart->out,
               "<svg class=\"tick%s\" x=\"%.3f%%\" y=\"100%%\"><line y2=\"4\"/><text y=\"17\">",
               chart->ticks++ % 2 ? " minor" : "", 100 * at);
    html_put_words(chart->out, words);
    buf_puts(chart->out, "</text></svg>\n");
}

static void put_offset_ticks(struct chart *chart, int64_t span_ns)
{
    int64_t step_ns = (int64_t)chart_round_step((double)span_ns / TIME_TICKS);
    for (int64_t at_ns = 0; at_ns <= span_ns; at_ns += step_ns) {
        struct buf words = {0};
        put_level(&words, (double)at_ns, UNIT_DURATION);
        chart_put_tick(chart, (double)at_ns / (double)span_ns, &words);
    }
}

static void put_clock_tick(struct chart *chart, double at, time_t second, int64_t step)
{
    struct tm local = {0};
    char text[32] = "";
    localtime_r(&second, &local);
    bool midnight = local.tm_hour == 0 && local.tm_min == 0;
    if (step < MINUTE)
        (void)strftime(text, sizeof(text), "%T", &local);
    else if (step > 10 * DAY)
        (void)strftime(text, sizeof(text), "%F", &local);
    else
        (void)strftime(text, sizeof(text), step >= DAY || midnight ? "%b %d" : "%R", &local);

    struct buf words = {0};
    buf_puts(&words, text);
    chart_put_tick(chart, at, &words);
}

bool chart_put_time_ticks(struct chart *chart, int64_t since_ns, int64_t until_ns)
{
    int64_t span_ns = until_ns - since_ns;
    if (span_ns < 10 * NS_PER_SECOND) {
        put_offset_ticks(chart, span_ns);
        return false;
    }

    int64_t step = step_at_least(span_ns / TIME_TICKS) / NS_PER_SECOND;
    time_t first = since_ns / NS_PER_SECOND + (since_ns % NS_PER_SECOND > 0);
    struct tm local = {0};
    localtime_r(&first, &local);
    first += (step - (first + local.tm_gmtoff) % step) % step;
    for (time_t second = first; second <= until_ns / NS_PER_SECOND; second += step)
        put_clock_tick(chart, (double)(second * NS_PER_SECOND - since_ns) / (double)span_ns, second,
                       step);
    return true;
}

static void put_small_path(struct buf *out, const json_t *values, size_t first, double top,
                           bool unknown)
{
    for (size_t i = 0; i < json_array_size(values); i++) {
        const json_t *value = json_array_get(values, i);
        double share = unknown ? json_is_null(value) : json_number_value(value) / top;
        int height = (int)(share * SMALL_HEIGHT + 0.5);
        if (share > 0)
            buf_printf(out, "M%zu %dv-%dh1V%dz", first + i, SMALL_HEIGHT, height ? height : 1,
                       SMALL_HEIGHT);
    }
}

void chart_put_small(struct buf *out, const json_t *values, size_t slots, double top)
{
    size_t first = (slots - json_array_size(values)) / 2;
    buf_printf(out,
               "<svg class=\"small\" aria-hidden=\"true\" height=\"%d\" viewBox=\"0 0 %zu %d\" "
               "preserveAspectRatio=\"none\"><path class=\"bar\" d=\"",
               SMALL_HEIGHT, slots, SMALL_HEIGHT);
    put_small_path(out, values, first, top, false);
    buf_puts(out, "\"/><path class=\"unknown\" d=\"");
    put_small_path(out, values, first, top, true);
    buf_puts(out, "\"/></svg>");
}

void chart_put_meter(struct buf *out, const json_t *fraction)
{
    if (json_is_number(fraction))
        buf_printf(out,
                   "<svg class=\"meter\" aria-hidden=\"true\" height=\"3\">"
                   "<rect class=\"bar\" width=\"%.1f%%\" height=\"3\"/></svg>",
                   100 * json_number_value(fraction));
}
