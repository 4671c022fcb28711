/* Random launches, and the right answers from a plain count over what a rig was sent. */
#ifndef TESTS_UNIT_STORE_ORACLE_H
#define TESTS_UNIT_STORE_ORACLE_H

#include "tests/unit/store_fixture.h"

enum {
    ANY = -1,
};

struct question {
    struct window window;
    bool only_odd;
    int64_t sender;
    int64_t gpu;
};

/* In the 12 minutes from BASE_NS, often on an edge. */
int64_t random_time(uint64_t *seed);
struct launch random_launch(uint64_t *seed);

bool is_asked(const struct question *question, const struct sent *sent);
bool starts_in(struct window window, const struct launch *launch);

void sort_sent(struct rig *rig);

/* After sort_sent(). */
int64_t true_busy_ns(const struct rig *rig, const struct question *question);

void assert_true_stats(const struct rig *rig, struct reader *reader, const struct track *track,
                       const struct question *question);

#endif
