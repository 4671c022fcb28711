#include <errno.h>
#include <math.h>

#include "base/array.h"
#include "proto/record.h"
#include "tests/unit/unit.h"

static void launches_are_valid_up_to_their_limits(void **state)
{
    (void)state;
    static const struct {
        struct launch last_valid;
        struct launch first_invalid;
    } limits[] = {
        {{.start_ns = 0}, {.start_ns = -1}},
        {{.duration_ns = UNKNOWN}, {.duration_ns = -2}},
        {{.duration_ns = DURATION_MAX_NS}, {.duration_ns = DURATION_MAX_NS + 1}},
        {{.start_ns = INT64_MAX - 6, .duration_ns = 5},
         {.start_ns = INT64_MAX - 5, .duration_ns = 5}},
        {{.correlation_id = UNKNOWN}, {.correlation_id = -2}},
        {{.achieved = UNKNOWN}, {.achieved = -2}},
        {{.achieved = OCCUPANCY_ONE}, {.achieved = OCCUPANCY_ONE + 1}},
    };
    for (size_t i = 0; i < ARRAY_LEN(limits); i++) {
        assert_true(launch_is_valid(&limits[i].last_valid));
        assert_false(launch_is_valid(&limits[i].first_invalid));
    }
}

static void shapes_are_valid_up_to_their_limits(void **state)
{
    (void)state;
    static const struct {
        struct shape valid;
        struct shape invalid;
    } limits[] = {
        {{.grid = {1, 1, 1}}, {.grid = {1, 0, 1}}},
        {{.block = {0, 0, 0}}, {.block = {0, 0, 1}}},
        {{.cluster = {2, 1, 1}}, {.cluster = {2, 1, 0}}},
        {{.registers = UNKNOWN}, {.registers = -2}},
        {{.local_bytes = UNKNOWN}, {.local_bytes = -2}},
        {{.shared_bytes = 9, .static_shared_bytes = UNKNOWN}, {.shared_bytes = 9}},
        {{.shared_bytes = 3, .static_shared_bytes = 1, .dynamic_shared_bytes = 2},
         {.shared_bytes = -1, .static_shared_bytes = INT32_MAX, .dynamic_shared_bytes = INT32_MAX}},
        {{.occupancy = 1}, {.occupancy = 1.001}},
        {{.occupancy = UNKNOWN}, {.occupancy = -0.5}},
        {{.occupancy = 0}, {.occupancy = NAN}},
    };
    for (size_t i = 0; i < ARRAY_LEN(limits); i++) {
        assert_true(shape_is_valid(&limits[i].valid));
        assert_false(shape_is_valid(&limits[i].invalid));
    }
}

static void a_cause_from_a_later_version_is_called_other(void **state)
{
    (void)state;
    for (uint32_t cause = 0; cause < HOLE_CAUSES; cause++)
        assert_non_null(hole_cause_name(cause));
    assert_string_equal(hole_cause_name(1), "buffer_full");
    assert_string_equal(hole_cause_name(HOLE_CAUSES), "other");
}

#define UUID "00112233-4455-6677-8899-aabbccddeeff"

static void gpu_ids_are_read_in_every_form_and_written_in_one(void **state)
{
    (void)state;
    static const char *const forms[][2] = {
        {"GPU-" UUID, "GPU-" UUID},
        {"MIG-" UUID, "GPU-" UUID},
        {"00112233-4455-6677-8899-AABBCCDDEEFF", "GPU-" UUID},
        {"made-up-" UUID, "made-up-" UUID},
    };
    for (size_t i = 0; i < ARRAY_LEN(forms); i++) {
        struct gpu_id id;
        char text[UUID_TEXT_SIZE];
        assert_int_equal(gpu_id_parse(forms[i][0], &id), 0);
        assert_int_equal(id.uuid[10], 0xaa);
        gpu_id_format(&id, text);
        assert_string_equal(text, forms[i][1]);
    }
}

static void a_gpu_id_that_is_cut_or_has_more_is_refused(void **state)
{
    (void)state;
    char text[] = "GPU-" UUID "0";
    struct gpu_id id;
    for (size_t len = sizeof(text); len-- > 0;) {
        text[len] = '\0';
        assert_int_equal(gpu_id_parse(text, &id), len == sizeof(text) - 2 ? 0 : -EINVAL);
    }
    assert_int_equal(gpu_id_parse("0011223g-4455-6677-8899-aabbccddeeff", &id), -EINVAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(launches_are_valid_up_to_their_limits),
        cmocka_unit_test(shapes_are_valid_up_to_their_limits),
        cmocka_unit_test(a_cause_from_a_later_version_is_called_other),
        cmocka_unit_test(gpu_ids_are_read_in_every_form_and_written_in_one),
        cmocka_unit_test(a_gpu_id_that_is_cut_or_has_more_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
