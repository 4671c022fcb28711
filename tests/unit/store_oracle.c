#include "tests/unit/store_oracle.h"

#include <stdlib.h>

#include "base/random.h"
#include "daemon/store/aggregate.h"
#include "tests/unit/unit.h"

enum {
    MINUTES = 12,
};

int64_t random_time(uint64_t *seed)
{
    /* Minutes 4 to 6 have no starts, so only a long launch can make them busy. */
    uint32_t minute = random_below(seed, MINUTES - 3);
    int64_t start_ns = BASE_NS + (minute < 4 ? minute : minute + 3) * NS_PER_MINUTE;
    switch (random_below(seed, 8)) {
    case 0:
        return start_ns + random_below(seed, 3) - 1;
    case 1:
        return start_ns + random_below(seed, 60) * NS_PER_SECOND;
    default:
        return start_ns + (int64_t)(random_next(seed) % NS_PER_MINUTE);
    }
}

struct launch random_launch(uint64_t *seed)
{
    struct launch launch = plain_launch(random_time(seed), random_magnitude(seed, 33));
    if (random_below(seed, 10) == 0)
        launch.duration_ns = UNKNOWN;
    if (random_below(seed, 150) == 0)
        launch.duration_ns = (int64_t)(random_next(seed) % (4 * NS_PER_MINUTE));
    if (random_below(seed, 4) == 0)
        launch.achieved = (int32_t)random_below(seed, OCCUPANCY_ONE + 1);
    launch.shape = 1 + random_below(seed, SHAPES);
    launch.gpu = (uint16_t)(1 + random_below(seed, GPUS));
    launch.stream = random_below(seed, 3);
    return launch;
}

static int by_start(const void *a, const void *b)
{
    return COMPARE(((const struct sent *)a)->launch.start_ns,
                   ((const struct sent *)b)->launch.start_ns);
}

bool is_asked(const struct question *question, const struct sent *sent)
{
    return (question->sender == ANY || question->sender == sent->sender) &&
           (question->gpu == ANY || question->gpu == sent->launch.gpu) &&
           (!question->only_odd || sent->launch.shape % 2);
}

bool starts_in(struct window window, const struct launch *launch)
{
    return launch->start_ns >= window.since_ns && launch->start_ns < window.until_ns;
}

int64_t true_busy_ns(const struct rig *rig, const struct question *question)
{
    int64_t busy_ns = 0;
    int64_t covered_ns = question->window.since_ns;
    for (const struct sent *sent = rig->sent; sent < rig->sent + rig->sent_count; sent++) {
        int64_t from_ns = max_i64(sent->launch.start_ns, covered_ns);
        int64_t to_ns = min_i64(launch_end_ns(&sent->launch), question->window.until_ns);
        if (is_asked(question, sent) && to_ns > from_ns) {
            busy_ns += to_ns - from_ns;
            covered_ns = to_ns;
        }
    }
    return busy_ns;
}

static void assert_same_stats(const struct stats *a, const struct stats *b)
{
    assert_memory_equal(a, b, offsetof(struct stats, durations));
    assert_int_equal(a->achieved_launches, b->achieved_launches);
    assert_int_equal(a->achieved_sum, b->achieved_sum);
    assert_int_equal(a->durations.count, b->durations.count);
    for (size_t i = 0; i < a->durations.count && i < b->durations.count; i++) {
        assert_int_equal(a->durations.entries[i].bin, b->durations.entries[i].bin);
        assert_int_equal(a->durations.entries[i].count, b->durations.entries[i].count);
    }
}

void sort_sent(struct rig *rig)
{
    if (rig->sent_count)
        qsort(rig->sent, rig->sent_count, sizeof(*rig->sent), by_start);
}

void assert_true_stats(const struct rig *rig, struct reader *reader, const struct track *track,
                       const struct question *question)
{
    struct stats expected = {0};
    struct stats found = {0};
    for (const struct sent *sent = rig->sent; sent < rig->sent + rig->sent_count; sent++)
        if (is_asked(question, sent) && starts_in(question->window, &sent->launch))
            assert_int_equal(stats_add(&expected, &sent->launch), 0);
    assert_int_equal(aggregate_into(reader, track, question->window, &found), 0);
    assert_same_stats(&found, &expected);
    stats_free(&found);
    assert_int_equal(aggregate_count(reader, track, question->window, &found), 0);
    assert_same_stats(&found, &expected);
    stats_free(&expected);
    stats_free(&found);
}
