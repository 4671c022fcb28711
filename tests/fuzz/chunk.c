/* Chunks and segments. The first byte of an input says what the rest is. Since a mutated frame
 * hardly ever passes its checksum, most kinds are the content of one, and are packed here. */
#include "daemon/store/chunk.h"

#include "base/random.h"
#include "daemon/store/segment.h"
#include "tests/fuzz/fuzz.h"

enum kind {
    KIND_FRAME,
    KIND_CHUNK_CONTENT,
    KIND_SEGMENT_CONTENT,
    KIND_LAUNCHES,
    KINDS,
};

enum {
    TRACK = 7,
};

static struct chunk_codec codec;

static void assert_same_stats(const struct stats *a, const struct stats *b)
{
    assert_int_equal(a->launches, b->launches);
    assert_int_equal(a->first_ns, b->first_ns);
    assert_int_equal(a->end_ns, b->end_ns);
    assert_int_equal(a->timed, b->timed);
    assert_int_equal(a->total_ns, b->total_ns);
    assert_int_equal(a->min_ns, b->min_ns);
    assert_int_equal(a->max_ns, b->max_ns);
    assert_int_equal(a->achieved_launches, b->achieved_launches);
    assert_int_equal(a->achieved_sum, b->achieved_sum);
    assert_int_equal(a->durations.count, b->durations.count);
    for (size_t i = 0; i < a->durations.count; i++) {
        assert_int_equal(a->durations.entries[i].bin, b->durations.entries[i].bin);
        assert_int_equal(a->durations.entries[i].count, b->durations.entries[i].count);
    }
}

static void put_segment(const struct entries *entries, struct tally *tally, struct buf *frame)
{
    assert_int_equal(tally_add(tally, entries), 0);
    assert_int_equal(segment_encode(&codec.packer, tally, frame), 0);
}

static void round_trip_segment(const struct entries *entries)
{
    struct tally tally = {0};
    struct tally again = {0};
    struct buf frame = {0};

    put_segment(entries, &tally, &frame);
    assert_int_equal(segment_decode(&codec.packer, frame.data, frame.len, &again), 0);
    assert_int_equal(again.count, tally.count);
    for (size_t i = 0; i < tally.count; i++)
        assert_same_stats(&tally.shapes[i].stats, tally_of(&again, tally.shapes[i].shape));
    tally_free(&tally);
    tally_free(&again);
    buf_free(&frame);
}

static void round_trip(const struct entries *entries)
{
    struct entries again = {0};
    struct buf frame = {0};

    assert_int_equal(chunk_encode(&codec, entries->items, entries->count, PACK_TIGHT, &frame), 0);
    assert_int_equal(chunk_decode(&codec, frame.data, frame.len, TRACK, WINDOW_ALL, &again), 0);
    assert_int_equal(again.count, entries->count);
    assert_true(memcmp(again.items, entries->items, again.count * sizeof(*again.items)) == 0);
    entries_free(&again);
    buf_free(&frame);
    round_trip_segment(entries);
}

/* A chunk is refused whole, or is one that the store could have written. */
static void try_chunk(const void *frame, size_t len)
{
    struct entries entries = {0};
    int rc = chunk_decode(&codec, frame, len, TRACK, WINDOW_ALL, &entries);

    assert_int_equal(rc, entries.count ? 0 : -EBADMSG);
    assert_true(entries.count <= CHUNK_LAUNCHES_MAX);
    for (size_t i = 0; i < entries.count; i++) {
        const struct launch *launch = &entries.items[i].launch;
        assert_true(launch_is_valid(launch) && launch->shape);
        assert_true(i == 0 || entries.items[i - 1].launch.start_ns <= launch->start_ns);
    }
    if (rc == 0)
        round_trip(&entries);
    entries_free(&entries);
}

/* Whatever a segment adds, an answer can be computed from it. */
static void try_segment(const void *frame, size_t len)
{
    struct tally tally = {0};
    struct stats sum = {0};
    int rc = segment_decode(&codec.packer, frame, len, &tally);

    assert_true(rc == 0 || rc == -EBADMSG);
    for (size_t i = 0; i < tally.count; i++) {
        assert_int_not_equal(tally.shapes[i].shape, 0);
        assert_int_equal(stats_merge(&sum, &tally.shapes[i].stats), 0);
    }
    for (size_t i = 0; i < sum.durations.count; i++)
        assert_true(sum.durations.entries[i].bin < HISTOGRAM_BINS);
    assert_true(sum.timed >= 0 && sum.timed <= sum.launches);
    assert_true(stats_mean_ns(&sum) >= UNKNOWN && stats_percentile_ns(&sum, 99) >= UNKNOWN);
    stats_free(&sum);
    tally_free(&tally);
}

static void try_launches(const uint8_t *data, size_t len)
{
    struct entries entries = {0};
    struct entries scratch = {0};
    size_t count = min_size(len / sizeof(struct launch), CHUNK_LAUNCHES_MAX);

    assert_int_equal(entries_reserve(&entries, count), 0);
    for (size_t i = 0; i < count; i++) {
        struct entry entry = {.track_id = TRACK};
        memcpy(&entry.launch, data + i * sizeof(entry.launch), sizeof(entry.launch));
        entry.launch.gpu = 0;
        if (launch_is_valid(&entry.launch) && entry.launch.shape)
            entries.items[entries.count++] = entry;
    }
    assert_int_equal(entries_sort(&entries, &scratch), 0);
    if (entries.count)
        round_trip(&entries);
    entries_free(&entries);
    entries_free(&scratch);
}

static void try_content(const uint8_t *data, size_t len, void (*try_frame)(const void *, size_t))
{
    struct bytes content = bytes_over(data, len);
    struct buf frame = {0};

    assert_int_equal(pack(&codec.packer, &content, 1, PACK_TIGHT, &frame), 0);
    try_frame(frame.data, frame.len);
    buf_free(&frame);
}

void fuzz_one(const uint8_t *data, size_t len)
{
    if (len-- == 0)
        return;
    switch (*data++ % KINDS) {
    case KIND_FRAME:
        try_chunk(data, len);
        try_segment(data, len);
        break;
    case KIND_CHUNK_CONTENT:
        try_content(data, len, try_chunk);
        break;
    case KIND_SEGMENT_CONTENT:
        try_content(data, len, try_segment);
        break;
    default:
        try_launches(data, len);
    }

    /* Room that a large input left behind would hide the next one's overruns. */
    struct packer packer = codec.packer;
    codec.packer = (struct packer){0};
    chunk_codec_free(&codec);
    buf_free(&packer.unpacked);
    codec.packer = packer;
}

static void seed_frame(struct buf *frame, enum kind content_kind)
{
    struct buf seed = {0};
    struct bytes content;

    buf_putc(&seed, KIND_FRAME);
    buf_put(&seed, frame->data, frame->len);
    fuzz_seed(&seed);

    assert_int_equal(unpack(&codec.packer, frame->data, frame->len, 1 << 20, &content), 0);
    buf_putc(&seed, (char)content_kind);
    buf_put(&seed, content.at, content.left);
    fuzz_seed(&seed);
    buf_free(frame);
}

static void seed_launches(size_t count, int64_t unit_ns)
{
    struct entries entries = {0};
    struct tally tally = {0};
    struct buf out = {0};
    uint64_t random = count;

    assert_int_equal(entries_reserve(&entries, count), 0);
    buf_putc(&out, KIND_LAUNCHES);
    for (uint32_t i = 0; i < count; i++) {
        struct launch launch = {
            .start_ns = 20000 * NS_PER_DAY + (i * 500 + random_below(&random, 500)) * unit_ns,
            .duration_ns = i % 7 == 6 ? UNKNOWN : random_below(&random, 900) * unit_ns,
            .stream = i % 3,
            .correlation_id = i,
            .shape = 1 + random_below(&random, 4),
            .graph_id = i / 8,
            .achieved = i % 2 ? OCCUPANCY_ONE / 2 : UNKNOWN,
            .flags = i % 5 == 4,
        };
        entries.items[entries.count++] = (struct entry){launch, TRACK};
        buf_put(&out, &launch, sizeof(launch));
    }
    fuzz_seed(&out);

    assert_int_equal(chunk_encode(&codec, entries.items, count, PACK_TIGHT, &out), 0);
    seed_frame(&out, KIND_CHUNK_CONTENT);
    put_segment(&entries, &tally, &out);
    seed_frame(&out, KIND_SEGMENT_CONTENT);
    tally_free(&tally);
    entries_free(&entries);
}

void fuzz_start(void)
{
    seed_launches(1, 1);
    seed_launches(5, 1000);
    seed_launches(24, 1);
}
