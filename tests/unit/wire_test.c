/* The bytes here are spelled from docs/protocol.md, and are not to follow a change in the code. */
#include <errno.h>
#include <stdlib.h>

#include "base/array.h"
#include "proto/wire.h"
#include "tests/unit/unit.h"

#define SIXTEEN_BYTES                                                                              \
    {                                                                                              \
        0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15                                       \
    }
#define SIXTEEN_HEX " 000102030405060708090a0b0c0d0e0f "
#define LAUNCH_HEX                                                                                 \
    " 0807060504030201 dc05000000000000 07000000000000ff ffffffffffffffff"                         \
    " 03000000 09000000 20a10700 0200 0100 "

static const struct wire_header header = {SIXTEEN_BYTES, 0x0102030405};
static const char header_hex[] = "4b535442 0100 0000" SIXTEEN_HEX "0504030201000000";

static const struct launch launch = {
    .start_ns = 0x0102030405060708,
    .duration_ns = 1500,
    .stream = 0xff00000000000007,
    .correlation_id = UNKNOWN,
    .shape = 3,
    .graph_id = 9,
    .achieved = 500000,
    .gpu = 2,
    .flags = LAUNCH_STREAM_UNKNOWN,
};

static const struct {
    struct wire_record record;
    const char *hex;
} samples[] = {
    {{WIRE_PROCESS, .process = {.imported = true,
                                .pid = 258,
                                .rank = UNKNOWN,
                                .source = {"s", 1},
                                .command = {"cc", 2},
                                .job = {NULL, 0},
                                .host = {"h", 1}}},
     "0100 0000 20000000 01000000 02010000 ffffffff"
     "01000000 73 02000000 6363 00000000 01000000 68"},
    {{WIRE_GPU, .gpu = {.handle = 2,
                        .id = {SIXTEEN_BYTES, true},
                        .index = 9,
                        .limits = {.sm_count = 1,
                                   .warp_size = 2,
                                   .threads_per_sm = 3,
                                   .blocks_per_sm = 4,
                                   .registers_per_sm = 5,
                                   .registers_per_block = 6,
                                   .shared_bytes_per_sm = 7,
                                   .shared_bytes_per_block = UNKNOWN},
                        .name = {"n", 1},
                        .arch = {"a", 1}}},
     "0200 0000 46000000 02000000 01000000" SIXTEEN_HEX "09000000 01000000 02000000 03000000"
     "04000000 05000000 06000000 07000000 ffffffff 01000000 6e 01000000 61"},
    {{WIRE_NAME, .name = {.handle = 4, .text = {"k\0\xff", 3}}},
     "0300 0000 0b000000 04000000 03000000 6b00ff"},
    {{WIRE_SHAPE, .shape = {.handle = 3,
                            .name = 4,
                            .shape = {.grid = {1, 2, 3},
                                      .block = {4, 5, 6},
                                      .cluster = {7, 8, 9},
                                      .shared_bytes = 48,
                                      .static_shared_bytes = 16,
                                      .dynamic_shared_bytes = 32,
                                      .registers = 64,
                                      .local_bytes = UNKNOWN,
                                      .flags = SHAPE_FOLDED,
                                      .occupancy = 0.5}}},
     "0400 0000 50000000 03000000 04000000 01000000 02000000 03000000 04000000 05000000 06000000"
     "07000000 08000000 09000000 30000000 10000000 20000000 40000000 ffffffff 01000000 00000000"
     "000000000000e03f"},
    {{WIRE_LAUNCHES, 1, .launches = {(const uint8_t *)&launch, sizeof(launch)}},
     "0500 0100 30000000" LAUNCH_HEX},
    {{WIRE_HOLE,
      .hole = {.number = 5,
               .hole = {.first_ns = 16, .last_ns = HOLE_OPEN, .dropped = 7, .cause = HOLE_PAUSE}}},
     "0600 0000 20000000 05000000 03000000 1000000000000000 ffffffffffffff7f 0700000000000000"},
    {{WIRE_NOTE, .note = {"hi", 2}}, "0800 0000 06000000 02000000 6869"},
    {{WIRE_GOODBYE, .goodbye = WIRE_GOODBYE_EXIT}, "0700 0000 04000000 02000000"},
};

struct message {
    uint8_t data[512];
    size_t len;
};

static struct message from_hex(const char *hex)
{
    struct message message = {0};
    for (; *(hex += strspn(hex, " ")); hex += 2)
        message.data[message.len++] = (uint8_t)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16);
    return message;
}

static bool put(struct wire_writer *writer, const struct wire_record *record)
{
    if (record->type != WIRE_LAUNCHES)
        return wire_put(writer, record);
    struct launch first;
    wire_get_launch(&record->launches, 0, &first);
    return wire_put_launches(writer, &first, 1) == 1;
}

static void assert_written_as(const struct wire_record *record, const char *hex)
{
    struct message expected = from_hex(hex);
    struct message actual;
    struct wire_writer writer;
    wire_begin(&writer, actual.data, sizeof(actual.data), &header);
    assert_true(put(&writer, record));
    assert_int_equal(writer.len, WIRE_HEADER_SIZE + expected.len);
    assert_memory_equal(actual.data + WIRE_HEADER_SIZE, expected.data, expected.len);
}

/* Reads from a copy of just that size, so that ASan sees a read past the end. */
static int read_first(const uint8_t *data, size_t len)
{
    void *copy = malloc(len);
    assert_non_null(copy);
    struct bytes in = bytes_over(memcpy(copy, data, len), len);
    struct wire_record record;
    int rc = wire_read(&in, &record);
    free(copy);
    return rc;
}

static void a_header_has_its_documented_bytes_and_needs_them_all(void **state)
{
    (void)state;
    struct message expected = from_hex(header_hex);
    uint8_t data[WIRE_HEADER_SIZE];
    struct wire_writer writer;
    wire_begin(&writer, data, sizeof(data), &header);
    assert_int_equal(writer.len, expected.len);
    assert_memory_equal(data, expected.data, expected.len);

    struct wire_header read;
    for (size_t len = 0; len <= sizeof(data); len++) {
        struct bytes in = bytes_over(data, len);
        assert_int_equal(wire_read_header(&in, &read), len == sizeof(data) ? 0 : -EBADMSG);
    }
    assert_memory_equal(&read, &header, sizeof(header));
}

static void another_version_is_told_from_a_malformed_header(void **state)
{
    (void)state;
    static const struct {
        size_t at;
        uint8_t byte;
        int rc;
    } cases[] = {{0, 'k', -EBADMSG},
                 {4, 0, -EBADMSG},
                 {4, 2, -EPROTONOSUPPORT},
                 {31, 0x80, -EBADMSG},
                 {31, 0x7f, -EBADMSG}};
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct message message = from_hex(header_hex);
        message.data[cases[i].at] = cases[i].byte;
        struct bytes in = bytes_over(message.data, message.len);
        assert_int_equal(wire_read_header(&in, &(struct wire_header){0}), cases[i].rc);
    }
}

static void records_have_their_documented_bytes_in_both_directions(void **state)
{
    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(samples); i++) {
        assert_written_as(&samples[i].record, samples[i].hex);

        struct message message = from_hex(samples[i].hex);
        struct bytes in = bytes_over(message.data, message.len);
        struct wire_record record;
        assert_int_equal(wire_read(&in, &record), 1);
        assert_written_as(&record, samples[i].hex);
        assert_int_equal(wire_read(&in, &record), 0);
    }
}

static void a_record_cut_anywhere_is_refused_even_if_its_length_agrees(void **state)
{
    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(samples); i++) {
        struct message message = from_hex(samples[i].hex);
        for (size_t len = 1; len < message.len; len++)
            assert_int_equal(read_first(message.data, len), -EBADMSG);
        for (size_t len = WIRE_RECORD_HEADER_SIZE; len < message.len; len++) {
            message.data[4] = (uint8_t)(len - WIRE_RECORD_HEADER_SIZE);
            assert_int_equal(read_first(message.data, len), -EBADMSG);
        }
    }
}

static void a_record_that_does_not_fit_leaves_the_batch_as_it_was(void **state)
{
    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(samples); i++) {
        size_t needed = WIRE_HEADER_SIZE + from_hex(samples[i].hex).len;
        for (size_t capacity = WIRE_HEADER_SIZE; capacity <= needed; capacity++) {
            struct message memory = {0};
            struct wire_writer writer;
            wire_begin(&writer, memory.data, capacity, &header);
            assert_int_equal(put(&writer, &samples[i].record), capacity == needed);
            assert_int_equal(writer.len, capacity == needed ? needed : WIRE_HEADER_SIZE);
            assert_int_equal(memory.data[capacity], 0);
        }
    }
}

static void fields_and_types_of_a_later_version_are_skipped(void **state)
{
    (void)state;
    struct message message = from_hex("6300 0500 02000000 abcd  0700 0000 05000000 01000000 ee"
                                      "0500 0200 62000000" LAUNCH_HEX "ee" LAUNCH_HEX "ee");
    struct bytes in = bytes_over(message.data, message.len);
    struct wire_record record;
    struct launch second;
    assert_int_equal(wire_read(&in, &record), 1);
    assert_int_equal(record.count, 5);
    assert_int_equal(wire_read(&in, &record), 1);
    assert_int_equal(record.goodbye, WIRE_GOODBYE_CLOSE);
    assert_int_equal(wire_read(&in, &record), 1);
    wire_get_launch(&record.launches, 1, &second);
    assert_memory_equal(&second, &launch, sizeof(launch));
    assert_int_equal(wire_read(&in, &record), 0);
}

static void impossible_values_are_refused(void **state)
{
    (void)state;
    static const struct {
        enum wire_type type;
        size_t at;
        const char *hex;
    } cases[] = {
        {WIRE_PROCESS, 2, "01"},     /* numbered */
        {WIRE_PROCESS, 16, "fe"},    /* rank -2 */
        {WIRE_GPU, 8, "0104"},       /* handle 1,025 */
        {WIRE_GPU, 36, "00"},        /* no SMs */
        {WIRE_NAME, 8, "00"},        /* handle 0 */
        {WIRE_NAME, 8, "010010"},    /* handle 2^20 + 1 */
        {WIRE_NAME, 12, "00"},       /* empty */
        {WIRE_NAME, 12, "ffffffff"}, /* longer than the record */
        {WIRE_SHAPE, 12, "00"},      /* name handle 0 */
        {WIRE_SHAPE, 86, "f87f"},    /* NaN occupancy */
        {WIRE_LAUNCHES, 2, "00"},    /* none */
        {WIRE_LAUNCHES, 2, "02"},    /* of 24 bytes each */
        {WIRE_HOLE, 31, "ff"},       /* ends before it starts */
        {WIRE_HOLE, 39, "80"},       /* a negative number dropped */
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct message message = from_hex(samples[cases[i].type - 1].hex);
        struct message damage = from_hex(cases[i].hex);
        memcpy(message.data + cases[i].at, damage.data, damage.len);
        assert_int_equal(read_first(message.data, message.len), -EBADMSG);
    }
}

static void the_largest_batch_holds_the_longest_name_and_what_launches_fit(void **state)
{
    (void)state;
    static uint8_t memory[WIRE_MESSAGE_MAX];
    static char name[KERNEL_NAME_MAX + 1];
    static struct launch launches[3000];
    for (size_t len = KERNEL_NAME_MAX; len <= sizeof(name); len++) {
        struct wire_writer writer;
        wire_begin(&writer, memory, sizeof(memory), &header);
        assert_true(wire_put(&writer, &(struct wire_record){WIRE_NAME, .name = {1, {name, len}}}));
        assert_int_equal(wire_put_launches(&writer, launches, ARRAY_LEN(launches)), 1364);
        assert_int_equal(read_first(memory + WIRE_HEADER_SIZE, writer.len - WIRE_HEADER_SIZE),
                         len == KERNEL_NAME_MAX ? 1 : -EBADMSG);
    }
}

static void an_acknowledgement_has_its_documented_bytes_and_needs_them_all(void **state)
{
    (void)state;
    struct message expected = from_hex("4b535441 0100 0200 0504030201000000 01000000 00000000");
    uint8_t data[WIRE_ACK_SIZE + 1] = {0};
    wire_write_ack(data, &(struct wire_ack){WIRE_TRY_LATER, WIRE_CONTROL_PAUSE, 0x0102030405});
    assert_int_equal(expected.len, WIRE_ACK_SIZE);
    assert_memory_equal(data, expected.data, WIRE_ACK_SIZE);

    struct wire_ack ack;
    for (size_t len = 0; len <= sizeof(data); len++)
        assert_int_equal(wire_read_ack(data, len, &ack), len < WIRE_ACK_SIZE ? -EBADMSG : 0);
    assert_int_equal(ack.status, WIRE_TRY_LATER);
    assert_int_equal(ack.control, WIRE_CONTROL_PAUSE);
    assert_int_equal(ack.position, 0x0102030405);
    data[3] = 'B';
    assert_int_equal(wire_read_ack(data, WIRE_ACK_SIZE, &ack), -EBADMSG);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_header_has_its_documented_bytes_and_needs_them_all),
        cmocka_unit_test(another_version_is_told_from_a_malformed_header),
        cmocka_unit_test(records_have_their_documented_bytes_in_both_directions),
        cmocka_unit_test(a_record_cut_anywhere_is_refused_even_if_its_length_agrees),
        cmocka_unit_test(a_record_that_does_not_fit_leaves_the_batch_as_it_was),
        cmocka_unit_test(fields_and_types_of_a_later_version_are_skipped),
        cmocka_unit_test(impossible_values_are_refused),
        cmocka_unit_test(the_largest_batch_holds_the_longest_name_and_what_launches_fit),
        cmocka_unit_test(an_acknowledgement_has_its_documented_bytes_and_needs_them_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
