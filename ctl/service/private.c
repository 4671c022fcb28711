#include "ctl/service/private.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "ctl/child.h"
#include "ctl/locate.h"
#include "proto/record.h"

#define SOCKET_PATH_SIZE sizeof(((struct sockaddr_un *)0)->sun_path)
#define READY "ready\n"

enum {
    /* Starting may mean migrating a large database or rebuilding its rollups. */
    START_TIMEOUT_MS = 10 * 60 * 1000,
    POLL_MS = 100,
};

struct private_daemon {
    pid_t pid;    /* 0 until it is spawned */
    int lifeline; /* the writing end of its standard input */
    char dir[SOCKET_PATH_SIZE - sizeof(INGEST_SOCKET_NAME)];
};

/* $TMPDIR is passed over if the sockets' paths would not fit below it. */
static int make_socket_dir(struct private_daemon *daemon, struct error *error)
{
    const char *parents[] = {getenv("TMPDIR"), "/tmp", getenv("XDG_RUNTIME_DIR"), "/dev/shm"};
    for (size_t i = 0; i < ARRAY_LEN(parents); i++) {
        if (!parents[i] || parents[i][0] != '/')
            continue;
        int len = snprintf(daemon->dir, sizeof(daemon->dir), "%s/kstat.XXXXXX", parents[i]);
        if ((size_t)len < sizeof(daemon->dir) && mkdtemp(daemon->dir))
            return 0;
    }
    return error_set(error, -EIO,
                     "cannot make a temporary folder: set TMPDIR to a short path that you may "
                     "write to");
}

/* The sockets are left behind by a daemon that was killed, the folder by one that never started. */
static void remove_socket_dir(const struct private_daemon *daemon)
{
    const char *names[] = {INGEST_SOCKET_NAME, QUERY_SOCKET_NAME};
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        char path[PATH_MAX];
        (void)snprintf(path, sizeof(path), "%s/%s", daemon->dir, names[i]);
        (void)unlink(path);
    }
    (void)rmdir(daemon->dir);
}

/* The path of kstatd, or its bare name to have it looked up in PATH. */
static const char *find_program(char path[PATH_MAX])
{
    const char *chosen = getenv("KSTATD");
    if (chosen && *chosen)
        return chosen;

    static const char *const places[] = {"kstatd", "../sbin/kstatd", SBINDIR "/kstatd", NULL};
    return locate_file(places, X_OK, path) ? path : "kstatd";
}

static bool is_stopped(pid_t pid)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WSTOPPED | WNOHANG | WNOWAIT) == 0 && info.si_pid == pid;
}

static bool await_ready(pid_t pid, int output)
{
    struct pollfd readable = {.fd = output, .events = POLLIN};
    for (int waited_ms = 0; poll(&readable, 1, POLL_MS) <= 0; waited_ms += POLL_MS)
        if (waited_ms > START_TIMEOUT_MS || is_stopped(pid))
            return false;
    char line[sizeof(READY)] = "";
    return read(output, line, sizeof(line) - 1) > 0 && strcmp(line, READY) == 0;
}

static int launch(struct private_daemon *daemon, const char *db, bool writable, struct error *error)
{
    char path[PATH_MAX];
    const char *argv[] = {
        find_program(path),
        "--private",
        "--socket-dir",
        daemon->dir,
        "--db",
        db,
        writable ? NULL : "--read-only",
        NULL,
    };
    int input[2] = {-1, -1};
    int output[2] = {-1, -1};
    int rc = pipe2(input, O_CLOEXEC) == 0 && pipe2(output, O_CLOEXEC) == 0
                 ? child_spawn(argv[0], argv, (int[]){input[0], output[1], STDERR_FILENO},
                               CHILD_DETACHED, &daemon->pid)
                 : -errno;
    daemon->lifeline = input[1];
    (void)close(input[0]);
    (void)close(output[1]);

    if (rc < 0)
        error_format(
            error, "a database file needs kstatd, and %s cannot be run: %s; set KSTATD to its path",
            argv[0], strerror(-rc));
    else if (!await_ready(daemon->pid, output[0]))
        rc = error_set(error, -EIO, "cannot open %s: the private kstatd did not start", db);
    (void)close(output[0]);
    return rc;
}

static int check_file(const char *db, bool writable, struct error *error)
{
    struct stat file;
    int rc = stat(db, &file) < 0 ? -errno : 0;
    if (rc == -ENOENT && writable)
        return 0;
    if (rc == -ENOENT)
        return error_set(error, rc, "there is no database %s: 'kstatctl import' creates one", db);
    if (rc < 0)
        return error_set(error, rc, "cannot open %s: %s", db, strerror(-rc));
    if (!S_ISREG(file.st_mode))
        return error_set(error, -EINVAL, "cannot open %s: it is not a file", db);
    return 0;
}

int private_daemon_start(const char *db, bool writable, struct private_daemon **out,
                         struct error *error)
{
    int rc = check_file(db, writable, error);
    if (rc < 0)
        return rc;
    struct private_daemon *daemon = calloc(1, sizeof(*daemon));
    if (!daemon)
        return error_set(error, -ENOMEM, "out of memory");
    rc = make_socket_dir(daemon, error);
    if (rc < 0) {
        free(daemon);
        return rc;
    }

    rc = launch(daemon, db, writable, error);
    if (rc < 0) {
        struct error ignored;
        (void)private_daemon_stop(daemon, false, &ignored);
        return rc;
    }
    *out = daemon;
    return 0;
}

const char *private_daemon_socket_dir(const struct private_daemon *daemon)
{
    return daemon->dir;
}

/* A stopped process would never end, so it is woken. */
static int await_exit(pid_t pid, struct error *error)
{
    for (;;) {
        int status;
        if (waitpid(pid, &status, WUNTRACED) < 0) {
            if (errno != EINTR)
                return error_set(error, -ECHILD, "cannot wait for the private kstatd");
        } else if (WIFSTOPPED(status)) {
            (void)kill(pid, SIGCONT);
        } else if (WIFSIGNALED(status)) {
            return error_set(error, -EIO, "the private kstatd died: %s",
                             strsignal(WTERMSIG(status)));
        } else if (WEXITSTATUS(status) != 0) {
            return error_set(error, -EIO, "the private kstatd failed with status %d",
                             WEXITSTATUS(status));
        } else {
            return 0;
        }
    }
}

int private_daemon_stop(struct private_daemon *daemon, bool responsive, struct error *error)
{
    int rc = 0;
    (void)close(daemon->lifeline);
    if (daemon->pid > 0) {
        if (!responsive)
            (void)kill(daemon->pid, SIGKILL);
        rc = await_exit(daemon->pid, error);
    }
    remove_socket_dir(daemon);
    free(daemon);
    return rc;
}
