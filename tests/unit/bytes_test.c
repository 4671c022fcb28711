#include "base/bytes.h"
#include "tests/unit/unit.h"

static void assert_varint_survives_only_whole(uint64_t value, size_t size)
{
    uint8_t data[VARINT_MAX_SIZE];
    assert_int_equal(varint_write(data, value) - data, size);
    for (size_t len = 0; len <= size; len++) {
        struct bytes in = bytes_over(data, len);
        assert_int_equal(bytes_varint(&in), len == size ? value : 0);
        assert_int_equal(in.failed, len < size);
        assert_int_equal(in.left, 0);
    }
}

static void varints_of_every_length_survive_only_whole(void **state)
{
    (void)state;
    assert_varint_survives_only_whole(0, 1);
    for (unsigned bit = 0; bit < 64; bit++) {
        assert_varint_survives_only_whole(UINT64_C(1) << bit, bit / 7 + 1);
        assert_varint_survives_only_whole(UINT64_MAX >> (63 - bit), bit / 7 + 1);
    }
}

static void a_varint_starts_with_its_lowest_bits(void **state)
{
    (void)state;
    uint8_t data[VARINT_MAX_SIZE];
    varint_write(data, 300);
    assert_memory_equal(data, "\xac\x02", 2);
}

static void a_varint_that_never_ends_fails(void **state)
{
    (void)state;
    uint8_t data[VARINT_MAX_SIZE + 1] = {0};
    memset(data, 0x80, VARINT_MAX_SIZE);
    struct bytes in = bytes_over(data, sizeof(data));
    assert_int_equal(bytes_varint(&in), 0);
    assert_true(in.failed);
}

static void zigzag_keeps_small_differences_small(void **state)
{
    (void)state;
    static const int64_t differences[] = {0, -1, 1, -2, 2};
    for (uint64_t i = 0; i < 5; i++) {
        assert_int_equal(zigzag_encode((uint64_t)differences[i]), i);
        assert_int_equal(zigzag_decode(i), differences[i]);
    }
    assert_int_equal(zigzag_encode((uint64_t)INT64_MIN), UINT64_MAX);
    assert_int_equal(zigzag_decode(UINT64_MAX - 1), INT64_MAX);
}

static void a_read_past_the_end_gives_zeros_from_then_on(void **state)
{
    (void)state;
    struct bytes in = bytes_over("abc", 3);
    char out[2];
    bytes_read(&in, out, 2);
    assert_memory_equal(out, "ab", 2);
    assert_false(in.failed);
    bytes_read(&in, out, 2);
    assert_memory_equal(out, "\0\0", 2);
    assert_true(in.failed);
    assert_null(bytes_take(&in, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(varints_of_every_length_survive_only_whole),
        cmocka_unit_test(a_varint_starts_with_its_lowest_bits),
        cmocka_unit_test(a_varint_that_never_ends_fails),
        cmocka_unit_test(zigzag_keeps_small_differences_small),
        cmocka_unit_test(a_read_past_the_end_gives_zeros_from_then_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
