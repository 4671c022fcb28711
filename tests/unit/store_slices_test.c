/* Where the slices of a scan end changes neither what it gives, nor much what it costs. */
#include <stdlib.h>

#include "daemon/store/merge.h"
#include "daemon/store/playback.h"
#include "tests/unit/store_oracle.h"
#include "tests/unit/unit.h"

static void assert_all_is_played(struct rig *rig, const struct selection *selection, size_t slice)
{
    struct reader reader = {.db = rig->db};
    struct playback playback;
    struct launch_view view;

    assert_int_equal(playback_open(&playback, selection, WINDOW_ALL), 0);
    playback.scan.slice_max = slice;
    for (size_t i = 0; i < rig->sent_count; i++) {
        assert_int_equal(playback_next(&playback, &reader, &view), 1);
        assert_int_equal(view.launch->start_ns, rig->sent[i].launch.start_ns);
    }
    assert_int_equal(playback_next(&playback, &reader, &view), 0);
    playback_free(&playback);
    reader_free(&reader);
}

/* A stride is seven eighths of a slice's span, so with these it ends right on a launch. */
static void a_minutes_last_launch_is_played_wherever_a_stride_ends(void **state)
{
    enum {
        MOST = 48
    };
    struct rig *rig = *state;
    struct launch launches[MOST];
    for (int64_t minute = 0; minute < MOST; minute++) {
        for (int64_t i = 0; i <= minute; i++)
            launches[i] = plain_launch(BASE_NS + minute * NS_PER_MINUTE + 8 * i, 1);
        rig_send(rig, 0, launches, (size_t)minute + 1, MOST);
    }

    struct selection selection;
    rig_select(rig, &FILTER_ALL, &selection);
    for (size_t slice = 1; slice <= MOST; slice++)
        assert_all_is_played(rig, &selection, slice);
    selection_free(&selection);
}

static void a_merge_reads_overlapping_chunks_once_for_each_large_slice(void **state)
{
    enum {
        CHUNKS = 128,
        EACH = 2 * SCAN_SLICE / CHUNKS
    };
    struct rig *rig = *state;
    struct launch launches[EACH];
    for (int64_t chunk = 0; chunk < CHUNKS; chunk++) {
        for (int64_t i = 0; i < EACH; i++)
            launches[i] = plain_launch(BASE_NS + i * CHUNKS + chunk, 1);
        rig_send(rig, 0, launches, EACH, EACH);
    }

    struct reader reader = {.db = rig->db};
    struct cells cells = {0};
    struct chunk_refs chunks = {0};
    struct merge merge = {0};
    assert_int_equal(cells_of_next_minute(rig->db, 0, INT32_MAX, &cells), 0);
    assert_int_equal(chunks_of_cell(rig->db, cells.items, &chunks), 0);
    assert_int_equal(chunks.count, CHUNKS);
    assert_int_equal(merge_prepare(&merge, &reader, &chunks, INT64_MAX), 0);
    assert_int_equal(merge.count, 2 * SCAN_SLICE / CHUNK_LAUNCHES_MAX);
    assert_in_range(reader.chunks_read, CHUNKS, 3 * CHUNKS);

    merge_free(&merge);
    free(chunks.items);
    free(cells.items);
    reader_free(&reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_minutes_last_launch_is_played_wherever_a_stride_ends),
        RIG_TEST(a_merge_reads_overlapping_chunks_once_for_each_large_slice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
