#include "ctl/ptx/tool.h"

#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "ctl/child.h"

#define WRITTEN_MAX (INT64_C(4) << 30)

enum {
    POLL_NS = 2 * 1000 * 1000,
    REMOVAL_TRIES = 50,
    REMOVAL_PAUSE_MS = 10,
    OPEN_FOLDERS_MAX = 8,
};

/* A signal that is ignored, as under nohup, or blocked already, is left as it is. */
static void hold_fatal_signals(sigset_t *held)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t blocked;
    sigemptyset(held);
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (size_t i = 0; i < ARRAY_LEN(fatal); i++) {
        struct sigaction action;
        if (sigaction(fatal[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN &&
            !sigismember(&blocked, fatal[i]))
            sigaddset(held, fatal[i]);
    }
    pthread_sigmask(SIG_BLOCK, held, NULL);
}

int tool_open(struct tool *tool, struct error *error)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || parent[0] != '/')
        parent = "/tmp";
    int len = snprintf(tool->folder, sizeof(tool->folder), "%s/kstat-ptx.XXXXXX", parent);

    hold_fatal_signals(&tool->held);
    errno = ENAMETOOLONG;
    if (len < (int)sizeof(tool->folder) && mkdtemp(tool->folder))
        return 0;
    error_format(error, "cannot make a folder in %.500s ($TMPDIR): %s", parent, strerror(errno));
    pthread_sigmask(SIG_UNBLOCK, &tool->held, NULL);
    return -EIO;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

void tool_close(struct tool *tool)
{
    /* A child of the tool that was just killed may still have got a file in. */
    for (int i = 0; i < REMOVAL_TRIES && access(tool->folder, F_OK) == 0; i++)
        if (nftw(tool->folder, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS) != 0)
            (void)poll(NULL, 0, REMOVAL_PAUSE_MS);
    pthread_sigmask(SIG_UNBLOCK, &tool->held, NULL);
}

void tool_path(const struct tool *tool, const char *name, char path[PATH_MAX])
{
    (void)snprintf(path, PATH_MAX, "%s/%.31s", tool->folder, name);
}

static int create(const struct tool *tool, const char *name, struct error *error)
{
    char path[PATH_MAX];
    tool_path(tool, name, path);
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    return fd >= 0 ? fd : error_set(error, -EIO, "cannot create %.500s: %s", path, strerror(errno));
}

int tool_write(const struct tool *tool, const char *name, const char *text, size_t len,
               struct error *error)
{
    int fd = create(tool, name, error);
    int rc = fd < 0 ? fd : 0;
    for (size_t done = 0; rc == 0 && done < len;) {
        ssize_t count = write(fd, text + done, len - done);
        if (count < 0)
            rc =
                error_set(error, -EIO, "cannot write in %.500s: %s", tool->folder, strerror(errno));
        else
            done += (size_t)count;
    }
    if (fd >= 0)
        (void)close(fd);
    return rc;
}

/* In a session of its own, so that one signal reaches all the passes of a compiler. */
static int start(const struct tool *tool, const char *const *argv, const int streams[3], pid_t *pid)
{
    char temporary[sizeof("TMPDIR=") + TOOL_FOLDER_SIZE];
    size_t count = 0;
    while (environ[count])
        count++;
    char **environment = calloc(count + 2, sizeof(*environment));
    if (!environment)
        return -ENOMEM;

    (void)snprintf(temporary, sizeof(temporary), "TMPDIR=%s", tool->folder);
    environment[0] = temporary;
    for (size_t i = 0, kept = 1; i < count; i++)
        if (strncmp(environ[i], "TMPDIR=", strlen("TMPDIR=")) != 0)
            environment[kept++] = environ[i];
    int rc = child_spawn_in(environment, argv[0], argv, streams, CHILD_DETACHED, pid);
    free(environment);
    return rc;
}

static bool is_overfull(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && status.st_size > WRITTEN_MAX;
}

/* It is not reaped here, so that its number still stands for its group. */
static int await(const struct tool *tool, pid_t pid, const int streams[3], int64_t timeout_ns,
                 struct error *error)
{
    for (int64_t began_ns = clock_steady_ns(); clock_steady_ns() - began_ns < timeout_ns;) {
        siginfo_t end = {0};
        if (waitid(P_PID, (id_t)pid, &end, WEXITED | WNOHANG | WNOWAIT) < 0)
            return error_set(error, -EIO, "was lost: %s", strerror(errno));
        if (end.si_pid && end.si_code != CLD_EXITED)
            return error_set(error, -EIO, "died: %s", strsignal(end.si_status));
        if (end.si_pid)
            return end.si_status;
        if (is_overfull(streams[STDOUT_FILENO]) || is_overfull(streams[STDERR_FILENO]))
            return error_set(error, -EFBIG, "wrote more than 4 GiB");

        int number = sigtimedwait(&tool->held, NULL, &(struct timespec){.tv_nsec = POLL_NS});
        if (number > 0) {
            (void)raise(number);
            return error_set(error, -EINTR, "was interrupted");
        }
    }
    return error_set(error, -ETIMEDOUT, "did not finish in %g s",
                     (double)timeout_ns / (double)NS_PER_SECOND);
}

static int run_with(const struct tool *tool, const char *const *argv, const int streams[3],
                    int64_t timeout_ns, struct error *error)
{
    pid_t pid = 0;
    int rc = start(tool, argv, streams, &pid);
    if (rc == -ENOENT)
        return error_set(error, rc, "%s is not on the PATH", argv[0]);
    if (rc < 0)
        return error_set(error, rc, "%s could not be started: %s", argv[0], strerror(-rc));

    rc = await(tool, pid, streams, timeout_ns, error);
    (void)kill(-pid, SIGKILL);
    (void)waitpid(pid, NULL, 0);
    return rc < 0 ? error_set(error, rc, "%s %s", argv[0], error->text) : rc;
}

int tool_run(const struct tool *tool, const char *const *argv, int input, int64_t timeout_ns,
             struct error *error)
{
    int output = create(tool, TOOL_OUTPUT, error);
    if (output < 0)
        return output;
    int rc = create(tool, TOOL_MESSAGES, error);
    if (rc >= 0) {
        int messages = rc;
        rc = run_with(tool, argv, (int[]){input, output, messages}, timeout_ns, error);
        (void)close(messages);
    }
    (void)close(output);
    return rc;
}

int tool_read(const struct tool *tool, const char *name, struct tool_file *file,
              struct error *error)
{
    char path[PATH_MAX];
    struct stat status;
    void *data = MAP_FAILED;

    *file = (struct tool_file){0};
    tool_path(tool, name, path);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0 && fstat(fd, &status) == 0)
        data = status.st_size ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0)
                              : NULL;
    if (data == MAP_FAILED)
        error_format(error, "cannot read %.500s: %s", path, strerror(errno));
    else
        *file = (struct tool_file){data, (size_t)status.st_size};
    if (fd >= 0)
        (void)close(fd);
    return data == MAP_FAILED ? -EIO : 0;
}

void tool_file_free(struct tool_file *file)
{
    if (file->data)
        (void)munmap(file->data, file->len);
    *file = (struct tool_file){0};
}
