/* What is gathered for ClickHouse while the store changes under it. The table here keeps rows by
 * the rule of ReplacingMergeTree; tests/cli/clickhouse*.bats have the real one. */
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

#include "base/random.h"
#include "daemon/publish/clickhouse_batch.h"
#include "daemon/store/expiry.h"
#include "daemon/store/hourly.h"
#include "daemon/store/purge.h"
#include "daemon/store/upkeep.h"
#include "tests/unit/store_fixture.h"
#include "tests/unit/unit.h"

#define HOUR (minute_of(BASE_NS) / MINUTES_PER_HOUR)

static json_t *table;

static int64_t number_in(const json_t *row, const char *key)
{
    assert_true(json_is_integer(json_object_get(row, key)));
    return json_integer_value(json_object_get(row, key));
}

static void keep_row(const char *line)
{
    char key[128];
    json_t *row = json_loads(line, JSON_DECODE_INT_AS_REAL, NULL);
    assert_non_null(row);
    json_decref(row);

    /* A kernel's id does not fit jansson's integers. */
    char *text = strdup(line);
    char *id = strstr(text, "\"kernel\":") + strlen("\"kernel\":");
    memset(id + 1, ' ', strcspn(id, ",") - 1);
    row = json_loads(text, 0, NULL);
    free(text);

    snprintf(key, sizeof(key), "%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64,
             number_in(row, "minute"), number_in(row, "database_id"), number_in(row, "segment"),
             number_in(row, "shape"));
    const json_t *old = json_object_get(table, key);
    if (!old || number_in(old, "revision") <= number_in(row, "revision"))
        json_object_set(table, key, row);
    json_decref(row);
}

static void store_rows(struct gzip *rows)
{
    assert_int_equal(gzip_finish(rows), 0);
    char *text = calloc(1, rows->plain_bytes + 1);
    z_stream stream = {.next_in = (Bytef *)rows->out.data,
                       .avail_in = (uInt)rows->out.len,
                       .next_out = (Bytef *)text,
                       .avail_out = (uInt)rows->plain_bytes + 1};
    assert_int_equal(inflateInit2(&stream, 16 + MAX_WBITS), Z_OK);
    assert_int_equal(inflate(&stream, Z_FINISH), Z_STREAM_END);
    inflateEnd(&stream);
    for (char *rest = text, *line; *(line = strsep(&rest, "\n"));)
        keep_row(line);
    free(text);
}

static int64_t table_sum(const char *column)
{
    const char *key;
    const json_t *row;
    int64_t sum = 0;
    json_object_foreach(table, key, row)
    {
        sum += number_in(row, column);
    }
    return sum;
}

/* ClickHouse has the rows, and its reply is on the way. */
static void send_batch(struct rig *rig, struct rollup_batch *batch, size_t parcels_max)
{
    static const struct idmap none;
    static atomic_bool never;
    *batch = (struct rollup_batch){0};
    assert_int_equal(
        batch_gather(
            batch, &(struct batch_order){rig->db, "node", {0}, parcels_max, &none, &none, &never}),
        0);
    store_rows(&batch->rollups);
}

static int settle(void *parcel, struct db *db)
{
    return unsent_settle(db, parcel);
}

static void take_reply(struct rig *rig, struct rollup_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        assert_int_equal(writer_call(rig->writer, settle, &batch->parcels[i]), 0);
    batch_free(batch);
    *batch = (struct rollup_batch){0};
}

static void drain(struct rig *rig)
{
    struct rollup_batch batch;
    rig_roll_up(rig, UPKEEP_EVERYTHING);
    for (bool more = true; more; take_reply(rig, &batch)) {
        send_batch(rig, &batch, BATCH_PARCELS_MAX);
        more = batch.full;
    }
    assert_int_equal(rig_value(rig, "SELECT sum(unsent) FROM holdings"), 0);
}

static int64_t lost(struct rig *rig)
{
    int64_t launches = rig_value(rig, "SELECT sum(lost) FROM holdings");
    assert_int_equal(rig_value(rig, "SELECT gap FROM clickhouse"), launches);
    return launches;
}

/* In the first seconds of that minute, one a millisecond, and rolled up. */
static void launch(struct rig *rig, int64_t minute, int64_t second, int count)
{
    for (int i = 0; i < count; i++) {
        struct launch one = plain_launch(
            BASE_NS + minute * NS_PER_MINUTE + second * NS_PER_SECOND + i * NS_PER_MS, 1000);
        rig_send(rig, 0, &one, 1, 1);
    }
    rig_roll_up(rig, UPKEEP_EVERYTHING);
}

static void fold(struct rig *rig, int64_t track_id)
{
    struct editor editor = {.reader.db = rig->db, .writer = rig->writer};
    int rc = hourly_fold(&editor, track_id, HOUR);
    assert_true(rc == 0 || rc == -ESTALE);
    reader_free(&editor.reader);
}

static void purge_second(struct rig *rig, int64_t second)
{
    struct filter filter = FILTER_ALL;
    struct selection selection;
    struct purge_count count = {0};
    filter.since_ns = BASE_NS + second * NS_PER_SECOND;
    filter.until_ns = filter.since_ns + NS_PER_SECOND;
    rig_select(rig, &filter, &selection);
    assert_int_equal(purge_process(rig->writer, &selection, selection.processes, &count), 0);
    assert_true(count.launches > 0);
    selection_free(&selection);
}

static int set_up(void **state)
{
    int rc = rig_setup(state);
    rig_execute(*state, "UPDATE clickhouse SET enrolled = 1");
    table = json_object();
    return rc;
}

static int tear_down(void **state)
{
    json_decref(table);
    return rig_teardown(state);
}

static int64_t launch_at_random(struct rig *rig, uint64_t *seed)
{
    struct launch one =
        plain_launch(BASE_NS + random_below(seed, 3) * NS_PER_MINUTE, random_below(seed, 99999));
    one.shape = 1 + random_below(seed, 3);
    rig_send(rig, (int)random_below(seed, 2), &one, 1, 1);
    return one.duration_ns;
}

static void late_data_joins_folds_and_lost_replies_count_each_launch_once(void **state)
{
    struct rig *rig = *state;
    struct rollup_batch batch = {0};
    int64_t total_ns = 0;
    uint64_t seed = 1;
    for (int step = 0; step < 1200; step++) {
        uint32_t choice = random_below(&seed, 100);
        if (choice < 45) {
            total_ns += launch_at_random(rig, &seed);
        } else if (choice < 80) {
            rig_roll_up(rig, UPKEEP_EVERYTHING);
        } else if (choice < 92) {
            batch_free(&batch);
            send_batch(rig, &batch, 1 + random_below(&seed, 6));
        } else if (choice < 98) {
            take_reply(rig, &batch);
        } else {
            drain(rig);
            fold(rig, 1 + random_below(&seed, 2));
        }
    }
    batch_free(&batch);
    drain(rig);
    assert_int_equal(table_sum("launches"), rig->sent_count);
    assert_int_equal(table_sum("total_ns"), total_ns);
    assert_int_equal(rig_value(rig, "SELECT sum(sent) FROM holdings"), rig->sent_count);
    assert_int_equal(lost(rig), 0);
    assert_true(rig_value(rig, "SELECT count(*) FROM cells WHERE folded_before") > 0);
}

static void what_is_folded_or_expires_unsent_is_counted_as_lost(void **state)
{
    struct rig *rig = *state;
    launch(rig, 0, 0, 10);
    drain(rig);
    launch(rig, 0, 1, 3);
    launch(rig, 1, 0, 4);
    fold(rig, 1);
    assert_int_equal(lost(rig), 7);

    launch(rig, 0, 2, 20);
    drain(rig);
    assert_int_equal(table_sum("launches"), 30);

    struct launch pending = plain_launch(BASE_NS, 1);
    launch(rig, 2, 0, 5);
    rig_send(rig, 0, &pending, 1, 1);
    assert_int_equal(expiry_remove_hour(rig->writer, 1, HOUR, UNKNOWN), 0);
    assert_int_equal(lost(rig), 13);
    assert_int_equal(rig_value(rig, "SELECT until_ns - since_ns FROM clickhouse") / NS_PER_MINUTE,
                     2);
    assert_int_equal(rig_value(rig, "SELECT sum(unsent) FROM holdings"), 0);
}

static void a_database_that_was_never_sent_loses_nothing(void **state)
{
    struct rig *rig = *state;
    rig_execute(rig, "UPDATE clickhouse SET enrolled = 0");
    launch(rig, 0, 0, 10);
    fold(rig, 1);
    assert_int_equal(lost(rig), 0);
}

static void what_a_purge_leaves_replaces_what_was_sent(void **state)
{
    struct rig *rig = *state;
    struct rollup_batch batch;
    launch(rig, 0, 0, 10);
    launch(rig, 0, 1, 20);
    launch(rig, 1, 0, 7);
    send_batch(rig, &batch, BATCH_PARCELS_MAX);
    purge_second(rig, 1);
    take_reply(rig, &batch);
    launch(rig, 0, 2, 3);
    drain(rig);
    assert_int_equal(table_sum("launches"), 10 + 3 + 7);

    fold(rig, 1);
    purge_second(rig, 2);
    drain(rig);
    assert_int_equal(table_sum("launches"), 10 + 7);
    assert_int_equal(lost(rig), 0);
}

static void a_purge_of_a_minute_with_two_keys_counts_nothing_twice(void **state)
{
    struct rig *rig = *state;
    launch(rig, 0, 0, 10);
    launch(rig, 0, 1, 1);
    drain(rig);
    fold(rig, 1);
    launch(rig, 0, 2, 20);
    drain(rig);
    launch(rig, 0, 3, 2);
    purge_second(rig, 1);
    launch(rig, 0, 4, 5);
    drain(rig);
    assert_int_equal(table_sum("launches"), 31);
    assert_int_equal(lost(rig), 7);
}

static void a_copy_that_folds_a_half_rolled_minute_counts_nothing_twice(void **state)
{
    struct rig *rig = *state;
    struct launch pending = plain_launch(BASE_NS + NS_PER_SECOND, 1);
    launch(rig, 0, 0, 10);
    drain(rig);

    /* The original went on to send the eleventh with them. */
    json_t *row = json_object_iter_value(json_object_iter(table));
    json_object_set_new(row, "launches", json_integer(11));
    json_object_set_new(row, "revision", json_integer(11));

    rig_send(rig, 0, &pending, 1, 1);
    fold(rig, 1);
    drain(rig);
    assert_int_equal(table_sum("launches"), 11);
    assert_int_equal(lost(rig), 1);
}

static void an_import_is_sent_under_one_key_only(void **state)
{
    struct rig *rig = *state;
    launch(rig, 0, 0, 10);
    launch(rig, 0, 1, 20);
    rig_execute(rig, "UPDATE processes SET imported = 1");
    drain(rig);
    purge_second(rig, 1);
    drain(rig);
    assert_int_equal(table_sum("launches"), 30);

    fold(rig, 1);
    launch(rig, 0, 2, 40);
    drain(rig);
    assert_int_equal(table_sum("launches"), 30);
    assert_int_equal(lost(rig), 40);

    launch(rig, 1, 0, 5);
    drain(rig);
    launch(rig, 1, 1, 1);
    rig_execute(rig, "UPDATE processes SET producer = CAST('-1' AS BLOB)");
    drain(rig);
    assert_int_equal(table_sum("launches"), 35);
}

static void a_damaged_segment_replaces_nothing_and_is_lost(void **state)
{
    struct rig *rig = *state;
    launch(rig, 0, 0, 10);
    drain(rig);
    launch(rig, 0, 1, 3);
    launch(rig, 1, 0, 4);
    rig_execute(rig, "UPDATE segments SET data = zeroblob(length(data)) WHERE id = 1");
    drain(rig);
    assert_int_equal(table_sum("launches"), 14);
    assert_int_equal(lost(rig), 3);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(late_data_joins_folds_and_lost_replies_count_each_launch_once),
        TEST(what_is_folded_or_expires_unsent_is_counted_as_lost),
        TEST(a_database_that_was_never_sent_loses_nothing),
        TEST(what_a_purge_leaves_replaces_what_was_sent),
        TEST(a_purge_of_a_minute_with_two_keys_counts_nothing_twice),
        TEST(a_copy_that_folds_a_half_rolled_minute_counts_nothing_twice),
        TEST(an_import_is_sent_under_one_key_only),
        TEST(a_damaged_segment_replaces_nothing_and_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
