/* Runs the benchmarks, each in its own process and folder. */
#include <errno.h>
#include <ftw.h>
#include <getopt.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/parse.h"
#include "bench/bench.h"
#include "bench/corpus.h"
#include "bench/workload.h"

enum {
    DEFAULT_LAUNCHES = 32 * 1000 * 1000,
    DEFAULT_DISTINCT = 1000 * 1000,
    DISTINCT_STEP = 1000,
    DEFAULT_NODES = 200,
    DEFAULT_STORED = 50 * 1000 * 1000,
    DEFAULT_CAP_MIB = 7 * 1024,
    CAP_MIB_MIN = 32,
    DEFAULT_SECONDS = 60,
    SECONDS_MAX = 3600,
    OPEN_FOLDERS_MAX = 8,
};

static const struct benchmark {
    const char *name;
    const char *summary;
    void (*run)(const struct bench_options *options);
} benchmarks[] = {
    {"ingest", "rate and size beside a row per launch in SQLite", bench_ingest},
    {"cpu", "kstatd's CPU at the pace of a real job, and idle", bench_cpu},
    {"traces", "chunk bytes of real recordings beside their files", bench_traces},
    {"contention", "drops while heavy questions are answered", bench_contention},
    {"memory", "kstatd's peak resident memory", bench_memory},
    {"nodes", "a question to many daemons beside their TLS handshakes", bench_nodes},
    {"top", "the top kernels beside GROUP BY on a row per launch", bench_top_kernels},
    {"growth", "time and memory at ten times the load", bench_growth},
    {"startup", "kstatd's start on a full database", bench_startup},
    {"record", "the caller's time beside an LTTng-UST tracepoint", bench_record},
    {"import", "a Kineto trace beside Python's json.load", bench_import},
    {"export", "the rate and memory of a Chrome trace", bench_export},
};

static int usage(FILE *out, int status)
{
    fprintf(out,
            "usage: kstat-bench [--launches N] [--distinct D] [--nodes K] [--stored S] [--cap C]\n"
            "                   [--seconds T] [BENCHMARK...]\n\n"
            "kstatd, kstatctl and kstat-certs come from PATH. Files go to $TMPDIR, or /var/tmp.\n"
            "N and S are multiples of %d; the defaults are %d and %d.\n"
            "C is in MiB, at least %d; the default is %d.\n"
            "D is a multiple of %d, at most the default of %d.\n"
            "T is at most %d; the default is %d.\n"
            "K is at most %d; the default is %d. The benchmarks are:\n\n",
            WORKLOAD_PRODUCERS, DEFAULT_LAUNCHES, DEFAULT_STORED, CAP_MIB_MIN, DEFAULT_CAP_MIB,
            DISTINCT_STEP, DEFAULT_DISTINCT, SECONDS_MAX, DEFAULT_SECONDS, BENCH_NODES_MAX,
            DEFAULT_NODES);
    for (size_t i = 0; i < ARRAY_LEN(benchmarks); i++)
        fprintf(out, "  %-10s %s\n", benchmarks[i].name, benchmarks[i].summary);
    return status;
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *place)
{
    (void)file, (void)type, (void)place;
    return remove(path);
}

static bool run(const struct benchmark *benchmark, const struct bench_options *options)
{
    /* /tmp is often memory, which would spare both sides the disk. */
    const char *parent = getenv("TMPDIR");
    char folder[PATH_MAX];
    snprintf(folder, sizeof(folder), "%s/kstat-bench.XXXXXX", parent ? parent : "/var/tmp");
    if (!mkdtemp(folder))
        bench_fail("cannot create %s: %s", folder, strerror(errno));

    printf("%s: %s\n", benchmark->name, benchmark->summary);
    pid_t child = bench_fork();
    if (child == 0) {
        if (chdir(folder) < 0)
            bench_fail("%s: %s", folder, strerror(errno));
        benchmark->run(options);
        exit(0);
    }

    /* Ctrl-C ends the benchmark. This process stays, outwaits its orphans and removes the files. */
    sighandler_t on_interrupt = signal(SIGINT, SIG_IGN);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    int status = -1;
    waitpid(child, &status, 0);
    while (wait(NULL) > 0)
        continue;
    if (nftw(folder, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS) < 0)
        bench_fail("cannot remove %s: %s", folder, strerror(errno));
    signal(SIGINT, on_interrupt);
    return status == 0;
}

int main(int argc, char **argv)
{
    static const struct option flags[] = {
        {"launches", required_argument, NULL, 'n'}, {"distinct", required_argument, NULL, 'd'},
        {"nodes", required_argument, NULL, 'k'},    {"stored", required_argument, NULL, 's'},
        {"cap", required_argument, NULL, 'c'},      {"seconds", required_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},           {0},
    };
    struct bench_options options = {DEFAULT_LAUNCHES, DEFAULT_DISTINCT, DEFAULT_NODES,
                                    DEFAULT_STORED,   DEFAULT_CAP_MIB,  DEFAULT_SECONDS};
    for (int flag; (flag = getopt_long(argc, argv, "h", flags, NULL)) != -1;) {
        if (flag == 'h')
            return usage(stdout, 0);
        int64_t *value = flag == 'n'   ? &options.launches
                         : flag == 'k' ? &options.nodes
                         : flag == 't' ? &options.seconds
                         : flag == 's' ? &options.stored
                         : flag == 'c' ? &options.cap_mib
                                       : &options.distinct;
        if (flag == '?' || parse_i64(optarg, value) < 0 || *value <= 0 ||
            options.launches % WORKLOAD_PRODUCERS != 0 || options.distinct % DISTINCT_STEP != 0 ||
            options.distinct > DEFAULT_DISTINCT || options.nodes > BENCH_NODES_MAX ||
            options.stored % WORKLOAD_PRODUCERS != 0 || options.cap_mib < CAP_MIB_MIN ||
            options.seconds > SECONDS_MAX)
            return usage(stderr, 2);
    }

    bool chosen[ARRAY_LEN(benchmarks)] = {0};
    for (int arg = optind; arg < argc; arg++) {
        size_t i = 0;
        while (i < ARRAY_LEN(benchmarks) && strcmp(benchmarks[i].name, argv[arg]) != 0)
            i++;
        if (i == ARRAY_LEN(benchmarks))
            return usage(stderr, 2);
        chosen[i] = true;
    }

    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("Names and shapes are %s.\n",
           corpus_lend_shapes() ? "real, from KSTAT_CORPUS" : "made up: KSTAT_CORPUS is not set");
    for (size_t i = 0; i < ARRAY_LEN(benchmarks); i++)
        if ((chosen[i] || optind == argc) && !run(&benchmarks[i], &options))
            return 1;
    return 0;
}
