#include "base/dict.h"
#include "tests/unit/unit.h"

static void entries_keep_their_address_and_order(void **state)
{
    (void)state;
    enum {
        COUNT = 1000
    };
    static int64_t *values[COUNT];
    struct dict dict = DICT_OF(int64_t);
    bool added;
    for (size_t i = 0; i < COUNT; i++) {
        values[i] = dict_add(&dict, &i, sizeof(i), &added);
        assert_true(added);
        assert_memory_equal(values[i], &(int64_t){0}, sizeof(int64_t));
    }
    for (size_t i = 0; i < COUNT; i++) {
        assert_ptr_equal(dict_add(&dict, &i, sizeof(i), &added), values[i]);
        assert_false(added);
        assert_ptr_equal(dict_find(&dict, &i, sizeof(i)), values[i]);
        assert_ptr_equal(dict_value(&dict, i), values[i]);
        assert_memory_equal(dict_key(&dict, i, NULL), &i, sizeof(i));
    }
    assert_int_equal(dict.count, COUNT);
    dict_free(&dict);
}

static void keys_are_bytes_with_a_length(void **state)
{
    (void)state;
    static const char key[] = "a\0b";
    struct dict dict = DICT_OF(char);
    for (size_t len = 0; len < sizeof(key); len++) {
        assert_null(dict_find(&dict, key, len));
        assert_non_null(dict_add(&dict, key, len, NULL));

        size_t kept_len;
        const char *kept = dict_key(&dict, len, &kept_len);
        assert_int_equal(kept_len, len);
        assert_int_equal(kept[len], '\0');
    }
    dict_free(&dict);
}

static void a_freed_dictionary_is_empty_and_usable(void **state)
{
    (void)state;
    struct dict dict = DICT_OF(int64_t);
    assert_non_null(dict_add(&dict, "a", 1, NULL));
    dict_free(&dict);
    assert_null(dict_find(&dict, "a", 1));
    assert_memory_equal(dict_add(&dict, "a", 1, NULL), &(int64_t){0}, sizeof(int64_t));
    dict_free(&dict);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries_keep_their_address_and_order),
        cmocka_unit_test(keys_are_bytes_with_a_length),
        cmocka_unit_test(a_freed_dictionary_is_empty_and_usable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
