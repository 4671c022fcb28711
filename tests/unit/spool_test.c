#include <stdlib.h>

#include "base/random.h"
#include "ctl/import/spool.h"
#include "tests/unit/unit.h"

enum {
    LAUNCHES = 150000, /* several batches */
    NAMES = 70000,     /* more than are remembered */
    PROCESSES = 5,
};

static void put_name(struct buf *name, int64_t number)
{
    buf_clear(name);
    buf_printf(name, "kernel_%d", (int)(number % NAMES));
}

/* A launch carries its number as correlation id, from which all else about it follows. */
static void fill(struct spool *spool)
{
    struct error error;
    struct buf name = {0};
    uint64_t seed = 7;

    for (int64_t i = 0; i < LAUNCHES; i++) {
        struct launch launch = {.start_ns = random_below(&seed, 1000), .correlation_id = i};
        struct shape shape = {.registers = (int32_t)(i % 2)};
        put_name(&name, i);
        assert_int_equal(
            spool_add(spool, (uint32_t)(i % PROCESSES), &launch, &shape, &name, &error), 0);
    }
    assert_int_equal(spool_seal(spool, &error), 0);
    buf_free(&name);
}

static void check_shape(const struct spool *spool, const struct spooled *spooled)
{
    struct error error;
    struct shape shape;
    struct buf name = {0};
    struct buf expected = {0};

    assert_int_equal(spool_read_shape(spool, spooled->shape, &shape, &name, &error), 0);
    put_name(&expected, spooled->launch.correlation_id);
    assert_string_equal(buf_text(&name), buf_text(&expected));
    assert_int_equal(shape.registers, spooled->launch.correlation_id % 2);
    buf_free(&name);
    buf_free(&expected);
}

static void each_launch_comes_back_once_under_its_process(void **state)
{
    (void)state;
    static bool seen[LAUNCHES];
    size_t total = 0;
    struct spool *spool;
    struct error error;

    assert_int_equal(spool_open(&spool, &error), 0);
    fill(spool);
    for (uint32_t process = 0; process <= PROCESSES; process++) {
        struct spool_cursor cursor = spool_seek(spool, process);
        const struct spooled *run;
        for (int count; (count = spool_read(spool, &cursor, &run, &error)) > 0;) {
            for (int i = 0; i < count; i++, total++) {
                int64_t number = run[i].launch.correlation_id;
                assert_int_equal(number % PROCESSES, process);
                assert_false(seen[number]);
                seen[number] = true;
                assert_true(i == 0 || run[i - 1].launch.start_ns <= run[i].launch.start_ns);
                check_shape(spool, &run[i]);
            }
        }
    }
    assert_int_equal(total, LAUNCHES);
    spool_close(spool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_launch_comes_back_once_under_its_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
