#include "ctl/output/units.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/text.h"
#include "ctl/output/exact.h"

static void put_grouped(struct buf *out, const char *digits)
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
    put_grouped(out, digits);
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

void units_put_time(struct buf *out, int64_t ns, bool microseconds)
{
    time_t seconds = ns / NS_PER_SECOND;
    struct tm local;
    char text[32];
    if (!localtime_r(&seconds, &local) || !strftime(text, sizeof(text), "%F %T", &local))
        return;
    buf_puts(out, text);
    if (microseconds)
        buf_printf(out, ".%06" PRId64, ns % NS_PER_SECOND / NS_PER_US);
}

static void put_integer(struct buf *out, int64_t value, enum unit unit)
{
    switch (value < 0 ? UNIT_ID : unit) {
    case UNIT_COUNT:
        units_put_count(out, value);
        break;
    case UNIT_DURATION:
        units_put_duration(out, value);
        break;
    case UNIT_TIME:
    case UNIT_INSTANT:
        units_put_time(out, value, unit == UNIT_INSTANT);
        break;
    case UNIT_BYTES:
        units_put_bytes(out, value);
        break;
    default:
        buf_put_i64(out, value);
    }
}

static void put_measured(struct buf *out, double amount)
{
    if (amount >= 100 && amount < 1e18)
        units_put_count(out, (int64_t)(amount + 0.5));
    else
        buf_printf(out, "%.*g", amount < 10 ? 2 : 3, amount);
}

static void put_scalar(struct buf *out, const json_t *value, enum unit unit)
{
    if (unit == UNIT_FRACTION && json_is_number(value))
        units_put_fraction(out, json_number_value(value));
    else if (unit == UNIT_COUNT && exact_wide_integer(value, unit))
        put_grouped(out, json_string_value(value));
    else if (json_is_integer(value))
        put_integer(out, json_integer_value(value), unit);
    else if (unit == UNIT_COUNT && json_is_real(value))
        put_measured(out, json_real_value(value));
    else if (json_is_real(value))
        buf_put_double(out, json_real_value(value));
    else if (json_is_boolean(value))
        buf_puts(out, json_is_true(value) ? "yes" : "no");
    else if (json_is_string(value))
        text_put_printable(out, json_string_value(value), json_string_length(value));
}

void units_put_value(struct buf *out, const json_t *value, enum unit unit)
{
    if (!json_is_array(value)) {
        put_scalar(out, value, unit);
        return;
    }
    size_t count = json_array_size(value);
    while (unit == UNIT_DIMS && count > 1 &&
           json_integer_value(json_array_get(value, count - 1)) == 1)
        count--;
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            buf_putc(out, unit == UNIT_DIMS ? 'x' : ',');
        put_scalar(out, json_array_get(value, i), unit);
    }
}
