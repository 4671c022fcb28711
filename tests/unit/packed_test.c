#include "proto/packed.h"
#include "proto/query.h"
#include "tests/unit/unit.h"

static void put_sample(struct buf *out, const struct packed_row *row, struct stats *stats)
{
    for (int64_t i = 0; i < 50; i++) {
        struct launch launch = {.start_ns = INT64_MAX / 2 + i,
                                .duration_ns = i % 7 ? i * i * i * i : UNKNOWN,
                                .achieved = i % 2 ? (int32_t)i : UNKNOWN};
        assert_int_equal(stats_add(stats, &launch), 0);
    }
    stats->theoretical_launches = 3;
    stats->theoretical_sum = 0.1;
    packed_put(out, row, stats);
}

static void a_row_holds_all_that_its_json_does(void **state)
{
    static const struct packed_row rows[] = {{"_Z1kv", "k()", "{}"}, {"plain", "plain", ""}};
    (void)state;
    for (size_t i = 0; i < 2; i++) {
        struct buf out = {0};
        struct stats stats[2] = {0};
        struct packed_row row;
        put_sample(&out, &rows[i], &stats[0]);
        struct bytes in = bytes_over(out.data, out.len);
        assert_int_equal(packed_take(&in, &row, &stats[1]), 0);
        assert_int_equal(in.left, 0);
        assert_string_equal(row.raw_name, rows[i].raw_name);
        assert_string_equal(row.name, rows[i].name);
        assert_string_equal(row.shape, rows[i].shape);

        json_t *both = json_pack("[o, o]", stats_to_json(&stats[0]), stats_to_json(&stats[1]));
        assert_true(json_equal(json_array_get(both, 0), json_array_get(both, 1)));
        json_decref(both);
        stats_free(&stats[0]);
        stats_free(&stats[1]);
        buf_free(&out);
    }
}

static void a_row_that_is_cut_anywhere_is_refused(void **state)
{
    struct buf out = {0};
    struct stats stats = {0};
    (void)state;
    put_sample(&out, &(struct packed_row){"_Z1kv", "k()", "{}"}, &stats);
    for (size_t len = 0; len < out.len; len++) {
        struct packed_row row;
        struct bytes in = bytes_over(out.data, len);
        stats_free(&stats);
        assert_int_equal(packed_take(&in, &row, &stats), -EBADMSG);
    }
    stats_free(&stats);
    buf_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_holds_all_that_its_json_does),
        cmocka_unit_test(a_row_that_is_cut_anywhere_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
