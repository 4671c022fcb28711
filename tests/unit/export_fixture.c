#include "tests/unit/export_fixture.h"

#include <stdlib.h>

#include "tests/unit/unit.h"

struct sample sample_full(void)
{
    return (struct sample){
        .launch = {.start_ns = FIXTURE_START_NS,
                   .duration_ns = 1500,
                   .stream = 7,
                   .correlation_id = 115,
                   .graph_id = 9,
                   .achieved = 119200},
        .kernel = {.id = 1, .raw_name = "_Z5scalePfi", .name = "scale(float*, int)"},
        .shape = {.id = 1,
                  .shape = {.grid = {4, 3, 2},
                            .block = {32, 8, 1},
                            .cluster = {2, 1, 1},
                            .shared_bytes = 3072,
                            .static_shared_bytes = 1024,
                            .dynamic_shared_bytes = 2048,
                            .registers = 40,
                            .local_bytes = 16,
                            .flags = SHAPE_FOLDED,
                            .occupancy = 0.125}},
        .process = {.id = 1,
                    .number = 1,
                    .uid = 1000,
                    .pid = 4242,
                    .rank = 3,
                    .job = "4711",
                    .command = "train",
                    .host = "node5",
                    .source = "api"},
        .track = {.id = 1,
                  .gpu_id = 1,
                  .gpu_uuid = "GPU-1",
                  .gpu_name = "NVIDIA H100",
                  .gpu_arch = "sm_90",
                  .gpu_index = 6,
                  .limits = {132, 32, 2048, UNKNOWN, 65536, 32768, 233472, 232448},
                  .arch = gpu_arch_find("sm_90")},
    };
}

struct sample sample_bare(void)
{
    struct sample sample = {
        .launch = {.start_ns = FIXTURE_START_NS + 2000,
                   .duration_ns = UNKNOWN,
                   .correlation_id = UNKNOWN,
                   .achieved = UNKNOWN,
                   .flags = LAUNCH_STREAM_UNKNOWN},
        .kernel = {.id = 2, .raw_name = "tick", .name = "tick"},
        .shape = {.id = 2,
                  .shape = {.shared_bytes = UNKNOWN,
                            .static_shared_bytes = UNKNOWN,
                            .dynamic_shared_bytes = UNKNOWN,
                            .registers = UNKNOWN,
                            .local_bytes = UNKNOWN,
                            .occupancy = UNKNOWN}},
        .process = {.id = 2, .number = 2, .uid = UNKNOWN, .pid = UNKNOWN, .rank = UNKNOWN},
        .track = {.id = 2, .gpu_id = UNKNOWN, .gpu_index = UNKNOWN},
    };
    memset(&sample.track.limits, UNKNOWN, sizeof(sample.track.limits));
    return sample;
}

struct fixture fixture_begin(const char *format, int64_t rank)
{
    struct fixture fixture = {0};
    struct export_options options = {
        .format = format,
        .base_ns = FIXTURE_START_NS,
        .rank = rank,
        .coverage = "{\"complete\": true, \"rank\": 99}",
    };
    assert_int_equal(export_open(&options, &fixture.export), 0);
    assert_int_equal(export_begin(fixture.export, &fixture.text), 0);
    return fixture;
}

void fixture_put(struct fixture *fixture, struct sample sample)
{
    sample.shape.kernel = &sample.kernel;
    sample.track.process = &sample.process;
    struct launch_view view = {&sample.launch, &sample.shape, &sample.track};
    assert_int_equal(export_put(fixture->export, &view, &fixture->text), 0);
}

char *fixture_end(struct fixture *fixture)
{
    assert_int_equal(export_end(fixture->export, &fixture->text), 0);
    export_close(fixture->export);
    assert_int_equal(strlen(buf_text(&fixture->text)), fixture->text.len);
    return fixture->text.data;
}

json_t *parse_strictly(const char *text)
{
    json_error_t error;
    json_t *value = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    if (!value)
        fail_msg("line %d, column %d: %s", error.line, error.column, error.text);
    return value;
}

void assert_json(const json_t *actual, const char *expected)
{
    struct buf text = {0};
    for (const char *at = expected; *at; at++)
        buf_put(&text, *at == '\'' ? "\"" : at, 1);
    json_t *wanted = parse_strictly(buf_text(&text));
    if (!json_equal(actual, wanted))
        fail_msg("expected %s\n but got %s", text.data, json_dumps(actual, JSON_COMPACT));
    json_decref(wanted);
    buf_free(&text);
}
