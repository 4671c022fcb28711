/* What kstatd costs beside a job at its real pace, and beside none. */
#include <errno.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/clock.h"
#include "bench/bench.h"
#include "bench/cost.h"
#include "bench/daemon.h"
#include "bench/producers.h"

#define TARGET_BUSY_PERCENT 3.0
#define TARGET_IDLE_PERCENT 0.1

enum {
    LAUNCHES_A_SECOND = 10 * 1000,
    SCRAPE_PERIOD_SECONDS = 15,
    TARGET_BYTES = 6,
};

enum load {
    LOAD_BUSY,
    LOAD_NONE,
    LOAD_QUIET,
};

static const struct trial {
    const char *label;
    enum load load;
    bool metrics;
} trials[] = {
    {"8 x 10,000 launches a second", LOAD_BUSY, false},
    {"the same with metrics", LOAD_BUSY, true},
    {"no client", LOAD_NONE, false},
    {"the same with metrics", LOAD_NONE, true},
    {"8 quiet clients", LOAD_QUIET, false},
    {"the same with metrics", LOAD_QUIET, true},
};

static void scrape(uint16_t port)
{
    static const char request[] = "GET /metrics HTTP/1.0\r\n\r\n";
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    FILE *reply = fd < 0 ? NULL : fdopen(fd, "r");
    char line[64];
    if (!reply || connect(fd, (void *)&address, sizeof(address)) < 0 ||
        write(fd, request, strlen(request)) < 0 || !fgets(line, sizeof(line), reply) ||
        !strstr(line, " 200 "))
        bench_fail("kstatd does not serve its metrics");
    while (getc(reply) != EOF)
        continue;
    fclose(reply);
}

/* Once in the middle of each period, or of a run that is shorter than one. */
static pid_t start_scraping(uint16_t port, int64_t seconds)
{
    pid_t child = bench_fork();
    if (child != 0)
        return child;
    int64_t period = min_i64(seconds, SCRAPE_PERIOD_SECONDS);
    for (int64_t i = 0; i < seconds / period; i++) {
        sleep((unsigned)(i ? period : period / 2));
        scrape(port);
    }
    exit(0);
}

static void report_cpu(const struct trial *trial, int64_t used_ns, int64_t seconds, double target)
{
    bench_report_at_most(trial->label, 100.0 * (double)used_ns / (double)(seconds * NS_PER_SECOND),
                         "% of a core", target);
}

/* The count goes on until all is rolled up, so each launch's whole cost is in it. */
static void measure_busy(const struct trial *trial, pid_t daemon, int64_t seconds)
{
    static struct workload workload;
    int64_t launches = seconds * LAUNCHES_A_SECOND * WORKLOAD_PRODUCERS;
    workload_init(&workload, launches);
    workload_end_at(&workload, clock_wall_ns() + seconds * NS_PER_SECOND);

    int64_t before_ns = cost_so_far(daemon).cpu_ns;
    producers_wait(producers_start(&workload, LAUNCHES_A_SECOND));
    daemon_settle();
    int64_t used_ns = cost_so_far(daemon).cpu_ns - before_ns;

    daemon_verify(launches, workload_total_ns(&workload));
    daemon_stop(daemon);
    report_cpu(trial, used_ns, seconds, TARGET_BUSY_PERCENT);
    bench_report_at_most("  its whole database", (double)daemon_file_bytes() / (double)launches,
                         "bytes a launch", TARGET_BYTES);
}

static void measure_idle(const struct trial *trial, pid_t daemon, int64_t seconds)
{
    struct kstat_client *clients[WORKLOAD_PRODUCERS];
    int count = trial->load == LOAD_QUIET ? WORKLOAD_PRODUCERS : 0;
    for (int i = 0; i < count; i++)
        clients[i] = producer_open_quiet(i);
    bench_verify("the count of their launches", daemon_ask("status", "stored_launches"), count);

    int64_t before_ns = cost_so_far(daemon).cpu_ns;
    sleep((unsigned)seconds);
    int64_t used_ns = cost_so_far(daemon).cpu_ns - before_ns;

    for (int i = 0; i < count; i++)
        kstat_close(clients[i]);
    daemon_stop(daemon);
    report_cpu(trial, used_ns, seconds, TARGET_IDLE_PERCENT);
}

static void run_trial(const struct trial *trial, const char *folder, int64_t seconds)
{
    if (mkdir(folder, 0700) < 0 || chdir(folder) < 0 || !freopen("report", "w", stdout))
        bench_fail("%s: %s", folder, strerror(errno));
    uint16_t port = bench_reserve_port();
    char flag[64];
    snprintf(flag, sizeof(flag), "--metrics-listen=127.0.0.1:%u", port);
    pid_t daemon = daemon_start_with((const char *const[]){trial->metrics ? flag : NULL, NULL});
    pid_t scraper = trial->metrics ? start_scraping(port, seconds) : 0;
    (trial->load == LOAD_BUSY ? measure_busy : measure_idle)(trial, daemon, seconds);
    if (scraper)
        bench_wait(scraper, "a scrape");
    exit(0);
}

/* Each has a kstatd and a folder of its own, and they run side by side. */
void bench_cpu(const struct bench_options *options)
{
    pid_t children[ARRAY_LEN(trials)];
    char path[32];
    printf("  over %" PRId64 " s\n", options->seconds);
    for (size_t i = 0; i < ARRAY_LEN(trials); i++) {
        snprintf(path, sizeof(path), "%zu", i);
        children[i] = bench_fork();
        if (children[i] == 0)
            run_trial(&trials[i], path, options->seconds);
    }
    for (size_t i = 0; i < ARRAY_LEN(trials); i++) {
        bench_wait(children[i], trials[i].label);
        snprintf(path, sizeof(path), "%zu/report", i);
        bench_show_file(path, stdout);
    }
}
