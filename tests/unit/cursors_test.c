/* What answers may hold while they have no worker. */
#include <stdlib.h>

#include "daemon/query/cursors.h"
#include "tests/unit/unit.h"

static const struct peer alice = {.connection = 1, .uid = 1001};
static const struct peer bob = {.connection = 2, .uid = 1002};

static void keep(struct cursors *cursors, const char name[CURSOR_SIZE], const struct peer *peer,
                 size_t bytes, int64_t now_ns)
{
    struct answer *answer = calloc(1, sizeof(*answer));
    assert_non_null(answer);
    answer->operation = &kernels_operation;
    answer->reader.catalog.bytes = bytes;
    assert_int_equal(cursors_keep(cursors, answer, name, peer, now_ns), 0);
}

static bool is_there(struct cursors *cursors, const char *name, const struct peer *peer)
{
    struct answer *answer = cursors_take(cursors, name, peer->uid);
    bool found = answer != NULL;
    answer_free(answer);
    return found;
}

static void answers_that_wait_for_a_worker_count(void **state)
{
    static const char names[][CURSOR_SIZE] = {"bob's", "first", "second", "third"};
    static struct cursors cursors;
    (void)state;

    keep(&cursors, names[0], &bob, 0, 0);
    for (int i = 1; i <= 3; i++) {
        keep(&cursors, names[i], &alice, CURSORS_BYTES_MAX / 3, i);
        assert_non_null(cursors_claim(&cursors, names[i], &alice));
    }
    assert_true(is_there(&cursors, "bob's", &bob));
    assert_false(is_there(&cursors, "first", &alice));
    assert_true(is_there(&cursors, "second", &alice));
    assert_true(is_there(&cursors, "third", &alice));
}

static void claim_is_once_and_the_owners_and_stops_expiry(void **state)
{
    static const char name[CURSOR_SIZE] = "only";
    static struct cursors cursors;
    (void)state;

    keep(&cursors, name, &alice, 0, 0);
    assert_null(cursors_claim(&cursors, name, &bob));
    assert_non_null(cursors_claim(&cursors, name, &alice));
    assert_null(cursors_claim(&cursors, name, &alice));
    cursors_expire(&cursors, INT64_MAX);
    assert_true(is_there(&cursors, name, &alice));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_that_wait_for_a_worker_count),
        cmocka_unit_test(claim_is_once_and_the_owners_and_stops_expiry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
