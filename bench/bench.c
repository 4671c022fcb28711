#include "bench/bench.h"

#include <errno.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

void bench_fail(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fputs("kstat-bench: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    exit(1);
}

pid_t bench_fork(void)
{
    pid_t parent = getpid();
    fflush(stdout);
    pid_t child = fork();
    if (child < 0)
        bench_fail("cannot fork: %s", strerror(errno));
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent))
        _exit(1);
    return child;
}

void bench_wait(pid_t child, const char *name)
{
    int status;
    if (waitpid(child, &status, 0) < 0 || status != 0)
        bench_fail("%s failed", name);
}

bool bench_has_program(const char *name)
{
    int status;
    pid_t child = bench_fork();
    if (child == 0 && freopen("/dev/null", "w", stdout))
        execlp(name, name, "--version", NULL);
    if (child == 0)
        _exit(1);
    return waitpid(child, &status, 0) == child && status == 0;
}

void bench_verify(const char *what, int64_t actual, int64_t expected)
{
    if (actual != expected)
        bench_fail("%s is %" PRId64 ", and should be %" PRId64, what, actual, expected);
}

void bench_show_file(const char *path, FILE *out)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return;
    for (int c; (c = getc(file)) != EOF;)
        fputc(c, out);
    fclose(file);
}

int64_t bench_file_bytes(const char *path)
{
    struct stat file;
    if (stat(path, &file) < 0)
        bench_fail("%s: %s", path, strerror(errno));
    return file.st_size;
}

uint16_t bench_reserve_port(void)
{
    int on = 1;
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) < 0 ||
        bind(fd, (void *)&address, sizeof(address)) < 0 ||
        getsockname(fd, (void *)&address, &(socklen_t){sizeof(address)}) < 0)
        bench_fail("cannot get a port: %s", strerror(errno));
    return ntohs(address.sin_port);
}

#define FIGURE_FORMAT "  %-34s %9.2f %s"

void bench_report(const char *label, double value, const char *unit)
{
    printf(FIGURE_FORMAT "\n", label, value, unit);
}

static void report_target(const char *label, double value, const char *unit, const char *bound,
                          double target, bool holds)
{
    printf(FIGURE_FORMAT " (target: %s %g, %s)\n", label, value, unit, bound, target,
           holds ? "holds" : "MISSED");
}

void bench_report_at_least(const char *label, double value, const char *unit, double target)
{
    report_target(label, value, unit, "at least", target, value >= target);
}

void bench_report_at_most(const char *label, double value, const char *unit, double target)
{
    report_target(label, value, unit, "at most", target, value <= target);
}
