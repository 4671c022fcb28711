/* The layout is Kineto's, and the mix is that of a real trace of training, in which one event in
 * eleven is a kernel. */
#include "bench/kineto_trace.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/text.h"
#include "bench/bench.h"
#include "bench/workload.h"

#define HOST "\"pid\": 783658, \"tid\": 785244"
#define GPU "\"pid\": 0, \"tid\": 7"

struct writer {
    struct buf text;
    struct kineto_trace trace;
    int64_t at_ns; /* of the next event, from the base */
};

static const char *const operators[] = {
    "aten::empty",
    "aten::as_strided",
    "aten::linear",
    "aten::sigmoid_backward",
    "aten::copy_",
    "MulBackward0",
    "autograd::engine::evaluate_function: torch::autograd::AccumulateGrad",
};

static void begin_event(struct writer *writer)
{
    buf_puts(&writer->text, writer->trace.events++ ? ",\n  {\n    " : "  {\n    ");
}

static void put_time(struct writer *writer, const char *key, int64_t ns)
{
    buf_puts(&writer->text, key);
    buf_put_fixed(&writer->text, ns, 3);
}

/* Up to its first argument. */
static void begin_span(struct writer *writer, const char *category, const char *name,
                       const char *place, int64_t duration_ns)
{
    begin_event(writer);
    buf_printf(&writer->text, "\"ph\": \"X\", \"cat\": \"%s\", \"name\": ", category);
    text_put_json(&writer->text, name, strlen(name));
    buf_printf(&writer->text, ", %s,\n    ", place);
    put_time(writer, "\"ts\": ", writer->at_ns++);
    put_time(writer, ", \"dur\": ", duration_ns);
    buf_puts(&writer->text, ",\n    \"args\": {\n      ");
}

static void end_arguments(struct writer *writer)
{
    buf_puts(&writer->text, "\n    }\n  }");
}

static void put_operator(struct writer *writer, int64_t id, bool has_inputs)
{
    int64_t index = writer->trace.events;
    begin_span(writer, "cpu_op", operators[(size_t)index % ARRAY_LEN(operators)], HOST,
               index % 90000);
    buf_printf(&writer->text,
               "\"External id\": %" PRId64 ",\"Record function id\": 0, \"Ev Idx\": %" PRId64, id,
               index);
    if (has_inputs)
        buf_puts(&writer->text,
                 ", \"Concrete Inputs\": [\"\", \"[16, 559, 2816]\"], \"Input type\": "
                 "[\"c10::BFloat16\", \"ScalarList\"], \"Input Strides\": [[2816, 1], []], "
                 "\"Input Dims\": [[8944, 2816], []]");
    end_arguments(writer);
}

static void put_python_call(struct writer *writer)
{
    int64_t index = writer->trace.events;
    begin_span(writer, "python_function", "torch/nn/modules/module.py(1743): _call_impl", HOST,
               index % 900000);
    buf_printf(&writer->text,
               "\"Python parent id\": %" PRId64 ", \"Python id\": %" PRId64
               ", \"Ev Idx\": %" PRId64,
               index / 2, index / 2 + 1, index);
    end_arguments(writer);
}

static void put_allocation(struct writer *writer, int64_t id)
{
    begin_event(writer);
    put_time(writer,
             "\"ph\": \"i\", \"cat\": \"cpu_instant_event\", \"s\": \"t\", \"name\": "
             "\"[memory]\",\n    " HOST ",\n    \"ts\": ",
             writer->at_ns++);
    buf_printf(&writer->text,
               ",\n    \"args\": {\n      \"Ev Idx\": %" PRId64 ", \"Device Type\": 1, "
               "\"Device Id\": 0, \"Addr\": %" PRId64 ", \"Bytes\": -524288, "
               "\"Total Allocated\": 5925734912, \"Total Reserved\": 12782141440",
               writer->trace.events, 139921833187328 + id * 512);
    end_arguments(writer);
}

static void put_flow(struct writer *writer, char phase, int64_t id, const char *place)
{
    begin_event(writer);
    buf_printf(&writer->text, "\"ph\": \"%c\", \"id\": %" PRId64 ", %s", phase, id, place);
    put_time(writer, ", \"ts\": ", writer->at_ns);
    buf_printf(&writer->text, ",\n    \"cat\": \"ac2g\", \"name\": \"ac2g\"%s\n  }",
               phase == 'f' ? ", \"bp\": \"e\"" : "");
}

static void put_runtime_call(struct writer *writer, const char *name, int64_t id, char flow)
{
    begin_span(writer, "cuda_runtime", name, HOST, 1000 + id % 9000);
    buf_printf(&writer->text,
               "\"External id\": %" PRId64 ",\n      \"cbid\": 211, \"correlation\": %" PRId64, id,
               id);
    end_arguments(writer);
    put_flow(writer, flow, id, HOST);
}

static void put_dimensions(struct writer *writer, const char *key, const uint32_t size[3])
{
    if (size[0])
        buf_printf(&writer->text, "\"%s\": [%u, %u, %u],\n      ", key, size[0], size[1], size[2]);
}

static void put_kernel(struct writer *writer, const struct workload_cursor *cursor)
{
    char name[WORKLOAD_NAME_SIZE];
    struct kstat_launch shape = workload_describe(cursor->shape, name);
    int64_t id = cursor->launch.correlation_id;

    begin_span(writer, "kernel", shape.name, GPU, cursor->launch.duration_ns);
    buf_printf(&writer->text,
               "\"External id\": %" PRId64 ",\n      \"queued\": 0, \"device\": 0, \"context\": 1,"
               "\n      \"stream\": 7, \"correlation\": %" PRId64 ",\n      "
               "\"registers per thread\": %d,\n      \"shared memory\": %d,\n      "
               "\"blocks per SM\": 6.4,\n      \"warps per SM\": 25.6,\n      ",
               id, id, shape.registers < 0 ? 32 : shape.registers,
               shape.shared_bytes < 0 ? 0 : shape.shared_bytes);
    put_dimensions(writer, "grid", shape.grid);
    put_dimensions(writer, "block", shape.block);
    buf_puts(&writer->text, "\"est. achieved occupancy %\": 40");
    end_arguments(writer);
    put_flow(writer, 'f', id, GPU);

    writer->trace.launches++;
    writer->trace.total_ns += cursor->launch.duration_ns;
}

static void put_launch(struct writer *writer, const struct workload_cursor *cursor)
{
    int64_t id = cursor->launch.correlation_id;
    put_python_call(writer);
    put_operator(writer, id, true);
    put_operator(writer, id, false);
    put_operator(writer, id, false);
    put_allocation(writer, id);
    put_runtime_call(writer, "cudaEventQuery", id, 'f');
    put_runtime_call(writer, "cudaLaunchKernel", id, 's');
    put_kernel(writer, cursor);
}

struct kineto_trace kineto_trace_write(const char *path, int64_t bytes)
{
    static struct workload workload;
    workload_init_step(&workload, bytes / 1000, WORKLOAD_SHAPES);
    struct workload_cursor cursor = workload_start(&workload, 0);
    struct writer writer = {0};
    FILE *file = fopen(path, "w");
    if (!file)
        bench_fail("%s: %s", path, strerror(errno));

    fprintf(file,
            "{\n  \"schemaVersion\": 1,\n  \"deviceProperties\": [{\"id\": 0, \"name\": "
            "\"Simulated GPU\", \"computeMajor\": 9, \"computeMinor\": 0, \"warpSize\": 32, "
            "\"numSms\": 132}],\n  \"baseTimeNanoseconds\": %" PRId64 ",\n  \"traceEvents\": [\n",
            workload.first_ns);
    for (int64_t written = 0; written < bytes; written += (int64_t)writer.text.len) {
        buf_clear(&writer.text);
        workload_next(&cursor);
        writer.at_ns = cursor.launch.start_ns - workload.first_ns;
        put_launch(&writer, &cursor);
        if (buf_status(&writer.text) < 0)
            bench_fail("out of memory");
        fwrite(writer.text.data, 1, writer.text.len, file);
    }
    fputs("\n  ]\n}\n", file);

    /* Or the disk would be busy with it while the readers are timed. */
    if (fflush(file) != 0 || ferror(file) || fsync(fileno(file)) < 0 || fclose(file) != 0)
        bench_fail("%s: %s", path, strerror(errno));
    buf_free(&writer.text);
    return writer.trace;
}
