/* usage: workload MODULE...
 *
 * A Driver API program that does as it is told: a command a line on standard input, and for each a
 * line of JSON on standard output. It loads the first MODULE that the driver takes, and describes
 * the GPU before it reads anything. The checks themselves are in suite/. */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if __has_include(<cudaTypedefs.h>)
#include "tests/gpu/workload/api.h"

#include <kstat/cuda.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/parse.h"

enum {
    MODULE_MAX = 16 * 1024 * 1024,
    GATE_NS = 5 * 1000 * 1000,
    FLUSH_MS = 10 * 1000,
    DYNAMIC_SHARED_GRANTED = 8 * 1024, /* without opting in, even beside the largest static array */
};

static CUmodule module;
static CUstream stream;
static CUgraphExec graph;
static CUevent events[2];

/* What `select` chose. */
static struct {
    CUfunction function;
    bool wrapped;
    bool extended;
    CUlaunchConfig config;
    CUlaunchAttribute cluster;
    unsigned long long ns;
} kernel;

/* ---- Arguments of the current command */

static const char *next_word(void)
{
    const char *word = strtok(NULL, " \n");
    if (!word)
        fail("an argument is missing");
    return word;
}

static unsigned next_number(void)
{
    uint64_t number = 0;
    const char *word = next_word();
    if (parse_u64(word, &number) < 0 || number > INT32_MAX)
        fail("'%s' is not a number", word);
    return (unsigned)number;
}

/* ---- Starting */

static bool load_module(const char *path)
{
    static _Alignas(16) char image[MODULE_MAX];
    FILE *file = fopen(path, "re");
    if (!file)
        fail("cannot open %s", path);
    image[fread(image, 1, sizeof(image) - 1, file)] = '\0';
    fclose(file);
    CUresult result = api.module_load(&module, image);
    if (result != CUDA_SUCCESS)
        fprintf(stderr, "the driver refused %s with error %d\n", path, (int)result);
    return result == CUDA_SUCCESS;
}

static void describe(CUdevice device)
{
    static const struct {
        const char *key;
        CUdevice_attribute attribute;
    } limits[] = {
        {"major", CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
        {"minor", CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
        {"sm_count", CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
        {"warp_size", CU_DEVICE_ATTRIBUTE_WARP_SIZE},
        {"threads_per_sm", CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR},
        {"blocks_per_sm", CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR},
        {"registers_per_sm", CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR},
        {"registers_per_block", CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK},
        {"shared_bytes_per_sm", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR},
        {"shared_bytes_per_block", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN},
    };
    int values[ARRAY_LEN(limits)] = {0};
    char name[256] = "";
    CUuuid uuid = {{0}};
    int version = 0;
    CALL(version, &version);
    CALL(device_name, name, sizeof(name), device);
    CALL(device_uuid, &uuid, device);
    for (size_t i = 0; i < ARRAY_LEN(limits); i++)
        CALL(device_attribute, &values[i], limits[i].attribute, device);

    printf("{\"driver\": %d, \"name\": \"%s\", \"uuid\": \"", version, name);
    for (size_t i = 0; i < sizeof(uuid.bytes); i++)
        printf("%02x", (unsigned char)uuid.bytes[i]);
    putchar('"');
    for (size_t i = 0; i < ARRAY_LEN(limits); i++)
        printf(", \"%s\": %d", limits[i].key, values[i]);
    puts("}");
}

static void start(char **modules)
{
    CUdevice device = 0;
    CUcontext context = NULL;
    api_load();
    CALL(init, 0);
    CALL(device_get, &device, 0);
    CALL(context_retain, &context, device);
    CALL(context_set, context);
    while (*modules && !load_module(*modules))
        modules++;
    if (!*modules)
        fail("the driver took none of the modules");
    CALL(stream_create, &stream, CU_STREAM_NON_BLOCKING);
    for (size_t i = 0; i < ARRAY_LEN(events); i++)
        CALL(event_create, &events[i], CU_EVENT_DEFAULT);
    describe(device);
}

/* ---- Launching */

static void launch_kernel(void)
{
    float *data = NULL;
    void *arguments[] = {&kernel.ns, &data};
    const CUlaunchConfig *c = &kernel.config;
    CUresult result;
    if (kernel.extended && kernel.wrapped)
        result = kstat_cu_launch_ex(c, kernel.function, arguments, NULL);
    else if (kernel.extended)
        result = api.launch_ex(c, kernel.function, arguments, NULL);
    else if (kernel.wrapped)
        result =
            kstat_cu_launch(kernel.function, c->gridDimX, c->gridDimY, c->gridDimZ, c->blockDimX,
                            c->blockDimY, c->blockDimZ, c->sharedMemBytes, stream, arguments, NULL);
    else
        result = api.launch(kernel.function, c->gridDimX, c->gridDimY, c->gridDimZ, c->blockDimX,
                            c->blockDimY, c->blockDimZ, c->sharedMemBytes, stream, arguments, NULL);
    api_check(result, "launch");
}

static void launch_graph(void)
{
    CALL(graph_launch, graph, stream);
}

static void (*next_launcher(void))(void)
{
    return strcmp(next_word(), "graph") == 0 ? launch_graph : launch_kernel;
}

static int attribute_of(CUfunction_attribute attribute)
{
    int value = 0;
    CALL(function_attribute, &value, attribute, kernel.function);
    return value;
}

/* ---- Commands */

/* select KERNEL WRAPPED EXTENDED GRID*3 BLOCK*3 DYNAMIC_SHARED CLUSTER_X NS */
static void command_select(void)
{
    CUlaunchConfig *c = &kernel.config;
    CALL(module_function, &kernel.function, module, next_word());
    kernel.wrapped = next_number();
    kernel.extended = next_number();
    unsigned *numbers[] = {&c->gridDimX,  &c->gridDimY,  &c->gridDimZ,      &c->blockDimX,
                           &c->blockDimY, &c->blockDimZ, &c->sharedMemBytes};
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
        *numbers[i] = next_number();
    kernel.cluster = (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                         .value.clusterDim = {next_number(), 1, 1}};
    kernel.ns = next_number();
    c->hStream = stream;
    c->attrs = &kernel.cluster;
    c->numAttrs = kernel.cluster.value.clusterDim.x != 0;

    if (c->sharedMemBytes > DYNAMIC_SHARED_GRANTED)
        CALL(function_set, kernel.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
             (int)c->sharedMemBytes);
    puts("{}");
}

static void command_attributes(void)
{
    int registers = attribute_of(CU_FUNC_ATTRIBUTE_NUM_REGS);
    int shared = attribute_of(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    int local = attribute_of(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
    printf("{\"registers\": %d, \"static_shared\": %d, \"local\": %d}\n", registers, shared, local);
}

/* No blocks if the launch cannot run. */
static void command_occupancy(void)
{
    const CUlaunchConfig *c = &kernel.config;
    int threads = (int)(c->blockDimX * c->blockDimY * c->blockDimZ);
    int blocks = 0;
    if (threads <= attribute_of(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK))
        CALL(occupancy, &blocks, kernel.function, threads, c->sharedMemBytes);
    printf("{\"blocks\": %d}\n", blocks);
}

/* time kernel|graph: one launch between two events. All three are queued behind the gate, which is
 * never wrapped, so that the events do not time the host. */
static void command_time(void)
{
    void (*launch)(void) = next_launcher();
    CUfunction gate = NULL;
    unsigned long long ns = GATE_NS;
    float *data = NULL;
    float ms = 0;
    CALL(module_function, &gate, module, "gate");

    int64_t since_ns = clock_wall_ns();
    CALL(launch, gate, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&ns, &data}, NULL);
    CALL(event_record, events[0], stream);
    launch();
    CALL(event_record, events[1], stream);
    api_check(api.wait(), "wait");
    int64_t until_ns = clock_wall_ns();
    CALL(event_elapsed, &ms, events[0], events[1]);
    printf("{\"since_ns\": %" PRId64 ", \"until_ns\": %" PRId64 ", \"event_ns\": %.0f}\n", since_ns,
           until_ns, ms * 1e6);
}

/* loop kernel|graph COUNT: launches and waits for the end. */
static void command_loop(void)
{
    void (*launch)(void) = next_launcher();
    unsigned count = next_number();
    int64_t since_ns = clock_wall_ns();
    int64_t started_ns = clock_steady_ns();
    for (unsigned i = 0; i < count; i++)
        launch();
    api_check(api.wait(), "wait");
    printf("{\"since_ns\": %" PRId64 ", \"until_ns\": %" PRId64 ", \"elapsed_ns\": %" PRId64 "}\n",
           since_ns, clock_wall_ns(), clock_steady_ns() - started_ns);
}

/* queue COUNT: launches and does not wait. */
static void command_queue(void)
{
    for (unsigned left = next_number(); left > 0; left--)
        launch_kernel();
    puts("{}");
}

/* The global mode is the one that a call from any other thread can break. */
static void command_begin_capture(void)
{
    CALL(capture_begin, stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    puts("{}");
}

static void command_end_capture(void)
{
    CUgraph captured = NULL;
    size_t nodes = 0;
    CALL(capture_end, stream, &captured);
    CALL(graph_nodes, captured, NULL, &nodes);
    CALL(graph_instantiate, &graph, captured, 0);
    printf("{\"nodes\": %zu}\n", nodes);
}

static void command_flush(void)
{
    printf("{\"result\": %d}\n", kstat_cu_flush(FLUSH_MS));
}

static const struct {
    const char *name;
    void (*run)(void);
} commands[] = {
    {"select", command_select},
    {"attributes", command_attributes},
    {"occupancy", command_occupancy},
    {"time", command_time},
    {"loop", command_loop},
    {"queue", command_queue},
    {"begin_capture", command_begin_capture},
    {"end_capture", command_end_capture},
    {"flush", command_flush},
};

int main(int argc, char **argv)
{
    char line[256];
    if (argc < 2)
        fail("usage: workload MODULE...");
    setvbuf(stdout, NULL, _IOLBF, 0);
    start(argv + 1);
    while (fgets(line, sizeof(line), stdin)) {
        const char *name = strtok(line, " \n");
        size_t i = 0;
        while (name && i < ARRAY_LEN(commands) && strcmp(commands[i].name, name) != 0)
            i++;
        if (!name || i == ARRAY_LEN(commands))
            fail("there is no command '%s'", name ? name : "");
        commands[i].run();
    }
    return EXIT_SUCCESS;
}
#endif
