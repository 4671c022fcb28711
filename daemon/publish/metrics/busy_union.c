#include "daemon/publish/metrics/busy_union.h"

#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/array.h"

/* The first span that reaches the time. */
static size_t first_reaching(const struct time_spans *spans, int64_t time_ns)
{
    size_t low = 0;
    for (size_t high = spans->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (spans->items[middle].until_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* For a span that starts no earlier than any in `out`. Returns by how much the union grew. */
static inline int64_t extend(struct time_spans *out, struct time_span span)
{
    if (span.until_ns <= span.from_ns)
        return 0;
    if (!out->count || span.from_ns > out->items[out->count - 1].until_ns) {
        out->items[out->count++] = span;
        return span.until_ns - span.from_ns;
    }
    struct time_span *last = &out->items[out->count - 1];
    int64_t grown_ns = max_i64(span.until_ns - last->until_ns, 0);
    last->until_ns += grown_ns;
    return grown_ns;
}

static struct time_span clip(struct busy_union *busy, struct time_span span, int64_t latest_ns)
{
    struct time_span inside = {max_i64(span.from_ns, busy->horizon_ns),
                               min_i64(span.until_ns, latest_ns)};
    int64_t outside_ns =
        span.until_ns - span.from_ns - max_i64(inside.until_ns - inside.from_ns, 0);
    busy->unplaced_ns = add_saturated(busy->unplaced_ns, outside_ns);
    return inside;
}

/* After the wall clock has stepped back, all that is remembered would hide the present. */
static void follow_clock(struct busy_union *busy, int64_t latest_ns)
{
    struct time_spans *recent = &busy->recent;
    if ((recent->count ? recent->items[recent->count - 1].until_ns : busy->horizon_ns) >
        latest_ns + NS_PER_SECOND) {
        recent->count = 0;
        busy->horizon_ns = 0;
    }
}

/* It grows by an eighth, since most unions stay at their limit for good. */
static int reserve_tightly(struct time_spans *spans, size_t count)
{
    if (count <= spans->capacity)
        return 0;
    size_t capacity = count + count / 8;
    struct time_span *items = reallocarray(spans->items, capacity, sizeof(*items));
    if (!items)
        return -1;
    *spans = (struct time_spans){items, spans->count, capacity};
    return 0;
}

void busy_union_add(struct busy_union *busy, const struct time_spans *spans, int64_t wall_ns,
                    struct time_spans *scratch)
{
    if (!spans->count)
        return;
    struct time_spans *recent = &busy->recent;
    int64_t latest_ns = wall_ns + BUSY_AHEAD_NS;
    follow_clock(busy, latest_ns);

    size_t kept = first_reaching(recent, spans->items[0].from_ns);
    if (reserve_tightly(recent, recent->count + spans->count) < 0 ||
        array_reserve(&scratch->items, &scratch->capacity, recent->count - kept + spans->count,
                      sizeof(struct time_span)) < 0) {
        for (size_t i = 0; i < spans->count; i++)
            (void)clip(busy, spans->items[i], 0);
        return;
    }

    int64_t gained_ns = 0;
    scratch->count = 0;
    for (size_t old = kept, next = 0; old < recent->count || next < spans->count;) {
        if (next == spans->count ||
            (old < recent->count && recent->items[old].from_ns <= spans->items[next].from_ns)) {
            struct time_span span = recent->items[old++];
            gained_ns += extend(scratch, span) - (span.until_ns - span.from_ns);
        } else {
            gained_ns += extend(scratch, clip(busy, spans->items[next++], latest_ns));
        }
    }
    memcpy(recent->items + kept, scratch->items, scratch->count * sizeof(struct time_span));
    recent->count = kept + scratch->count;
    busy->owed_ns = add_saturated(busy->owed_ns, gained_ns);
}

void busy_union_trim(struct busy_union *busy, size_t spans_max)
{
    struct time_spans *recent = &busy->recent;
    if (recent->count > spans_max) {
        size_t kept = spans_max / 4 * 3;
        const struct time_span *first = recent->items + recent->count - kept;
        busy->horizon_ns = first[-1].until_ns;
        memmove(recent->items, first, kept * sizeof(*first));
        recent->count = kept;
    }
    if (spans_max == 0) {
        free(recent->items);
        *recent = (struct time_spans){0};
    } else if (recent->capacity > spans_max + spans_max / 2) {
        struct time_span *items = reallocarray(recent->items, spans_max, sizeof(*items));
        if (items)
            *recent = (struct time_spans){items, recent->count, spans_max};
    }
}

void busy_union_advance(struct busy_union *busy, int64_t elapsed_ns)
{
    int64_t paid_ns = min_i64(busy->owed_ns, elapsed_ns);
    int64_t excess_ns = max_i64(busy->owed_ns - paid_ns - BUSY_OWED_MAX_NS, 0);
    busy->shown_ns += paid_ns;
    busy->owed_ns -= paid_ns + excess_ns;
    busy->unplaced_ns = add_saturated(busy->unplaced_ns, excess_ns);
}
