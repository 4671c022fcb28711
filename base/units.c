#include "base/units.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/array.h"
#include "base/clock.h"

void units_put_grouped(struct buf *out, const char *digits)
{
    for (size_t left = strlen(digits); left > 0; left--) {
        buf_putc(out, *digits++);
        if (left > 1 && left % 3 == 1)
            buf_putc(out, ',');
    }
}

void units_put_count(struct buf *out, int64_t count)
{
    char digits[24];
    (void)snprintf(digits, sizeof(digits), "%" PRId64, count);
    units_put_grouped(out, digits);
}

void units_put_counted(struct buf *out, int64_t count, const char *one, const char *many)
{
    units_put_count(out, count);
    buf_printf(out, " %s", count == 1 ? one : many);
}

/* Three digits, in the first of `names` where they are enough. Each is `step` times the last. */
static void put_scaled(struct buf *out, int64_t amount, double step, const char *const *names,
                       size_t name_count)
{
    double value = (double)amount;
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < name_count; unit++)
        value /= step;
    int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    buf_printf(out, "%.*f %s", decimals, value, names[unit]);
}

void units_put_duration(struct buf *out, int64_t ns)
{
    static const char *const names[] = {"ns", "us", "ms", "s"};
    int64_t seconds = ns / NS_PER_SECOND;
    int64_t minutes = seconds / 60;
    int64_t hours = minutes / 60;

    if (minutes == 0)
        put_scaled(out, ns, 1000, names, ARRAY_LEN(names));
    else if (hours == 0)
        buf_printf(out, "%" PRId64 "m %02" PRId64 "s", minutes, seconds % 60);
    else if (hours < 24)
        buf_printf(out, "%" PRId64 "h %02" PRId64 "m", hours, minutes % 60);
    else
        buf_printf(out, "%" PRId64 "d %02" PRId64 "h", hours / 24, hours % 24);
}

void units_put_bytes(struct buf *out, int64_t bytes)
{
    static const char *const names[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    put_scaled(out, bytes, 1024, names, ARRAY_LEN(names));
}

void units_put_fraction(struct buf *out, double fraction)
{
    double percent = fraction * 100;
    if (fraction == 0 || fraction == 1)
        buf_printf(out, "%.0f%%", percent);
    else if (percent < 0.05)
        buf_puts(out, "<0.1%");
    else
        buf_printf(out, "%.1f%%", percent > 99.9 && percent < 100 ? 99.9 : percent);
}
