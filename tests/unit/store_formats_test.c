/* The chunk and segment formats, and the order of entries. */
#include <stdlib.h>

#include "base/random.h"
#include "daemon/store/chunk.h"
#include "daemon/store/segment.h"
#include "tests/unit/unit.h"

enum {
    TRACK = 7
};

static struct launch wild_launch(uint64_t *seed, int64_t unit_ns)
{
    return (struct launch){
        .start_ns = random_magnitude(seed, 52) * unit_ns,
        .duration_ns = random_below(seed, 9) ? random_magnitude(seed, 40) * unit_ns : UNKNOWN,
        .stream = random_below(seed, 2) ? random_next(seed) : UINT64_MAX,
        .correlation_id = random_below(seed, 3) ? random_magnitude(seed, 63) : UNKNOWN,
        .shape =
            random_below(seed, 2) ? 1 + random_below(seed, 5) : (uint32_t)random_next(seed) | 1,
        .graph_id = (uint32_t)random_magnitude(seed, 32),
        .achieved = (int32_t)random_below(seed, OCCUPANCY_ONE + 2) - 1,
        .flags = (uint16_t)random_magnitude(seed, 16),
    };
}

static int compare(const void *a, const void *b)
{
    return entry_compare(a, b);
}

static struct entries wild_entries(uint64_t *seed, size_t count, int64_t unit_ns)
{
    struct entries entries = {0};
    assert_int_equal(entries_reserve(&entries, count), 0);
    while (entries.count < count)
        entries.items[entries.count++] = (struct entry){wild_launch(seed, unit_ns), TRACK};
    qsort(entries.items, count, sizeof(*entries.items), compare);
    return entries;
}

/* Returns the chunk's size. */
static size_t assert_round_trip(const struct entries *entries, enum pack_effort effort)
{
    struct chunk_codec codec = {0};
    struct entries decoded = {0};
    struct buf chunk = {0};

    assert_int_equal(chunk_encode(&codec, entries->items, entries->count, effort, &chunk), 0);
    assert_int_equal(chunk_decode(&codec, chunk.data, chunk.len, TRACK, WINDOW_ALL, &decoded), 0);
    assert_int_equal(decoded.count, entries->count);
    assert_memory_equal(decoded.items, entries->items, entries->count * sizeof(*entries->items));

    size_t len = chunk.len;
    buf_free(&chunk);
    entries_free(&decoded);
    chunk_codec_free(&codec);
    return len;
}

static void any_launches_come_back_exactly(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t count = 1; count <= CHUNK_LAUNCHES_MAX; count *= 2) {
        struct entries entries = wild_entries(&seed, count, count % 3 == 1 ? 1 : 1000);
        assert_round_trip(&entries, PACK_TIGHT);
        assert_round_trip(&entries, PACK_QUICK);
        entries_free(&entries);
    }
}

static void a_window_of_a_chunk_gives_just_the_launches_that_start_in_it(void **state)
{
    (void)state;
    enum {
        COUNT = 1000,
        ALIKE = 3
    };
    struct entry sent[COUNT];
    struct chunk_codec codec = {0};
    struct entries decoded = {0};
    struct buf chunk = {0};

    for (uint32_t i = 0; i < COUNT; i++)
        sent[i] = (struct entry){{10 + i / ALIKE, i, 7, i, 1 + i % 9, .achieved = UNKNOWN}, TRACK};
    assert_int_equal(chunk_encode(&codec, sent, COUNT, PACK_TIGHT, &chunk), 0);

    for (int64_t since_ns = 0; since_ns < 360; since_ns++) {
        for (int64_t len_ns = 0; len_ns < 400; len_ns = 3 * len_ns + 1) {
            struct window window = {since_ns, since_ns + len_ns};
            int64_t first = min_i64(max_i64(ALIKE * (since_ns - 10), 0), COUNT);
            int64_t end = min_i64(max_i64(ALIKE * (window.until_ns - 10), 0), COUNT);
            size_t before = decoded.count %= 5;
            assert_int_equal(chunk_decode(&codec, chunk.data, chunk.len, TRACK, window, &decoded),
                             0);
            assert_int_equal(decoded.count - before, end - first);
            assert_memory_equal(decoded.items + before, sent + first,
                                (size_t)(end - first) * sizeof(*sent));
        }
    }
    buf_free(&chunk);
    entries_free(&decoded);
    chunk_codec_free(&codec);
}

static void a_loop_of_2000_shapes_with_jitter_takes_under_4_bytes_a_launch(void **state)
{
    (void)state;
    uint64_t seed = 2;
    struct entries entries = {0};
    int64_t time_ns = INT64_C(1766650000000000000);

    assert_int_equal(entries_reserve(&entries, CHUNK_LAUNCHES_MAX), 0);
    for (uint32_t i = 0; i < CHUNK_LAUNCHES_MAX; i++) {
        uint32_t typical_ns = 2000 + i % 2000 * 37;
        int64_t duration_ns = typical_ns + random_below(&seed, typical_ns * 6 / 100);
        struct launch launch = {time_ns, duration_ns, 7, i, 1 + i % 2000, .achieved = UNKNOWN};
        entries.items[entries.count++] = (struct entry){launch, TRACK};
        time_ns += duration_ns + 2000 + random_below(&seed, 120);
    }
    assert_in_range(assert_round_trip(&entries, PACK_TIGHT), 1, 4 * CHUNK_LAUNCHES_MAX);
    entries_free(&entries);
}

static void a_damaged_chunk_is_refused_or_still_right(void **state)
{
    (void)state;
    uint64_t seed = 3;
    struct entries entries = wild_entries(&seed, 40, 1);
    struct entries decoded = {0};
    struct chunk_codec codec = {0};
    struct buf chunk = {0};

    assert_int_equal(chunk_encode(&codec, entries.items, entries.count, PACK_TIGHT, &chunk), 0);
    for (size_t len = 0; len < chunk.len; len++)
        assert_int_equal(chunk_decode(&codec, chunk.data, len, TRACK, WINDOW_ALL, &decoded),
                         -EBADMSG);

    uint8_t *bytes = (uint8_t *)chunk.data;
    for (size_t bit = 0; bit < chunk.len * 8; bit++, decoded.count = 0) {
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        if (chunk_decode(&codec, chunk.data, chunk.len, TRACK, WINDOW_ALL, &decoded) == 0)
            assert_memory_equal(decoded.items, entries.items, 40 * sizeof(*entries.items));
        else
            assert_int_equal(decoded.count, 0);
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    buf_free(&chunk);
    chunk_codec_free(&codec);
    entries_free(&decoded);
    entries_free(&entries);
}

/* The same frame with one byte of its content changed, under a checksum that holds. */
static void forge(const struct buf *frame, uint64_t *seed, struct buf *forged)
{
    struct packer packer = {0};
    struct bytes content;
    assert_int_equal(unpack(&packer, frame->data, frame->len, SIZE_MAX / 2, &content), 0);
    packer.unpacked.data[random_below(seed, (uint32_t)content.left)] = (char)random_next(seed);
    buf_clear(forged);
    assert_int_equal(pack(&packer, &content, 1, PACK_TIGHT, forged), 0);
    packer_free(&packer);
}

static void a_forged_chunk_never_gives_an_impossible_launch(void **state)
{
    (void)state;
    uint64_t seed = 4;
    struct entries entries = wild_entries(&seed, 12, 1000);
    struct chunk_codec codec = {0};
    struct buf chunk = {0};
    struct buf forged = {0};
    int refused = 0;

    assert_int_equal(chunk_encode(&codec, entries.items, entries.count, PACK_TIGHT, &chunk), 0);
    for (int i = 0; i < 3000; i++) {
        forge(&chunk, &seed, &forged);
        entries.count = 0;
        refused +=
            chunk_decode(&codec, forged.data, forged.len, TRACK, WINDOW_ALL, &entries) == -EBADMSG;
        for (size_t j = 0; j < entries.count; j++)
            assert_true(launch_is_valid(&entries.items[j].launch) && entries.items[j].launch.shape);
    }
    assert_in_range(refused, 1, 2999);
    buf_free(&chunk);
    buf_free(&forged);
    chunk_codec_free(&codec);
    entries_free(&entries);
}

static void a_segment_gives_back_its_tally_and_a_forged_one_does_no_harm(void **state)
{
    (void)state;
    uint64_t seed = 5;
    struct entries entries = wild_entries(&seed, 300, 1);
    struct tally tally = {0};
    struct tally decoded = {0};
    struct packer packer = {0};
    struct buf segment = {0};
    struct buf again = {0};

    assert_int_equal(tally_add(&tally, &entries), 0);
    assert_int_equal(segment_encode(&packer, &tally, &segment), 0);
    assert_int_equal(segment_decode(&packer, segment.data, segment.len - 1, &decoded), -EBADMSG);
    assert_int_equal(segment_decode(&packer, segment.data, segment.len, &decoded), 0);
    assert_int_equal(decoded.count, tally.count);
    for (size_t i = 0; i < tally.count; i++) {
        const struct stats *a = &tally.shapes[i].stats;
        const struct stats *b = tally_of(&decoded, tally.shapes[i].shape);
        assert_memory_equal(a, b, offsetof(struct stats, durations));
        assert_int_equal(a->achieved_sum, b->achieved_sum);
        assert_int_equal(stats_percentile_ns(a, 95), stats_percentile_ns(b, 95));
    }

    for (int i = 0; i < 500; i++) {
        forge(&segment, &seed, &again);
        int rc = segment_decode(&packer, again.data, again.len, &decoded);
        assert_true(rc == 0 || rc == -EBADMSG);
    }
    buf_free(&segment);
    buf_free(&again);
    packer_free(&packer);
    tally_free(&tally);
    tally_free(&decoded);
    entries_free(&entries);
}

static void sorting_agrees_with_qsort_however_little_is_out_of_order(void **state)
{
    (void)state;
    uint64_t seed = 6;
    struct entries scratch = {0};
    for (uint32_t round = 0; round < 200; round++) {
        uint32_t count = 1 + random_below(&seed, 300);
        struct entries sorted = wild_entries(&(uint64_t){round}, count, round % 2);
        struct entries shuffled = wild_entries(&(uint64_t){round}, count, round % 2);
        for (uint32_t swaps = 0; swaps < round; swaps++) {
            struct entry *a = &shuffled.items[random_below(&seed, count)];
            struct entry *b = &shuffled.items[random_below(&seed, count)];
            struct entry held = *a;
            *a = *b;
            *b = held;
        }
        assert_int_equal(entries_sort(&shuffled, &scratch), 0);
        assert_memory_equal(shuffled.items, sorted.items, count * sizeof(*sorted.items));
        entries_free(&sorted);
        entries_free(&shuffled);
    }
    entries_free(&scratch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_launches_come_back_exactly),
        cmocka_unit_test(a_window_of_a_chunk_gives_just_the_launches_that_start_in_it),
        cmocka_unit_test(a_loop_of_2000_shapes_with_jitter_takes_under_4_bytes_a_launch),
        cmocka_unit_test(a_damaged_chunk_is_refused_or_still_right),
        cmocka_unit_test(a_forged_chunk_never_gives_an_impossible_launch),
        cmocka_unit_test(a_segment_gives_back_its_tally_and_a_forged_one_does_no_harm),
        cmocka_unit_test(sorting_agrees_with_qsort_however_little_is_out_of_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
