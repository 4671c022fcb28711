#include "daemon/publish/metrics/busy_union.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/bytes.h"

/* The end of a union, from some span on. */
struct tail {
    size_t offset;
    int64_t after_ns; /* the end of the span before it, or the horizon */
    size_t count;
};

static struct time_span unpack(struct bytes *in, int64_t after_ns)
{
    int64_t from_ns = after_ns + (int64_t)bytes_varint(in);
    return (struct time_span){from_ns, from_ns + (int64_t)bytes_varint(in)};
}

/* Steps back over one varint: only its last byte has the top bit clear. */
static int64_t unpack_backwards(const uint8_t *packed, size_t *offset)
{
    int64_t value = packed[--*offset];
    while (*offset && packed[*offset - 1] & 0x80)
        value = value << 7 | (packed[--*offset] & 0x7f);
    return value;
}

/* The spans that reach the time. */
static struct tail find_tail(const struct busy_union *busy, int64_t time_ns)
{
    struct tail tail = {busy->len, busy->end_ns, 0};
    for (; tail.offset && tail.after_ns >= time_ns; tail.count++) {
        tail.after_ns -= unpack_backwards(busy->packed, &tail.offset);
        tail.after_ns -= unpack_backwards(busy->packed, &tail.offset);
    }
    return tail;
}

static int resize(struct busy_union *busy, size_t capacity)
{
    uint8_t *packed = realloc(busy->packed, capacity);
    if (!packed)
        return -ENOMEM;
    busy->packed = packed;
    busy->capacity = capacity;
    return 0;
}

static size_t packed_size(int64_t value)
{
    return (size_t)(63 - __builtin_clzll((uint64_t)value | 1)) / 7 + 1;
}

/* It grows by an eighth, since most unions stay at their limit for good. */
static int replace_tail(struct busy_union *busy, struct tail tail, const struct time_spans *spans)
{
    const struct time_span *end = spans->items + spans->count;
    size_t len = tail.offset;
    int64_t after_ns = tail.after_ns;
    for (const struct time_span *span = spans->items; span < end; after_ns = span++->until_ns)
        len += packed_size(span->from_ns - after_ns) + packed_size(span->until_ns - span->from_ns);
    if (len > busy->capacity && resize(busy, len + len / 8) < 0)
        return -ENOMEM;

    uint8_t *out = busy->packed + tail.offset;
    after_ns = tail.after_ns;
    for (const struct time_span *span = spans->items; span < end; after_ns = span++->until_ns) {
        out = varint_write(out, (uint64_t)(span->from_ns - after_ns));
        out = varint_write(out, (uint64_t)(span->until_ns - span->from_ns));
    }
    busy->len = len;
    busy->end_ns = after_ns;
    return 0;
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
    if (busy->end_ns > latest_ns + NS_PER_SECOND) {
        busy->len = 0;
        busy->horizon_ns = busy->end_ns = 0;
    }
}

/* `out` has room for the tail and the spans. Returns by how much they make the union grow. */
static int64_t merge(struct busy_union *busy, struct tail tail, const struct time_spans *spans,
                     int64_t latest_ns, struct time_spans *out)
{
    struct bytes in =
        bytes_over(tail.count ? busy->packed + tail.offset : NULL, busy->len - tail.offset);
    struct time_span old = {.until_ns = tail.after_ns};
    int64_t gained_ns = 0;
    size_t next = 0;
    out->count = 0;
    for (size_t i = 0; i < tail.count; i++) {
        old = unpack(&in, old.until_ns);
        while (next < spans->count && spans->items[next].from_ns < old.from_ns)
            gained_ns += extend(out, clip(busy, spans->items[next++], latest_ns));
        gained_ns += extend(out, old) - (old.until_ns - old.from_ns);
    }
    while (next < spans->count)
        gained_ns += extend(out, clip(busy, spans->items[next++], latest_ns));
    return gained_ns;
}

void busy_union_add(struct busy_union *busy, const struct time_spans *spans, int64_t wall_ns,
                    struct time_spans *scratch)
{
    if (!spans->count)
        return;
    int64_t latest_ns = wall_ns + BUSY_AHEAD_NS;
    follow_clock(busy, latest_ns);

    struct tail tail = find_tail(busy, spans->items[0].from_ns);
    if (array_reserve(&scratch->items, &scratch->capacity, tail.count + spans->count,
                      sizeof(struct time_span)) < 0) {
        for (size_t i = 0; i < spans->count; i++)
            (void)clip(busy, spans->items[i], 0);
        return;
    }
    int64_t gained_ns = merge(busy, tail, spans, latest_ns, scratch);
    if (gained_ns && replace_tail(busy, tail, scratch) < 0)
        busy->unplaced_ns = add_saturated(busy->unplaced_ns, gained_ns);
    else
        busy->owed_ns = add_saturated(busy->owed_ns, gained_ns);
}

void busy_union_trim(struct busy_union *busy, size_t bytes_max)
{
    if (busy->len > bytes_max) {
        struct bytes in = bytes_over(busy->packed, busy->len);
        while (in.left > bytes_max / 4 * 3)
            busy->horizon_ns = unpack(&in, busy->horizon_ns).until_ns;
        memmove(busy->packed, in.at, in.left);
        busy->len = in.left;
    }
    if (bytes_max == 0) {
        free(busy->packed);
        busy->packed = NULL;
        busy->capacity = 0;
    } else if (busy->capacity > bytes_max + bytes_max / 2) {
        (void)resize(busy, bytes_max);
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
