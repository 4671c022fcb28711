/* Whether heavy questions make producers drop launches. */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/arith.h"
#include "base/array.h"
#include "bench/bench.h"
#include "bench/daemon.h"
#include "bench/producers.h"

enum {
    /* Ten times a real job's pace, so that libkstat's buffer would fill within the run. */
    LAUNCHES_A_SECOND = 100 * 1000,
    SECONDS_MAX = 8,
};

#define KSTATCTL(...)                                                                              \
    {                                                                                              \
        "kstatctl", "--socket-dir", DAEMON_SOCKET_DIR, __VA_ARGS__, NULL                           \
    }

static const char by_stream[] =
    "SELECT stream, count(*), sum(duration_ns) FROM"
    " (SELECT stream, duration_ns FROM launches LIMIT 2000000) GROUP BY stream";

static const struct question {
    const char *label;
    const char *argv[12];
} questions[] = {
    {"kernels by shape, all time", KSTATCTL("kernels", "--by", "shape", "--limit", "all")},
    {"exports", KSTATCTL("export", "--format", "csv", "--limit", "1000000")},
    {"sql over launches", KSTATCTL("sql", by_stream)},
};

/* In memory that the askers share with their parent. */
struct scoreboard {
    atomic_bool over;
    int64_t answers[ARRAY_LEN(questions)];
};

static pid_t start_asking(size_t question, struct scoreboard *board)
{
    pid_t child = bench_fork();
    if (child != 0)
        return child;
    do {
        daemon_run(questions[question].argv);
        board->answers[question]++;
    } while (!board->over);
    exit(0);
}

void bench_contention(const struct bench_options *options)
{
    static struct workload earlier;
    static struct workload workload;
    int64_t seconds = min_i64(options->seconds, SECONDS_MAX);
    int64_t launches = seconds * LAUNCHES_A_SECOND * WORKLOAD_PRODUCERS;
    workload_init(&earlier, options->launches / 4);
    workload_init(&workload, launches);
    int64_t stored = earlier.launches_each * WORKLOAD_PRODUCERS;
    printf("  %" PRId64 " launches stored, then %d x %d a second for %" PRId64 " s\n", stored,
           WORKLOAD_PRODUCERS, LAUNCHES_A_SECOND, seconds);

    struct scoreboard *board =
        mmap(NULL, sizeof(*board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (board == MAP_FAILED)
        bench_fail("out of memory");
    pid_t daemon = daemon_start();
    producers_run(&earlier);

    pid_t askers[ARRAY_LEN(questions)];
    for (size_t i = 0; i < ARRAY_LEN(questions); i++)
        askers[i] = start_asking(i, board);
    producers_wait(producers_start(&workload, LAUNCHES_A_SECOND));
    board->over = true;
    for (size_t i = 0; i < ARRAY_LEN(questions); i++) {
        bench_wait(askers[i], questions[i].label);
        bench_report(questions[i].label, (double)board->answers[i], "answers");
    }

    int64_t dropped = stored + launches - daemon_ask("status", "stored_launches");
    bench_report_at_most("dropped", (double)dropped, "launches", 0);
    if (dropped == 0)
        daemon_verify(stored + launches,
                      workload_total_ns(&earlier) + workload_total_ns(&workload));
    daemon_stop(daemon);
}
