#include "ctl/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

enum {
    POLL_MS = 10,
    DYING_POLLS = 100,
};

static int spawn_with(char *const *environment, const char *file, const char *const *argv,
                      const posix_spawn_file_actions_t *actions, enum child_place place, pid_t *pid)
{
    posix_spawnattr_t attributes;
    int rc = posix_spawnattr_init(&attributes);
    if (rc != 0)
        return rc;
    if (place == CHILD_DETACHED) {
        sigset_t none;
        sigemptyset(&none);
        posix_spawnattr_setsigmask(&attributes, &none);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID);
    }
    rc = posix_spawnp(pid, file, actions, &attributes, (char *const *)argv, environment);
    posix_spawnattr_destroy(&attributes);
    return rc;
}

int child_spawn(const char *file, const char *const *argv, const int streams[3],
                enum child_place place, pid_t *pid)
{
    return child_spawn_in(environ, file, argv, streams, place, pid);
}

int child_spawn_in(char *const *environment, const char *file, const char *const *argv,
                   const int streams[3], enum child_place place, pid_t *pid)
{
    /* If our parent had this ignored, there would be no exit status to wait for. */
    struct sigaction action;
    if (sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
        (void)signal(SIGCHLD, SIG_DFL);

    posix_spawn_file_actions_t actions;
    int rc = posix_spawn_file_actions_init(&actions);
    if (rc != 0)
        return -rc;
    for (int fd = STDIN_FILENO; rc == 0 && fd <= STDERR_FILENO; fd++)
        rc = streams[fd] < 0
                 ? posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0)
                 : posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);
    if (rc == 0)
        rc = spawn_with(environment, file, argv, &actions, place, pid);
    posix_spawn_file_actions_destroy(&actions);
    return -rc;
}

/* One that is stuck inside a driver does not die, and is left behind. */
static void end_child(pid_t pid)
{
    (void)kill(pid, SIGKILL);
    for (int i = 0; i < DYING_POLLS && waitpid(pid, NULL, WNOHANG) == 0; i++)
        (void)poll(NULL, 0, POLL_MS);
}

static int judge(int status, bool whole, struct error *error)
{
    if (WIFSIGNALED(status))
        return error_set(error, -EIO, "died: %s", strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) != 0 || !whole)
        return error_set(error, -EIO, "ended with status %d and no result", WEXITSTATUS(status));
    return 0;
}

static int await_answer(pid_t pid, int socket, int64_t timeout_ns, char *answer, size_t size,
                        struct error *error)
{
    size_t len = 0;
    for (int64_t began_ns = clock_steady_ns(); clock_steady_ns() - began_ns < timeout_ns;) {
        int status;
        bool ended = waitpid(pid, &status, WNOHANG) == pid;
        ssize_t got;
        while (len < size && (got = recv(socket, answer + len, size - len, MSG_DONTWAIT)) > 0)
            len += (size_t)got;
        if (ended)
            return judge(status, len == size, error);
        (void)poll(NULL, 0, POLL_MS);
    }
    end_child(pid);
    return error_set(error, -ETIMEDOUT, "did not finish in %g s",
                     (double)timeout_ns / (double)NS_PER_SECOND);
}

int child_ask(const char *const *argv, int64_t timeout_ns, void *answer, size_t size,
              struct error *error)
{
    int ends[2] = {-1, -1};
    pid_t pid = 0;
    int rc = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0
                 ? -errno
                 : child_spawn(CHILD_SELF, argv, (int[]){ends[1], -1, -1}, CHILD_BESIDE_US, &pid);
    (void)close(ends[1]);
    if (rc < 0)
        error_format(error, "could not be started: %s", strerror(-rc));
    else
        rc = await_answer(pid, ends[0], timeout_ns, answer, size, error);
    (void)close(ends[0]);
    return rc;
}

int child_answer(const void *answer, size_t size)
{
    return send(STDIN_FILENO, answer, size, MSG_NOSIGNAL) == (ssize_t)size ? 0 : 1;
}
