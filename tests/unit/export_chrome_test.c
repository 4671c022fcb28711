/* The Chrome export, read as a viewer reads it. */
#include <stdlib.h>

#include "base/array.h"
#include "base/random.h"
#include "daemon/export/timeline.h"
#include "tests/unit/export_fixture.h"
#include "tests/unit/unit.h"

struct trace {
    json_t *root;
    json_t *events;
    json_t *launches;
    size_t tids;
};

static int64_t integer_at(const json_t *object, const char *key)
{
    assert_true(json_is_integer(json_object_get(object, key)));
    return json_integer_value(json_object_get(object, key));
}

static double number_at(const json_t *object, const char *key)
{
    assert_true(json_is_number(json_object_get(object, key)));
    return json_number_value(json_object_get(object, key));
}

static bool has_text(const json_t *object, const char *key, const char *text)
{
    return strcmp(json_string_value(json_object_get(object, key)), text) == 0;
}

/* Every tid must be named once, before it is used, and its events must be disjoint in doubles. */
static void check_event(struct trace *trace, json_t *event, struct dict *ends)
{
    int64_t key[] = {integer_at(event, "pid"), integer_at(event, "tid")};
    assert_in_range(key[0], 1, INT32_MAX);
    assert_in_range(key[1], 0, INT32_MAX);

    if (has_text(event, "ph", "X")) {
        double *end = dict_find(ends, key, sizeof(key));
        assert_true(end && number_at(event, "ts") >= *end);
        if (end)
            *end = number_at(event, "ts") + number_at(event, "dur");
        json_array_append(trace->launches, event);
    } else if (has_text(event, "name", "thread_name")) {
        bool added = false;
        dict_add(ends, key, sizeof(key), &added);
        assert_true(added);
    }
}

static struct trace end_trace(struct fixture *fixture, size_t launches)
{
    char *text = fixture_end(fixture);
    struct trace trace = {.root = parse_strictly(text), .launches = json_array()};
    free(text);

    struct dict ends = DICT_OF(double);
    trace.events = json_object_get(trace.root, "traceEvents");
    assert_true(json_is_array(trace.events));
    for (size_t i = 0; i < json_array_size(trace.events); i++)
        check_event(&trace, json_array_get(trace.events, i), &ends);
    assert_int_equal(json_array_size(trace.launches), launches);
    trace.tids = ends.count;
    dict_free(&ends);
    return trace;
}

static void trace_free(struct trace *trace)
{
    json_decref(trace->launches);
    json_decref(trace->root);
}

static json_t *args_of(const json_t *events, size_t index)
{
    return json_object_get(json_array_get(events, index), "args");
}

static void put_at(struct fixture *fixture, int64_t offset_ns, int64_t duration_ns, uint64_t stream)
{
    struct sample sample = sample_bare();
    sample.launch.start_ns = FIXTURE_START_NS + offset_ns;
    sample.launch.duration_ns = duration_ns;
    sample.launch.stream = stream;
    sample.launch.flags = 0;
    fixture_put(fixture, sample);
}

static void an_empty_trace_has_its_base_and_coverage(void **state)
{
    (void)state;
    struct fixture fixture = fixture_begin("chrome", UNKNOWN);
    struct trace trace = end_trace(&fixture, 0);
    assert_json(trace.root, "{'schemaVersion':1,'baseTimeNanoseconds':1766650000000000001,'kstat':"
                            "{'version':1,'coverage':{'complete':true,'rank':99}},"
                            "'traceEvents':[]}");
    trace_free(&trace);
}

static void a_launch_carries_its_whole_record(void **state)
{
    (void)state;
    struct fixture fixture = fixture_begin("chrome", UNKNOWN);
    fixture_put(&fixture, sample_full());
    struct trace trace = end_trace(&fixture, 1);
    assert_json(
        trace.events,
        "[{'ph':'M','name':'process_name','ts':0,'pid':1,'tid':0,"
        "'args':{'name':'rank 3, train (pid 4242), GPU 6 (NVIDIA H100)'}},"
        "{'ph':'M','name':'process_sort_index','ts':0,'pid':1,'tid':0,'args':{'sort_index':3078}},"
        "{'ph':'M','name':'kstat_track','ts':0,'pid':1,'tid':0,'args':{'gpu_index':6,"
        "'gpu_uuid':'GPU-1','gpu_name':'NVIDIA H100','gpu_arch':'sm_90','gpu_sm_count':132,"
        "'process':1,'pid':4242,'uid':1000,'job':'4711','rank':3,'host':'node5','command':'train',"
        "'source':'api','gpu_warp_size':32,'gpu_threads_per_sm':2048,'gpu_registers_per_sm':65536,"
        "'gpu_registers_per_block':32768,'gpu_shared_bytes_per_sm':233472,"
        "'gpu_shared_bytes_per_block':232448}},"
        "{'ph':'M','name':'thread_name','ts':0,'pid':1,'tid':2,'args':{'name':'stream 7'}},"
        "{'ph':'M','name':'thread_sort_index','ts':0,'pid':1,'tid':2,'args':{'sort_index':896}},"
        "{'ph':'X','cat':'kernel','name':'scale(float*, int)','pid':1,'tid':2,'ts':0.0,'dur':1.5,"
        "'args':{'device':6,'stream':7,'correlation':115,'graph id':9,'achieved occupancy':0.1192,"
        "'grid':[4,3,2],'block':[32,8,1],'cluster':[2,1,1],'registers per thread':40,"
        "'shared memory':3072,'static shared memory':1024,'dynamic shared memory':2048,"
        "'local memory':16,'theoretical occupancy':0.75,'occupancy limiters':'registers',"
        "'raw name':'_Z5scalePfi','folded':true}}]");
    trace_free(&trace);
}

static void unknown_arguments_are_left_out_and_untimed_is_marked(void **state)
{
    (void)state;
    struct fixture fixture = fixture_begin("chrome", UNKNOWN);
    struct sample sample = sample_bare();
    fixture_put(&fixture, sample);
    sample.launch.duration_ns = 0;
    fixture_put(&fixture, sample);
    struct trace trace = end_trace(&fixture, 2);
    assert_json(json_array_get(trace.launches, 0),
                "{'ph':'X','cat':'kernel','name':'tick','pid':1,'tid':2,'ts':2.0,'dur':0.0,"
                "'args':{'untimed':true}}");
    assert_json(args_of(trace.launches, 1), "{}");
    assert_json(args_of(trace.events, 2), "{'process':2}");
    assert_json(args_of(trace.events, 3), "{'name':'unknown stream'}");
    trace_free(&trace);
}

static void a_file_of_one_rank_suits_holistic_trace_analysis(void **state)
{
    static const char start[] = "{\"distributedInfo\": {\"rank\": 3},";
    (void)state;
    struct fixture fixture = fixture_begin("chrome", 3);
    struct sample sample = sample_full();
    sample.kernel.name = sample.process.job = "\"rank\": 5";
    fixture_put(&fixture, sample);
    put_at(&fixture, 0, 1, 0);
    fixture_put(&fixture, sample_bare());

    const char *text = buf_text(&fixture.text);
    assert_memory_equal(text, start, strlen(start));
    assert_null(strstr(text + strlen(start), "\"rank\": "));
    struct trace trace = end_trace(&fixture, 3);
    assert_int_equal(integer_at(args_of(trace.launches, 0), "stream"), 7);
    assert_json(args_of(trace.launches, 1), "{'stream':2147483647,'recorded stream':0}");
    assert_json(args_of(trace.launches, 2),
                "{'stream':2147483646,'recorded stream':null,'untimed':true}");
    assert_int_equal(trace.tids, 3);
    trace_free(&trace);
}

static void an_overlap_takes_an_extra_track_until_the_first_is_free(void **state)
{
    (void)state;
    struct fixture fixture = fixture_begin("chrome", UNKNOWN);
    put_at(&fixture, 0, 10000, 7);
    put_at(&fixture, 9999, 10000, 7);
    put_at(&fixture, 10000, 10000, 7);
    put_at(&fixture, 30000, 1, 7);
    struct trace trace = end_trace(&fixture, 4);
    const int64_t tids[] = {2, 3, 2, 2};
    for (size_t i = 0; i < ARRAY_LEN(tids); i++)
        assert_int_equal(integer_at(json_array_get(trace.launches, i), "tid"), tids[i]);
    assert_json(args_of(trace.events, 6), "{'name':'stream 7, overlap 1'}");
    trace_free(&trace);
}

/* In doubles 0.1 + 0.2 is above 0.3, and so it goes for many of these. */
static void launches_that_touch_stay_on_one_track_at_their_own_times(void **state)
{
    const int64_t offsets[] = {100, NS_PER_SECOND, NS_PER_HOUR};
    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(offsets); i++) {
        struct fixture fixture = fixture_begin("chrome", UNKNOWN);
        int64_t offset_ns = offsets[i];
        for (int64_t n = 0; n < 2000; offset_ns += 200 + n++)
            put_at(&fixture, offset_ns, 200 + n, 7);
        struct trace trace = end_trace(&fixture, 2000);
        assert_int_equal(trace.tids, 1);

        offset_ns = offsets[i];
        for (int64_t n = 0; n < 2000; offset_ns += 200 + n++) {
            double ts = number_at(json_array_get(trace.launches, (size_t)n), "ts");
            double error_ns = ts * 1000 - (double)offset_ns;
            assert_true(error_ns > -0.3 && error_ns < 0.3);
        }
        trace_free(&trace);
    }
}

static void tracks_stay_disjoint_at_any_distance_from_the_base(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int64_t distance = 1; distance < NS_PER_DAY * 365 * 20; distance *= 11) {
        struct fixture fixture = fixture_begin("chrome", UNKNOWN);
        int64_t offset_ns = distance;
        for (int i = 0; i < 1000; i++) {
            offset_ns += random_below(&seed, 16);
            int64_t duration_ns = (int64_t)random_below(&seed, 32) - 1;
            put_at(&fixture, offset_ns, duration_ns, random_below(&seed, 2));
        }
        struct trace trace = end_trace(&fixture, 1000);
        trace_free(&trace);
    }
}

static void overlaps_beyond_the_bound_get_tracks_of_their_own(void **state)
{
    const size_t count = TIMELINE_STREAM_LANES * 3;
    (void)state;
    struct fixture fixture = fixture_begin("chrome", UNKNOWN);
    for (size_t i = 0; i < count; i++)
        put_at(&fixture, (int64_t)i, NS_PER_SECOND, 7);
    put_at(&fixture, NS_PER_HOUR, 1, 7);
    struct trace trace = end_trace(&fixture, count + 1);
    assert_int_equal(trace.tids, count);
    trace_free(&trace);
}

static void a_forgotten_stream_continues_on_a_new_track(void **state)
{
    (void)state;
    struct fixture fixture = fixture_begin("chrome", UNKNOWN);
    for (uint64_t i = 0; i <= TIMELINE_LANES; i++)
        put_at(&fixture, (int64_t)i, NS_PER_SECOND, (i % TIMELINE_LANES) << 40);
    struct trace trace = end_trace(&fixture, TIMELINE_LANES + 1);
    assert_int_equal(trace.tids, TIMELINE_LANES + 1);
    trace_free(&trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_trace_has_its_base_and_coverage),
        cmocka_unit_test(a_launch_carries_its_whole_record),
        cmocka_unit_test(unknown_arguments_are_left_out_and_untimed_is_marked),
        cmocka_unit_test(a_file_of_one_rank_suits_holistic_trace_analysis),
        cmocka_unit_test(an_overlap_takes_an_extra_track_until_the_first_is_free),
        cmocka_unit_test(launches_that_touch_stay_on_one_track_at_their_own_times),
        cmocka_unit_test(tracks_stay_disjoint_at_any_distance_from_the_base),
        cmocka_unit_test(overlaps_beyond_the_bound_get_tracks_of_their_own),
        cmocka_unit_test(a_forgotten_stream_continues_on_a_new_track),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
