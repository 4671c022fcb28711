#include "ctl/history/step.h"

#include <inttypes.h>

#include "base/arith.h"
#include "base/array.h"
#include "ctl/output/units.h"
#include "proto/history.h"

/* Long enough to cut all of time in two. */
#define STEP_MAX (60000 * NS_PER_DAY)

static const struct {
    const char *name;
    int64_t ns;
    int64_t multiples[14]; /* until a 0 */
} units[] = {
    {"ns", 1, {1, 2, 5, 10, 20, 50, 100, 200, 500}},
    {"us", NS_PER_US, {1, 2, 5, 10, 20, 50, 100, 200, 500}},
    {"ms", NS_PER_MS, {1, 2, 5, 10, 20, 50, 100, 200, 500}},
    {"s", NS_PER_SECOND, {1, 2, 5, 10, 15, 30}},
    {"m", NS_PER_MINUTE, {1, 2, 5, 10, 15, 30}},
    {"h", NS_PER_HOUR, {1, 2, 3, 6, 12}},
    {"d", NS_PER_DAY, {1, 2, 7, 14, 28, 56, 112, 364, 728, 1820, 3640, 7280, 18200}},
};

int64_t step_at_least(int64_t length_ns)
{
    for (size_t i = 0; i < ARRAY_LEN(units); i++)
        for (const int64_t *multiple = units[i].multiples; *multiple; multiple++)
            if (*multiple * units[i].ns >= length_ns)
                return *multiple * units[i].ns;
    return STEP_MAX;
}

int64_t step_fitting(int64_t since_ns, int64_t until_ns, size_t buckets, int64_t least_ns)
{
    int64_t step_ns = step_at_least(least_ns);
    while (step_ns < STEP_MAX &&
           history_bucket_count(since_ns, until_ns, step_ns) > (int64_t)max_size(buckets, 2))
        step_ns = step_at_least(step_ns + 1);
    return step_ns;
}

void step_put(struct buf *out, int64_t step_ns)
{
    size_t unit = ARRAY_LEN(units) - 1;
    while (step_ns % units[unit].ns != 0)
        unit--;
    buf_printf(out, "%" PRId64 "%s", step_ns / units[unit].ns, units[unit].name);
}

void step_put_decimals(struct buf *out, int64_t time_ns, int64_t step_ns)
{
    int digits = 0;
    int64_t unit_ns = NS_PER_SECOND;
    for (; step_ns % unit_ns != 0; unit_ns /= 1000)
        digits += 3;
    if (digits)
        buf_printf(out, ".%0*" PRId64, digits, time_ns % NS_PER_SECOND / unit_ns);
}

void step_put_moment(struct buf *out, int64_t time_ns, int64_t step_ns)
{
    units_put_time(out, time_ns, false);
    step_put_decimals(out, time_ns, step_ns);
}
