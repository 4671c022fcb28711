#include "ctl/output/units.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "ctl/output/exact.h"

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

void units_put_duration_change(struct buf *out, int64_t ns)
{
    buf_puts(out, ns > 0 ? "+" : ns < 0 ? "-" : "0");
    if (ns != 0)
        units_put_duration(out, ns > 0 ? ns : ns == INT64_MIN ? INT64_MAX : -ns);
}

void units_put_fraction_change(struct buf *out, double fraction)
{
    if (fraction > -0.0005 && fraction < 0.0005)
        buf_puts(out, "0.0%");
    else
        buf_printf(out, "%+.1f%%", 100 * fraction);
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
    else if (unit == UNIT_FRACTION_CHANGE && json_is_number(value))
        units_put_fraction_change(out, json_number_value(value));
    else if (unit == UNIT_DURATION_CHANGE && json_is_integer(value))
        units_put_duration_change(out, json_integer_value(value));
    else if (unit == UNIT_COUNT && exact_wide_integer(value, unit))
        units_put_grouped(out, json_string_value(value));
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
