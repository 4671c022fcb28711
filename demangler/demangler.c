#include "demangler/demangler.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "demangler/pipe.h"
#include "proto/record.h"

enum {
    /* Only for a child that was stopped or frozen: its own limits end a runaway. */
    SILENCE_MAX_SECONDS = 30,
};

/* rocprof names a kernel by the symbol of its descriptor. */
static const char descriptor_suffix[] = ".kd";

struct demangler {
    char *const *environment;
    pid_t child; /* 0 while there is none */
    int socket;
    struct buf reply;
};

int demangler_open(char *const *environment, struct demangler **out)
{
    *out = calloc(1, sizeof(**out));
    if (!*out)
        return -ENOMEM;
    (*out)->environment = environment;
    return 0;
}

/* Returns the child's wait status. */
static int stop_child(struct demangler *demangler)
{
    int status = 0;
    if (waitpid(demangler->child, &status, WNOHANG) == 0) {
        kill(demangler->child, SIGKILL);
        while (waitpid(demangler->child, &status, 0) < 0 && errno == EINTR)
            ;
    }
    close(demangler->socket);
    demangler->child = 0;
    return status;
}

void demangler_close(struct demangler *demangler)
{
    if (!demangler)
        return;
    if (demangler->child)
        stop_child(demangler);
    buf_free(&demangler->reply);
    free(demangler);
}

bool demangler_wants(const char *name, size_t len)
{
    return len > 2 && len <= KERNEL_NAME_MAX && name[0] == '_' && name[1] == 'Z' &&
           !memchr(name, '\0', len);
}

/* The calling thread may block or ignore the signals that enforce the child's limits. A process
 * group of its own keeps a terminal's signals from it. */
static int spawn_with(const posix_spawn_file_actions_t *actions, char *const *environment,
                      pid_t *child)
{
    posix_spawnattr_t attributes;
    int rc = posix_spawnattr_init(&attributes);
    if (rc)
        return rc;

    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);

    char argument[] = DEMANGLER_ARGUMENT;
    char *argv[] = {program_invocation_short_name, argument, NULL};
    rc = posix_spawn(child, "/proc/self/exe", actions, &attributes, argv, environment);
    posix_spawnattr_destroy(&attributes);
    return rc;
}

static int spawn(int socket, char *const *environment, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    int rc = posix_spawn_file_actions_init(&actions);
    if (rc)
        return -rc;

    rc = posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    for (int fd = STDOUT_FILENO; !rc && fd <= STDERR_FILENO; fd++)
        rc = posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_WRONLY, 0);
    if (!rc)
        rc = spawn_with(&actions, environment, child);
    posix_spawn_file_actions_destroy(&actions);
    return -rc;
}

static int start_child(struct demangler *demangler)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return -errno;
    struct timeval patience = {.tv_sec = SILENCE_MAX_SECONDS};
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
    setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));

    pid_t child = 0;
    int rc = spawn(ends[1], demangler->environment, &child);
    close(ends[1]);
    if (rc < 0) {
        close(ends[0]);
        return rc;
    }
    demangler->child = child;
    demangler->socket = ends[0];

    int32_t greeting = 0;
    rc = demangler_pipe_receive(demangler->socket, &greeting, &demangler->reply);
    if (rc == 0)
        rc = greeting;
    if (rc < 0)
        stop_child(demangler);
    return rc;
}

static bool was_ended_from_outside(int wait_status)
{
    int number = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
    return number == SIGKILL || number == SIGTERM || number == SIGINT || number == SIGHUP;
}

/* As demangler_run(), with the text in `reply`; -EPIPE if the child died and the name is not to
 * blame. */
static int ask(struct demangler *demangler, const char *name, size_t len)
{
    /* The caller must not take a failure to start for a verdict on the name. */
    int rc = demangler->child ? 0 : start_child(demangler);
    if (rc < 0)
        return rc == -EINVAL || rc == -E2BIG ? -ECHILD : rc;

    rc = demangler_pipe_send(demangler->socket, 0, name, len);
    if (rc < 0) {
        stop_child(demangler);
        return rc;
    }

    int32_t verdict = 0;
    rc = demangler_pipe_receive(demangler->socket, &verdict, &demangler->reply);
    if (rc == 0)
        return verdict;
    int wait_status = stop_child(demangler);
    return rc == -EPIPE && !was_ended_from_outside(wait_status) ? -E2BIG : rc;
}

int demangler_run(struct demangler *demangler, const char *name, size_t len, struct buf *out)
{
    if (!demangler_wants(name, len))
        return -EINVAL;
    size_t suffix_len = strlen(descriptor_suffix);
    if (memcmp(name + len - suffix_len, descriptor_suffix, suffix_len) == 0)
        len -= suffix_len;

    int rc = ask(demangler, name, len);
    if (rc == -EPIPE)
        rc = ask(demangler, name, len);
    if (rc < 0)
        return rc;

    /* The length before an identifier can cut a character in two. */
    text_put_repaired(out, demangler->reply.data, demangler->reply.len);
    return buf_status(out);
}
