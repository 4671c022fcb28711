/* How long `kernels` takes over many daemons, beside the TLS handshakes that it cannot do without.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/buf.h"
#include "base/clock.h"
#include "bench/bench.h"
#include "bench/daemon.h"
#include "bench/handshakes.h"
#include "bench/producers.h"

#define TARGET_TIMES_HANDSHAKES 1.5

enum {
    SHAPES = 200,
    STEPS = 50,
    ROUNDS = 7,
};

static const struct tls_files asker = {"pki/admin-bench.crt", "pki/admin-bench.key", "pki/ca.crt"};

static void change_folder(const char *path)
{
    if (chdir(path) < 0)
        bench_fail("%s: %s", path, strerror(errno));
}

static pid_t start_node(size_t number, uint16_t port, const struct workload *workload)
{
    char name[32];
    char listen[32];
    snprintf(name, sizeof(name), "gpu%03zu", number);
    snprintf(listen, sizeof(listen), "127.0.0.1:%u", port);
    (void)mkdir(name, 0700);
    change_folder(name);
    pid_t daemon = daemon_start_with((const char *const[]){
        "--node-name", name, "--remote-listen", listen, "--tls-cert", "../pki/node-localhost.crt",
        "--tls-key", "../pki/node-localhost.key", "--tls-ca", "../pki/ca.crt", NULL});
    producers_run(workload);
    change_folder("..");
    return daemon;
}

static void settle_node(size_t number)
{
    char name[32];
    snprintf(name, sizeof(name), "gpu%03zu", number);
    change_folder(name);
    daemon_settle();
    change_folder("..");
}

/* Also proves that every node's launches are in the answer. */
static int64_t time_kernels(const char *list, int64_t launches, size_t *kernels)
{
    int64_t began_ns = clock_steady_ns();
    json_t *answer = daemon_run_json((const char *const[]){
        "kstatctl", "kernels", "--format", "json", "--nodes", list, "--tls-cert", asker.cert,
        "--tls-key", asker.key, "--tls-ca", asker.ca, NULL});
    int64_t took_ns = clock_steady_ns() - began_ns;

    const json_t *rows = json_object_get(answer, "rows");
    *kernels = json_array_size(rows);
    for (size_t i = 0; i < *kernels; i++)
        launches -= json_integer_value(json_object_get(json_array_get(rows, i), "launches"));
    if (launches != 0)
        bench_fail("the nodes' answer is off by %" PRId64 " launches", launches);
    json_decref(answer);
    return took_ns;
}

static int by_length(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

static double median_ms(int64_t times_ns[ROUNDS])
{
    const size_t middle = ROUNDS / 2;
    qsort(times_ns, ROUNDS, sizeof(*times_ns), by_length);
    return (double)times_ns[middle] / NS_PER_MS;
}

static void measure(const uint16_t *ports, size_t count)
{
    struct buf list = {0};
    for (size_t i = 0; i < count; i++)
        buf_printf(&list, "127.0.0.1:%u,", ports[i]);

    int64_t launches = (int64_t)count * WORKLOAD_PRODUCERS * SHAPES * STEPS;
    int64_t times_ns[3][ROUNDS];
    size_t kernels = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        times_ns[0][round] = time_kernels(buf_text(&list), launches, &kernels);
        times_ns[1][round] = handshakes_time(HANDSHAKER_NNG, &asker, ports, count);
        times_ns[2][round] = handshakes_time(HANDSHAKER_OPENSSL, &asker, ports, count);
    }
    buf_free(&list);

    double asked_ms = median_ms(times_ns[0]);
    double nng_ms = median_ms(times_ns[1]);
    double openssl_ms = median_ms(times_ns[2]);
    printf("  %zu daemons, each with %d processes, %zu kernels and %d shapes; median of %d\n",
           count, WORKLOAD_PRODUCERS, kernels, SHAPES, ROUNDS);
    bench_report("kstatctl kernels --nodes", asked_ms, "ms");
    bench_report("handshakes by nng's TLS", nng_ms, "ms");
    bench_report("handshakes by kstatctl's TLS", openssl_ms, "ms");
    bench_report_at_most("kernels, over nng's handshakes", asked_ms / nng_ms, "times",
                         TARGET_TIMES_HANDSHAKES);
    bench_report_at_most("kernels, over its own handshakes", asked_ms / openssl_ms, "times",
                         TARGET_TIMES_HANDSHAKES);
}

void bench_nodes(const struct bench_options *options)
{
    static struct workload workload;
    size_t count = (size_t)options->nodes;
    workload_init_step(&workload, (int64_t)SHAPES * STEPS, SHAPES);
    daemon_run((const char *const[]){"kstat-certs", "pki", "ca", NULL});
    daemon_run((const char *const[]){"kstat-certs", "pki", "node", "localhost,127.0.0.1", NULL});
    daemon_run((const char *const[]){"kstat-certs", "pki", "admin", "bench", NULL});

    uint16_t ports[BENCH_NODES_MAX];
    pid_t daemons[BENCH_NODES_MAX];
    for (size_t i = 0; i < count; i++) {
        ports[i] = bench_reserve_port();
        daemons[i] = start_node(i, ports[i], &workload);
    }
    for (size_t i = 0; i < count; i++)
        settle_node(i);
    measure(ports, count);
    for (size_t i = 0; i < count; i++)
        daemon_stop(daemons[i]);
}
