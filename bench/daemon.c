#include "bench/daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "bench/bench.h"

#define PATIENCE_NS (5 * NS_PER_MINUTE)

enum {
    POLL_US = 100 * 1000,
    ARGUMENTS_MAX = 32,
};

/* Its standard error goes to the file `log`, and its output to `out` unless that is negative. */
static pid_t spawn(const char *const *argv, int out, const char *log)
{
    pid_t child = bench_fork();
    if (child != 0)
        return child;
    if ((out < 0 || dup2(out, STDOUT_FILENO) >= 0) && freopen(log, "w", stderr))
        execvp(argv[0], (char *const *)argv);
    bench_fail("cannot run %s: %s", argv[0], strerror(errno));
}

static _Noreturn void fail_with_log(const char *what, const char *log)
{
    bench_show_file(log, stderr);
    bench_fail("%s", what);
}

/* NULL if there was no answer. */
static json_t *read_json(const char *const *argv)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        bench_fail("cannot make a pipe: %s", strerror(errno));
    pid_t child = spawn(argv, ends[1], "kstatctl.log");
    close(ends[1]);
    json_t *answer = json_loadfd(ends[0], 0, NULL);
    close(ends[0]);
    waitpid(child, NULL, 0);
    return answer;
}

static json_t *ask(const char *command)
{
    return read_json((const char *const[]){"kstatctl", "--socket-dir", DAEMON_SOCKET_DIR,
                                           "--format", "json", command, NULL});
}

json_t *daemon_run_json(const char *const *argv)
{
    json_t *answer = read_json(argv);
    if (!answer)
        fail_with_log("kstatctl gave no answer", "kstatctl.log");
    return answer;
}

void daemon_run(const char *const *argv)
{
    int status;
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere < 0 || waitpid(spawn(argv, nowhere, "tool.log"), &status, 0) < 0 || status != 0)
        fail_with_log(argv[0], "tool.log");
    close(nowhere);
}

pid_t daemon_start(void)
{
    return daemon_start_with((const char *const[]){NULL});
}

pid_t daemon_start_with(const char *const *flags)
{
    const char *argv[ARGUMENTS_MAX] = {
        "kstatd",
        "--config=/dev/null",
        "--socket-dir=" DAEMON_SOCKET_DIR,
        "--db=" DAEMON_DB,
    };
    for (size_t at = 4; *flags && at < ARGUMENTS_MAX - 1; at++)
        argv[at] = *flags++;
    pid_t daemon = spawn(argv, -1, "kstatd.log");
    int64_t deadline_ns = clock_steady_ns() + NS_PER_MINUTE;
    json_t *status;
    while (!(status = ask("status"))) {
        if (waitpid(daemon, NULL, WNOHANG) != 0)
            fail_with_log("kstatd did not start", "kstatd.log");
        if (clock_steady_ns() > deadline_ns)
            fail_with_log("kstatd does not answer", "kstatctl.log");
        usleep(POLL_US);
    }
    json_decref(status);
    return daemon;
}

void daemon_stop(pid_t daemon)
{
    kill(daemon, SIGTERM);
    bench_wait(daemon, "kstatd");
}

int64_t daemon_ask(const char *command, const char *key)
{
    json_t *answer = ask(command);
    if (!answer)
        fail_with_log("kstatctl gave no answer", "kstatctl.log");
    json_int_t value;
    if (json_unpack(answer, "{s:[{s:I}]}", "rows", key, &value) < 0)
        bench_fail("kstatctl %s has no integer \"%s\"", command, key);
    json_decref(answer);
    return value;
}

void daemon_settle(void)
{
    int64_t deadline_ns = clock_steady_ns() + PATIENCE_NS;
    while (daemon_ask("status", "pending_launches") > 0) {
        if (clock_steady_ns() > deadline_ns)
            fail_with_log("kstatd does not finish its rollups", "kstatd.log");
        usleep(POLL_US);
    }
}

void daemon_verify(int64_t launches, int64_t total_ns)
{
    bench_verify("the count in chunks", daemon_ask("status", "stored_launches"), launches);
    bench_verify("the count in the summary", daemon_ask("summary", "launches"), launches);
    bench_verify("the total time", daemon_ask("summary", "total_ns"), total_ns);
}

int64_t daemon_file_bytes(void)
{
    bool has_wal = access(DAEMON_DB "-wal", F_OK) == 0;
    return bench_file_bytes(DAEMON_DB) + (has_wal ? bench_file_bytes(DAEMON_DB "-wal") : 0);
}
