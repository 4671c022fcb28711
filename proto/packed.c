#include "proto/packed.h"

#include "base/array.h"

static const size_t counts[] = {
    offsetof(struct stats, launches),     offsetof(struct stats, first_ns),
    offsetof(struct stats, end_ns),       offsetof(struct stats, timed),
    offsetof(struct stats, total_ns),     offsetof(struct stats, min_ns),
    offsetof(struct stats, max_ns),       offsetof(struct stats, achieved_launches),
    offsetof(struct stats, achieved_sum), offsetof(struct stats, theoretical_launches),
};

static void put_text(struct buf *out, const char *text)
{
    buf_put(out, text, strlen(text) + 1);
}

static void put_count(struct buf *out, uint64_t count)
{
    uint8_t bytes[VARINT_MAX_SIZE];
    buf_put(out, bytes, (size_t)(varint_write(bytes, count) - bytes));
}

void packed_put(struct buf *out, const struct packed_row *row, const struct stats *stats)
{
    put_text(out, row->raw_name);
    put_text(out, strcmp(row->name, row->raw_name) == 0 ? "" : row->name);
    put_text(out, row->shape);
    for (size_t i = 0; i < ARRAY_LEN(counts); i++)
        put_count(out, *(const uint64_t *)((const char *)stats + counts[i]));
    buf_put(out, &stats->theoretical_sum, sizeof(stats->theoretical_sum));

    put_count(out, stats->durations.count);
    for (size_t i = 0; i < stats->durations.count; i++) {
        put_count(out, stats->durations.entries[i].bin);
        put_count(out, (uint64_t)stats->durations.entries[i].count);
    }
}

static const char *take_text(struct bytes *in)
{
    size_t len = in->left ? strnlen((const char *)in->at, in->left) : 0;
    const uint8_t *text = bytes_take(in, len + 1);
    return text ? (const char *)text : "";
}

static int64_t take_count(struct bytes *in, int64_t max)
{
    uint64_t count = bytes_varint(in);
    in->failed |= count > (uint64_t)max;
    return in->failed ? 0 : (int64_t)count;
}

int packed_take(struct bytes *in, struct packed_row *row, struct stats *stats)
{
    row->raw_name = take_text(in);
    row->name = take_text(in);
    row->name = *row->name ? row->name : row->raw_name;
    row->shape = take_text(in);
    for (size_t i = 0; i < ARRAY_LEN(counts); i++)
        *(int64_t *)((char *)stats + counts[i]) = take_count(in, INT64_MAX);
    bytes_read(in, &stats->theoretical_sum, sizeof(stats->theoretical_sum));

    for (int64_t left = take_count(in, HISTOGRAM_BINS); left > 0 && !in->failed; left--) {
        uint32_t bin = (uint32_t)take_count(in, HISTOGRAM_BINS - 1);
        if (histogram_add(&stats->durations, bin, take_count(in, INT64_MAX)) < 0)
            return -ENOMEM;
    }
    return in->failed || !*row->raw_name ? -EBADMSG : 0;
}
