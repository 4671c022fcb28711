#include <stdlib.h>

#include "base/array.h"
#include "ctl/output/coverage.h"
#include "ctl/output/order.h"
#include "ctl/output/table.h"
#include "tests/unit/unit.h"

#define NOTHING_DELETED                                                                            \
    ", \"resolution\": \"launch\", \"widened\": false, \"since_ns\": null, \"until_ns\": null, "   \
    "\"exportable_from_ns\": null, \"only_totals_left\": false, \"expired_until_ns\": null, "      \
    "\"lost_until_ns\": null, \"overtaken\": false"

static const struct column columns[] = {
    {"name", "KERNEL", UNIT_KERNEL, 0},   {"start_ns", NULL, UNIT_TIME, 0},
    {"job", "JOB", UNIT_TEXT, 1},         {"total_ns", "TOTAL", UNIT_DURATION, 0},
    {"grid_dim", "GRID", UNIT_DIMS, 2},   {"stream", NULL, UNIT_ID, 0},
    {"share", "SHARE", UNIT_FRACTION, 3},
};

static const struct table_layout layout = {columns, ARRAY_LEN(columns), "kernels", "None.", false};

#define ROWS                                                                                       \
    "[{\"name\": \"void scale<float>(float*)\", \"start_ns\": 1766650000000000001, "               \
    "\"job\": \"学習\", \"total_ns\": 1500, \"grid_dim\": [4, 2, 1], "                           \
    "\"stream\": \"18446744073709551615\"},"                                                       \
    "{\"name\": \"=a,\\\"b\\\"\\n\", \"job\": \"4711\", \"total_ns\": null}]"

#define HOLES                                                                                      \
    "{\"complete\": false, \"dropped\": 1200, \"damaged_chunks\": 0, \"holes\": [{\"cause\": "     \
    "\"buffer_full\", \"processes\": 1, \"dropped\": 1200, \"first_ns\": 0, "                      \
    "\"last_ns\": 5000000000}]}"

static json_t *parse(const char *text)
{
    json_t *value = json_loads(text, 0, NULL);
    assert_non_null(value);
    return value;
}

static void merge(struct coverage *coverage, const char *text)
{
    json_t *object = parse(text);
    assert_int_equal(coverage_merge_json(coverage, object), 0);
    json_decref(object);
}

/* The notes go to the same stream, after the rows. */
static void assert_printed(struct table_style style, const char *rows_text,
                           const struct coverage *coverage, const char *expected)
{
    char *text = NULL;
    size_t len = 0;
    style.stream = style.notes = open_memstream(&text, &len);
    json_t *rows = parse(rows_text);
    struct error error;
    assert_int_equal(table_print(&style, &layout, rows, coverage, &error), 0);
    assert_int_equal(fclose(style.stream), 0);
    assert_string_equal(text, expected);
    json_decref(rows);
    free(text);
}

static int reset_environment(void **state)
{
    (void)state;
    return unsetenv("COLUMNS") || setenv("TZ", "UTC0", 1);
}

static void json_is_exact_and_unknown_is_null(void **state)
{
    (void)state;
    assert_printed((struct table_style){.format = FORMAT_JSON}, ROWS, &(struct coverage){0},
                   "{\"rows\": [\n"
                   "  {\"name\": \"void scale<float>(float*)\", \"start_ns\": 1766650000000000001, "
                   "\"job\": \"学習\", \"total_ns\": 1500, \"grid_dim\": [4, 2, 1], "
                   "\"stream\": 18446744073709551615, \"share\": null},\n"
                   "  {\"name\": \"=a,\\\"b\\\"\\n\", \"start_ns\": null, \"job\": \"4711\", "
                   "\"total_ns\": null, \"grid_dim\": null, \"stream\": null, \"share\": null}\n"
                   "], \"coverage\": {\"complete\": true, \"dropped\": 0, \"holes\": [], "
                   "\"damaged_chunks\": 0" NOTHING_DELETED "}}\n");
}

static void csv_spreads_dimensions_and_defuses_formulas(void **state)
{
    (void)state;
    assert_printed(
        (struct table_style){.format = FORMAT_CSV}, ROWS, NULL,
        "name,start_ns,job,total_ns,grid_x,grid_y,grid_z,stream,share\r\n"
        "void scale<float>(float*),1766650000000000001,学習,1500,4,2,1,18446744073709551615,\r\n"
        "\"'=a,\"\"b\"\"\n\",,4711,,,,,,\r\n");
}

static void text_aligns_wide_characters_and_hides_empty_columns(void **state)
{
    (void)state;
    assert_printed((struct table_style){0}, ROWS, NULL,
                   "JOB     TOTAL  GRID  KERNEL\n"
                   "学習  1.50 us   4x2  scale<float>\n"
                   "4711        -     -  =a,\"b\"\\n\n");
}

static void a_narrow_terminal_loses_the_least_important_column_first(void **state)
{
    (void)state;
    setenv("COLUMNS", "32", 1);
    assert_printed((struct table_style){0}, ROWS, NULL,
                   "JOB     TOTAL  KERNEL\n"
                   "学習  1.50 us  scale<float>\n"
                   "4711        -  =a,\"b\"\\n\n");
    setenv("COLUMNS", "19", 1);
    assert_printed((struct table_style){0}, ROWS, NULL,
                   "  TOTAL  KERNEL\n"
                   "1.50 us  scale<...>\n"
                   "      -  =a,\"b\"\\n\n");
}

static void full_shows_everything_and_a_limit_counts_the_rest(void **state)
{
    (void)state;
    setenv("COLUMNS", "30", 1);
    assert_printed((struct table_style){.full = true, .limit = 1}, ROWS, NULL,
                   "JOB     TOTAL  GRID  KERNEL\n"
                   "学習  1.50 us   4x2  void scale<float>(float*)\n"
                   "... and 1 more (--limit all\nshows all kernels)\n");
}

static void no_rows_are_said_in_words_and_stay_valid_for_programs(void **state)
{
    (void)state;
    assert_printed((struct table_style){0}, "[]", NULL, "None.\n");
    assert_printed((struct table_style){.format = FORMAT_JSON}, "[]", NULL, "{\"rows\": []}\n");
}

static void coverage_of_several_answers_merges(void **state)
{
    (void)state;
    struct coverage coverage = {0};
    merge(&coverage, HOLES);
    merge(&coverage, HOLES);
    merge(&coverage, "{\"complete\": false, \"dropped\": 0, \"damaged_chunks\": 1, \"holes\": "
                     "[{\"cause\": \"from_a_later_version\", \"processes\": 1, \"dropped\": 0, "
                     "\"first_ns\": 1000000000, \"last_ns\": null}]}");
    merge(&coverage, "{\"complete\": true, \"dropped\": 0, \"holes\": []}");

    assert_printed((struct table_style){0}, "[]", &coverage,
                   "None.\nThis answer is incomplete. 1 process had gaps in recording (from "
                   "1970-01-01 00:00:01 on). 2 processes ran out of buffer (2,400 launches dropped "
                   "from 1970-01-01 00:00:00 to 1970-01-01 00:00:05). 1 damaged chunk of the "
                   "database was left out.\n");
    assert_printed((struct table_style){.format = FORMAT_JSON}, "[]", &coverage,
                   "{\"rows\": [], \"coverage\": {\"complete\": false, \"dropped\": 2400, "
                   "\"holes\": [{\"cause\": \"other\", \"processes\": 1, \"dropped\": 0, "
                   "\"first_ns\": 1000000000, \"last_ns\": null}, {\"cause\": \"buffer_full\", "
                   "\"processes\": 2, \"dropped\": 2400, \"first_ns\": 0, "
                   "\"last_ns\": 5000000000}], \"damaged_chunks\": 1" NOTHING_DELETED "}}\n");
}

static void what_a_missing_node_said_cannot_steer_the_terminal(void **state)
{
    (void)state;
    struct absences absences = {.asked = 2};
    assert_int_equal(absences_add(&absences, "gpu1", "failed", "it says: \033[2J"), 0);
    assert_printed(
        (struct table_style){0}, "[]",
        &(struct coverage){.incomplete = true, .absences = &absences},
        "None.\nThis answer is incomplete. 1 of 2 nodes is missing. gpu1: it says: \\x1b[2J.\n");
    absences_free(&absences);
}

static void a_reply_without_coverage_is_not_taken_for_complete(void **state)
{
    (void)state;
    assert_int_equal(coverage_merge_json(&(struct coverage){0}, NULL), -EBADMSG);
}

static void rows_are_written_before_the_last_has_come(void **state)
{
    (void)state;
    struct table_style style = {.stream = fopen("/dev/full", "w"), .format = FORMAT_JSON};
    assert_non_null(style.stream);
    struct table *table;
    struct error error;
    assert_int_equal(table_open(&style, &layout, &table, &error), 0);
    int rc = 0;
    for (int i = 0; rc == 0 && i < 2000; i++)
        rc = table_add(table, json_object(), &error);
    assert_int_equal(rc, -ENOSPC);
    table_free(table);
    fclose(style.stream);
}

static void rows_sort_by_each_key_with_unknown_last(void **state)
{
    (void)state;
    json_t *rows = parse("[{\"n\": null}, {\"n\": 9007199254740992}, {\"n\": 1, \"s\": \"job10\"},"
                         "{\"n\": 9007199254740993}, {\"n\": 1, \"s\": \"job9\"}]");
    static const char *const keys[][3] = {{"-n", "s", NULL}, {"n", "s", NULL}};
    static const size_t expected[][5] = {{3, 1, 4, 2, 0}, {4, 2, 1, 3, 0}};
    for (size_t way = 0; way < ARRAY_LEN(keys); way++) {
        json_t *sorted = order_rows(rows, keys[way]);
        for (size_t i = 0; i < json_array_size(rows); i++)
            assert_ptr_equal(json_array_get(sorted, i), json_array_get(rows, expected[way][i]));
        json_decref(sorted);
    }
    json_decref(rows);
}

#define TEST(name) cmocka_unit_test_setup(name, reset_environment)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(json_is_exact_and_unknown_is_null),
        TEST(csv_spreads_dimensions_and_defuses_formulas),
        TEST(text_aligns_wide_characters_and_hides_empty_columns),
        TEST(a_narrow_terminal_loses_the_least_important_column_first),
        TEST(full_shows_everything_and_a_limit_counts_the_rest),
        TEST(no_rows_are_said_in_words_and_stay_valid_for_programs),
        TEST(coverage_of_several_answers_merges),
        TEST(what_a_missing_node_said_cannot_steer_the_terminal),
        TEST(a_reply_without_coverage_is_not_taken_for_complete),
        TEST(rows_are_written_before_the_last_has_come),
        TEST(rows_sort_by_each_key_with_unknown_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
