/* The JSON, CSV and rows exports, and what all formats share. */
#include <malloc.h>
#include <stdlib.h>

#include "tests/unit/export_fixture.h"
#include "tests/unit/unit.h"

static const char full_object[] =
    "{\"kernel_name\":\"scale(float*, int)\",\"grid_dim\":[4,3,2],\"block_dim\":[32,8,1],"
    "\"shared_memory_bytes\":3072,\"register_count\":40,\"elapsed_ms\":0.001500,"
    "\"achieved_occupancy\":0.119200,\"theoretical_occupancy\":0.75,"
    "\"start_ns\":1766650000000000001,\"duration_ns\":1500,\"raw_name\":\"_Z5scalePfi\","
    "\"total_threads\":6144,\"cluster_dim\":[2,1,1],\"static_shared_bytes\":1024,"
    "\"dynamic_shared_bytes\":2048,\"local_memory_bytes\":16,\"occupancy_limiters\":\"registers\","
    "\"stream\":7,\"correlation_id\":115,\"graph_id\":9,\"gpu_index\":6,\"gpu_uuid\":\"GPU-1\","
    "\"gpu_name\":\"NVIDIA H100\",\"gpu_arch\":\"sm_90\",\"gpu_sm_count\":132,\"process\":1,"
    "\"pid\":4242,\"uid\":1000,\"job\":\"4711\",\"rank\":3,\"host\":\"node5\","
    "\"command\":\"train\",\"source\":\"api\",\"folded\":true}\n";

static char *export_one(const char *format, struct sample sample)
{
    struct fixture fixture = fixture_begin(format, UNKNOWN);
    fixture_put(&fixture, sample);
    return fixture_end(&fixture);
}

static void assert_export_has(const char *format, struct sample sample, const char *part)
{
    char *text = export_one(format, sample);
    if (!strstr(text, part))
        fail_msg("no %s in %s", part, text);
    free(text);
}

static void an_unknown_format_is_refused(void **state)
{
    (void)state;
    struct export *export = NULL;
    assert_int_equal(export_open(&(struct export_options){.format = "xml"}, &export), -EINVAL);
    assert_int_equal(export_open(&(struct export_options){0}, &export), -EINVAL);
    assert_null(export);
}

static void a_row_holds_the_whole_record_in_order(void **state)
{
    (void)state;
    char *text = export_one("rows", sample_full());
    assert_string_equal(text, full_object);
    free(text);
}

static void json_is_an_array_of_any_length(void **state)
{
    (void)state;
    for (size_t count = 0; count < 4; count++) {
        struct fixture fixture = fixture_begin("json", UNKNOWN);
        for (size_t i = 0; i < count; i++)
            fixture_put(&fixture, sample_full());
        char *text = fixture_end(&fixture);
        json_t *array = parse_strictly(text);
        assert_true(json_is_array(array));
        assert_int_equal(json_array_size(array), count);
        for (size_t i = 0; i < count; i++)
            assert_json(json_array_get(array, i), full_object);
        json_decref(array);
        free(text);
    }
}

static void what_is_not_known_is_null(void **state)
{
    (void)state;
    char *text = export_one("rows", sample_bare());
    json_t *object = parse_strictly(text);
    json_t *known = json_object();
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value)
    {
        if (!json_is_null(value))
            json_object_set(known, key, value);
    }
    assert_int_equal(json_object_size(object), 34);
    assert_json(known, "{'kernel_name':'tick','raw_name':'tick','start_ns':1766650000000002001,"
                       "'process':2,'folded':false}");
    json_decref(known);
    json_decref(object);
    free(text);
}

static void csv_has_a_cell_for_every_column(void **state)
{
    (void)state;
    struct fixture fixture = fixture_begin("csv", UNKNOWN);
    fixture_put(&fixture, sample_full());
    fixture_put(&fixture, sample_bare());
    char *text = fixture_end(&fixture);
    assert_string_equal(
        text,
        "kernel_name,grid_x,grid_y,grid_z,block_x,block_y,block_z,shared_memory_bytes,"
        "register_count,elapsed_ms,achieved_occupancy,theoretical_occupancy,start_ns,duration_ns,"
        "raw_name,total_threads,cluster_x,cluster_y,cluster_z,static_shared_bytes,"
        "dynamic_shared_bytes,local_memory_bytes,occupancy_limiters,stream,correlation_id,graph_id,"
        "gpu_index,gpu_uuid,gpu_name,gpu_arch,gpu_sm_count,process,pid,uid,job,rank,host,command,"
        "source,folded\r\n"
        "\"scale(float*, int)\",4,3,2,32,8,1,3072,40,0.001500,0.119200,0.75,1766650000000000001,"
        "1500,_Z5scalePfi,6144,2,1,1,1024,2048,16,registers,7,115,9,6,GPU-1,NVIDIA H100,sm_90,132,"
        "1,4242,1000,4711,3,node5,train,api,true\r\n"
        "tick,,,,,,,,,,,,1766650000000002001,,tick,,,,,,,,,,,,,,,,,2,,,,,,,,false\r\n");
    free(text);
}

static void texts_are_escaped_in_every_column(void **state)
{
    (void)state;
    struct sample sample = sample_full();
    sample.kernel.name = "=a\"b\n";
    sample.process.job = "@job";
    assert_export_has("csv", sample, "\r\n\"'=a\"\"b\n\",4,");
    assert_export_has("csv", sample, ",'@job,");
    assert_export_has("json", sample, "\"kernel_name\":\"=a\\\"b\\n\",");
}

static void integers_beyond_63_bits_are_exact(void **state)
{
    (void)state;
    struct sample sample = sample_full();
    sample.launch.stream = UINT64_MAX;
    for (size_t i = 0; i < 3; i++)
        sample.shape.shape.grid[i] = sample.shape.shape.block[i] = UINT32_MAX;
#define MOST_THREADS "6277101726617670944954607416215071121746690847213956890625"
    assert_export_has("json", sample, "\"total_threads\":" MOST_THREADS ",");
    assert_export_has("rows", sample, "\"total_threads\":\"" MOST_THREADS "\",");
    assert_export_has("csv", sample, "," MOST_THREADS ",");
    assert_export_has("json", sample, "\"stream\":18446744073709551615,");
    assert_export_has("rows", sample, "\"stream\":\"18446744073709551615\",");

    sample.launch.stream = INT64_MAX;
    sample.shape.shape = (struct shape){.grid = {1000000000, 1000000000, 1}, .block = {9, 1, 1}};
    assert_export_has("rows", sample, "\"total_threads\":9000000000000000000,");
    assert_export_has("rows", sample, "\"stream\":9223372036854775807,");
    sample.shape.shape.block[0] = 10;
    assert_export_has("rows", sample, "\"total_threads\":\"10000000000000000000\",");
}

/* Shapes share kernels and run on GPUs that give them different occupancies. */
static struct sample mixed_sample(uint32_t number, char name[KERNEL_NAME_MAX])
{
    static const char *const architectures[] = {"sm_75", "sm_86", "sm_90"};
    struct sample sample = sample_full();
    sample.launch.start_ns += number;
    sample.shape.id = number * 7 % 400 + 1;
    sample.shape.shape.registers = (int32_t)sample.shape.id / 2;
    sample.kernel.id = sample.shape.id / 2 + 1;
    sample.kernel.name = sample.kernel.raw_name = name;
    memset(name, 'a' + (int)sample.kernel.id % 26, KERNEL_NAME_MAX);
    name[KERNEL_NAME_MAX - sample.kernel.id] = '\0';
    sample.track.id = sample.track.gpu_index = number % 3 + 1;
    sample.track.arch = gpu_arch_find(architectures[number % 3]);
    return sample;
}

/* The names come to 25 MiB, so what is kept is also forgotten and kept again. */
static void kept_text_equals_fresh_text(void **state)
{
    static char name[KERNEL_NAME_MAX];
    (void)state;
    struct fixture fixture = fixture_begin("rows", UNKNOWN);
    for (uint32_t i = 0; i < 600; i++) {
        struct sample sample = mixed_sample(i % 2 ? i : i % 24, name);
        char *fresh = export_one("rows", sample);
        buf_clear(&fixture.text);
        fixture_put(&fixture, sample);
        assert_true(strcmp(buf_text(&fixture.text), fresh) == 0);
        free(fresh);
    }
    free(fixture_end(&fixture));
}

/* Ids that are a large power of two apart have their plans in the same place. */
static void shapes_and_tracks_that_share_a_plan_keep_their_own_text(void **state)
{
    (void)state;
    struct fixture fixture = fixture_begin("rows", UNKNOWN);
    for (uint32_t i = 0; i < 32; i++) {
        struct sample sample = sample_full();
        sample.shape.id += (i / 2 % 2) << 24;
        sample.shape.shape.grid[0] += i / 2 % 2;
        sample.track.id += (i / 6 % 2) << 24;
        sample.process.rank += (int32_t)(i / 6 % 2);
        char *fresh = export_one("rows", sample);
        buf_clear(&fixture.text);
        fixture_put(&fixture, sample);
        assert_string_equal(buf_text(&fixture.text), fresh);
        free(fresh);
    }
    free(fixture_end(&fixture));
}

static size_t heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void assert_memory_is_bounded(const char *format, int64_t shape_step, uint64_t stream_step)
{
    struct fixture fixture = fixture_begin(format, UNKNOWN);
    struct sample sample = sample_full();
    sample.launch.duration_ns = NS_PER_HOUR;
    for (int i = 0; i < 1000000; i++) {
        sample.launch.start_ns++;
        sample.launch.stream += stream_step;
        sample.shape.id += shape_step;
        buf_clear(&fixture.text);
        fixture_put(&fixture, sample);
        if (i % 20000 == 0)
            assert_in_range(heap_bytes(), 0, 32 * 1024 * 1024);
    }
    free(fixture_end(&fixture));
}

static void memory_is_bounded_for_a_million_shapes_streams_or_overlaps(void **state)
{
    (void)state;
    if (heap_bytes() == 0) {
        print_message("# skipped: a sanitizer's allocator does not report the heap's size\n");
        skip();
    }
    assert_memory_is_bounded("csv", 1, 0);
    assert_memory_is_bounded("chrome", 0, 1);
    assert_memory_is_bounded("chrome", 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unknown_format_is_refused),
        cmocka_unit_test(a_row_holds_the_whole_record_in_order),
        cmocka_unit_test(json_is_an_array_of_any_length),
        cmocka_unit_test(what_is_not_known_is_null),
        cmocka_unit_test(csv_has_a_cell_for_every_column),
        cmocka_unit_test(texts_are_escaped_in_every_column),
        cmocka_unit_test(integers_beyond_63_bits_are_exact),
        cmocka_unit_test(kept_text_equals_fresh_text),
        cmocka_unit_test(shapes_and_tracks_that_share_a_plan_keep_their_own_text),
        cmocka_unit_test(memory_is_bounded_for_a_million_shapes_streams_or_overlaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
