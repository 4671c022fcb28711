/* Who gets a query worker. */
#include "daemon/query/turns.h"
#include "tests/unit/unit.h"

enum {
    USER_MAX = 8,
};

struct queue {
    struct turns turns;
    struct turn all[64];
    size_t count;
};

static bool ask(struct queue *queue, int64_t uid, enum lane lane)
{
    struct turn *turn = &queue->all[queue->count++];
    *turn = (struct turn){.uid = uid, .lane = lane};
    return turns_add(&queue->turns, turn, USER_MAX);
}

static void flood(struct queue *queue, int64_t uid)
{
    for (int i = 0; i < USER_MAX; i++)
        assert_true(ask(queue, uid, LANE_LONG));
    assert_false(ask(queue, uid, LANE_LONG));
}

static struct turn *assert_starts(struct queue *queue, int64_t uid, enum lane lane)
{
    struct turn *turn = turns_start(&queue->turns);
    assert_non_null(turn);
    assert_int_equal(turn->uid, uid);
    assert_int_equal(turn->lane, lane);
    return turn;
}

static void one_user_leaves_a_worker_for_the_next(void **state)
{
    struct queue queue = {0};
    (void)state;
    flood(&queue, 1);
    assert_starts(&queue, 1, LANE_LONG);
    assert_starts(&queue, 1, LANE_LONG);
    assert_null(turns_start(&queue.turns));

    assert_true(ask(&queue, 2, LANE_LONG));
    assert_starts(&queue, 2, LANE_LONG);
}

static void brief_requests_pass_all_long_ones(void **state)
{
    struct queue queue = {0};
    (void)state;
    flood(&queue, 1);
    flood(&queue, 2);
    while (turns_start(&queue.turns))
        continue;
    assert_true(ask(&queue, 1, LANE_BRIEF));
    assert_starts(&queue, 1, LANE_BRIEF);
}

static void more_users_than_workers_take_turns(void **state)
{
    struct queue queue = {0};
    struct turn *running[LONG_WORKERS];
    (void)state;
    for (int64_t uid = 0; uid < 5; uid++)
        flood(&queue, uid);

    for (int64_t n = 0; n < 30; n++) {
        if (n >= LONG_WORKERS) {
            assert_null(turns_start(&queue.turns));
            turns_remove(&queue.turns, running[n % LONG_WORKERS]);
        }
        running[n % LONG_WORKERS] = assert_starts(&queue, n % 5, LANE_LONG);
    }
}

static void exclusive_turns_run_one_at_a_time(void **state)
{
    struct queue queue = {0};
    (void)state;
    for (int64_t uid = 1; uid <= 3; uid++)
        assert_true(ask(&queue, uid, LANE_LONG));
    queue.all[0].exclusive = queue.all[1].exclusive = true;

    struct turn *first = assert_starts(&queue, 1, LANE_LONG);
    assert_starts(&queue, 3, LANE_LONG);
    assert_null(turns_start(&queue.turns));
    turns_remove(&queue.turns, first);
    assert_starts(&queue, 2, LANE_LONG);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_user_leaves_a_worker_for_the_next),
        cmocka_unit_test(brief_requests_pass_all_long_ones),
        cmocka_unit_test(more_users_than_workers_take_turns),
        cmocka_unit_test(exclusive_turns_run_one_at_a_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
