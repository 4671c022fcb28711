#include "ctl/nodes/clocks.h"

#include <stdlib.h>

#include "base/arith.h"
#include "base/clock.h"
#include "base/units.h"

#define NOTICED_NS NS_PER_MS

enum {
    NODES_SHOWN = 4,
};

struct reading {
    const char *node;
    size_t place;
    int64_t ahead_ns;
    int64_t doubt_ns;
};

static int by_time(const void *left, const void *right)
{
    const struct reading *a = left;
    const struct reading *b = right;
    return a->ahead_ns != b->ahead_ns ? COMPARE(a->ahead_ns, b->ahead_ns)
                                      : COMPARE(a->place, b->place);
}

static int by_distance(const void *left, const void *right)
{
    return COMPARE(llabs(((const struct reading *)right)->ahead_ns),
                   llabs(((const struct reading *)left)->ahead_ns));
}

static void put_reading(struct buf *out, const struct reading *reading)
{
    buf_printf(out, "%s is ", reading->node);
    units_put_duration(out, llabs(reading->ahead_ns));
    buf_puts(out, reading->ahead_ns > 0 ? " ahead (within " : " behind (within ");
    units_put_duration(out, reading->doubt_ns);
    buf_putc(out, ')');
}

int clocks_put_words(struct buf *out, const struct fleet *fleet)
{
    size_t count = fleet_size(fleet);
    struct reading *readings = calloc(count, sizeof(*readings));
    if (!readings)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++) {
        const struct member *member = fleet_member(fleet, i);
        readings[i] = (struct reading){fleet_name(fleet, i), i, member->clock_ahead_ns,
                                       member->clock_doubt_ns};
    }
    qsort(readings, count, sizeof(*readings), by_time);

    /* Of two in the middle, the one that is nearer to our own clock. */
    struct reading middle = readings[count / 2];
    if (count % 2 == 0 && llabs(readings[count / 2 - 1].ahead_ns) < llabs(middle.ahead_ns))
        middle = readings[count / 2 - 1];

    size_t off = 0;
    for (size_t i = 0; i < count; i++) {
        struct reading reading = readings[i];
        reading.ahead_ns -= middle.ahead_ns;
        reading.doubt_ns += middle.doubt_ns;
        if (llabs(reading.ahead_ns) - reading.doubt_ns >= NOTICED_NS)
            readings[off++] = reading;
    }
    qsort(readings, off, sizeof(*readings), by_distance);

    for (size_t i = 0; i < min_size(off, NODES_SHOWN); i++) {
        if (i == 0)
            buf_printf(out, "the nodes' clocks differ now: against %s, ", middle.node);
        buf_puts(out, i ? ", " : "");
        put_reading(out, &readings[i]);
    }
    if (off > NODES_SHOWN)
        buf_printf(out, ", and %zu more are off", off - NODES_SHOWN);
    if (off)
        buf_puts(out, ". Each launch has the time of its own node");
    free(readings);
    return buf_status(out);
}
