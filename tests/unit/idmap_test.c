#include "base/array.h"
#include "base/idmap.h"
#include "base/random.h"
#include "tests/unit/unit.h"

enum {
    KEYS_MAX = 200
};

/* Random puts and removals of `keys`, comparing the whole map with an array after each. */
static void compare_with_model(const uint64_t *keys, uint32_t key_count, uint64_t seed)
{
    uint64_t model[KEYS_MAX] = {0};
    struct idmap map = {0};
    for (uint64_t step = 1; step <= 3000; step++) {
        uint32_t chosen = random_below(&seed, key_count);
        model[chosen] = random_below(&seed, 5) < 3 ? step : 0;
        if (model[chosen])
            assert_int_equal(idmap_put(&map, keys[chosen], step), 0);
        else
            idmap_remove(&map, keys[chosen]);

        size_t present = 0;
        for (uint32_t i = 0; i < key_count; i++) {
            assert_int_equal(idmap_get(&map, keys[i]), model[i]);
            present += model[i] != 0;
        }
        assert_int_equal(map.count, present);
    }
    idmap_free(&map);
}

static void puts_and_removals_agree_with_a_model(void **state)
{
    (void)state;
    uint64_t keys[KEYS_MAX];
    uint64_t seed = 1;
    for (uint32_t count = 1; count <= KEYS_MAX; count += 1 + count / 2) {
        for (uint32_t i = 0; i < count; i++)
            keys[i] = random_next(&seed) | 1;
        compare_with_model(keys, count, seed);
    }
}

static void removal_keeps_a_run_that_wraps_around_the_end(void **state)
{
    (void)state;
    const struct idmap smallest = {.capacity = 16};
    uint64_t keys[7];
    uint32_t count = 0;
    for (uint64_t key = 1; count < ARRAY_LEN(keys); key++)
        if (idmap_home(&smallest, key) == (14 + count % 3) % 16)
            keys[count++] = key;
    compare_with_model(keys, count, 2);
}

static void an_empty_map_finds_and_removes_nothing(void **state)
{
    (void)state;
    struct idmap map = {0};
    idmap_remove(&map, 1);
    idmap_clear(&map);
    assert_int_equal(idmap_get(&map, 1), 0);
    assert_int_equal(map.count, 0);
}

static void clearing_forgets_the_keys_and_keeps_the_memory(void **state)
{
    (void)state;
    struct idmap map = {0};
    for (uint64_t key = 1; key <= 100; key++)
        assert_int_equal(idmap_put(&map, key, key), 0);
    size_t capacity = map.capacity;
    idmap_clear(&map);
    for (uint64_t key = 1; key <= 100; key++)
        assert_int_equal(idmap_get(&map, key), 0);
    assert_int_equal(map.count, 0);
    assert_int_equal(map.capacity, capacity);
    idmap_free(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(puts_and_removals_agree_with_a_model),
        cmocka_unit_test(removal_keeps_a_run_that_wraps_around_the_end),
        cmocka_unit_test(an_empty_map_finds_and_removes_nothing),
        cmocka_unit_test(clearing_forgets_the_keys_and_keeps_the_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
