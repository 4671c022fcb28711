#include "daemon/store/segment.h"

#include "base/array.h"

enum {
    SEGMENT_FORMAT = 1,
    SEGMENT_BYTES_MAX = 256 * 1024 * 1024,
};

static void put(struct buf *out, int64_t value)
{
    uint8_t bytes[VARINT_MAX_SIZE];
    buf_put(out, bytes, (size_t)(varint_write(bytes, (uint64_t)value) - bytes));
}

static void put_difference(struct buf *out, int64_t value, int64_t base)
{
    put(out, (int64_t)zigzag_encode((uint64_t)value - (uint64_t)base));
}

/* Each number of a shape is written against the one that it is likely to be near. */
static void put_numbers(struct buf *out, const struct shape_stats *shape,
                        const struct shape_stats *before)
{
    const struct stats *stats = &shape->stats;
    put_difference(out, shape->shape, before->shape);
    put(out, stats->launches);
    put_difference(out, stats->first_ns, before->stats.first_ns);
    put_difference(out, stats->end_ns, before->stats.end_ns);
    put(out, stats->launches - stats->timed);
    put(out, stats->min_ns);
    put_difference(out, stats->max_ns, stats->min_ns);
    put_difference(out, stats->total_ns, stats->max_ns);
    put(out, stats->achieved_launches);
    put(out, stats->achieved_sum);
    put(out, (int64_t)stats->durations.count);
}

static void put_histogram(struct buf *steps, struct buf *counts, const struct stats *stats)
{
    uint32_t bin = histogram_bin(stats->min_ns);
    for (size_t i = 0; i < stats->durations.count; i++) {
        put(steps, stats->durations.entries[i].bin - bin);
        put(counts, stats->durations.entries[i].count);
        bin = stats->durations.entries[i].bin;
    }
}

int segment_encode(struct packer *packer, const struct tally *tally, struct buf *out)
{
    static const struct shape_stats none;
    enum {
        HEADER,
        NUMBERS,
        STEPS,
        COUNTS,
        PARTS
    };
    struct buf parts[PARTS] = {0};
    struct bytes views[PARTS];

    for (size_t i = 0; i < tally->count; i++) {
        put_numbers(&parts[NUMBERS], &tally->shapes[i], i ? &tally->shapes[i - 1] : &none);
        put_histogram(&parts[STEPS], &parts[COUNTS], &tally->shapes[i].stats);
    }
    put(&parts[HEADER], SEGMENT_FORMAT);
    put(&parts[HEADER], (int64_t)parts[NUMBERS].len);
    put(&parts[HEADER], (int64_t)parts[STEPS].len);

    bool failed = false;
    for (size_t i = 0; i < PARTS; i++) {
        views[i] = bytes_over(parts[i].data, parts[i].len);
        failed |= parts[i].failed;
    }
    int rc = failed ? -ENOMEM : pack(packer, views, PARTS, PACK_TIGHT, out);
    for (size_t i = 0; i < PARTS; i++)
        buf_free(&parts[i]);
    return rc;
}

/* No number in a segment is negative. */
static int64_t checked(struct bytes *in, uint64_t value)
{
    in->failed |= value > INT64_MAX;
    return in->failed ? 0 : (int64_t)value;
}

static int64_t get(struct bytes *in)
{
    return checked(in, bytes_varint(in));
}

static int64_t get_difference(struct bytes *in, int64_t base)
{
    return checked(in, (uint64_t)base + zigzag_decode(bytes_varint(in)));
}

/* `shape` comes in as the one before. Returns the number of its bins, or -EBADMSG. */
static int64_t get_numbers(struct bytes *in, struct shape_stats *shape)
{
    struct stats *stats = &shape->stats;
    int64_t id = get_difference(in, shape->shape);
    shape->shape = (uint32_t)id;
    stats->launches = get(in);
    stats->first_ns = get_difference(in, stats->first_ns);
    stats->end_ns = get_difference(in, stats->end_ns);
    stats->timed = stats->launches - get(in);
    stats->min_ns = get(in);
    stats->max_ns = get_difference(in, stats->min_ns);
    stats->total_ns = get_difference(in, stats->max_ns);
    stats->achieved_launches = get(in);
    stats->achieved_sum = get(in);
    int64_t bins = get(in);
    return in->failed || id == 0 || id > UINT32_MAX || stats->timed < 0 ? -EBADMSG : bins;
}

static int add_histogram(struct bytes *steps, struct bytes *counts, int64_t bins, int64_t min_ns,
                         struct histogram *into)
{
    int64_t bin = histogram_bin(min_ns);
    for (int64_t i = 0; i < bins; i++) {
        bin = add_saturated(bin, get(steps));
        int64_t count = get(counts);
        if (steps->failed || counts->failed || bin >= HISTOGRAM_BINS)
            return -EBADMSG;
        if (histogram_add(into, (uint32_t)bin, count) < 0)
            return -ENOMEM;
    }
    return 0;
}

int segment_decode(struct packer *packer, const void *data, size_t len, struct tally *tally)
{
    struct bytes counts;
    int rc = unpack(packer, data, len, SEGMENT_BYTES_MAX, &counts);
    if (rc < 0)
        return rc;

    int64_t format = get(&counts);
    struct bytes numbers = bytes_over(NULL, (size_t)get(&counts));
    struct bytes steps = bytes_over(NULL, (size_t)get(&counts));
    numbers.at = bytes_take(&counts, numbers.left);
    steps.at = bytes_take(&counts, steps.left);
    if (counts.failed || format != SEGMENT_FORMAT)
        return -EBADMSG;

    struct shape_stats shape = {0};
    while (rc == 0 && numbers.left) {
        int64_t bins = get_numbers(&numbers, &shape);
        if (bins < 0)
            return -EBADMSG;
        struct stats *into = tally_of(tally, shape.shape);
        if (!into || stats_merge(into, &shape.stats) < 0)
            return -ENOMEM;
        rc = add_histogram(&steps, &counts, bins, shape.stats.min_ns, &into->durations);
    }
    return rc;
}
