#include "ctl/run/witness.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "ctl/child.h"

#define WITNESS_NAME "kstat-witness"

enum {
    /* A scheduler signals the processes of a job one after the other. */
    LINGER_MS = 50,
    SILENCE_MS = 5000,
};

void witness_start(struct witness *witness)
{
    static const char *const argv[] = {WITNESS_NAME, WITNESS_ARGUMENT, NULL};
    int ends[2];
    *witness = (struct witness){0};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return;
    if (child_spawn(CHILD_SELF, argv, (int[]){ends[1], -1, -1}, CHILD_BESIDE_US, &witness->pid) < 0)
        (void)close(ends[0]);
    (void)close(ends[1]);
    witness->socket = ends[0];
}

void witness_stop(struct witness *witness)
{
    if (!witness->pid)
        return;
    (void)close(witness->socket);
    (void)kill(witness->pid, SIGKILL);
    (void)waitpid(witness->pid, NULL, 0);
    witness->pid = 0;
}

static bool ask(const struct witness *witness, const siginfo_t *info, bool *seen)
{
    struct pollfd readable = {.fd = witness->socket, .events = POLLIN};
    return send(witness->socket, info, sizeof(*info), MSG_NOSIGNAL) == sizeof(*info) &&
           poll(&readable, 1, SILENCE_MS) == 1 &&
           recv(witness->socket, seen, sizeof(*seen), 0) == sizeof(*seen);
}

bool witness_saw(struct witness *witness, const siginfo_t *info)
{
    bool seen = false;
    if (witness->pid && !ask(witness, info, &seen))
        witness_stop(witness);

    /* Of a terminal's signals, only a hang-up goes to the session's leader alone. */
    bool hang_up = info->si_signo == SIGHUP || info->si_signo == SIGCONT;
    return seen || (info->si_code == SI_KERNEL && !(hang_up && getsid(0) == getpid()));
}

static bool take_same(const siginfo_t *theirs)
{
    static const struct timespec linger = {.tv_nsec = LINGER_MS * NS_PER_MS};
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, theirs->si_signo);
    siginfo_t ours;
    return sigtimedwait(&set, &ours, &linger) > 0 && ours.si_code == theirs->si_code &&
           ours.si_pid == theirs->si_pid;
}

int witness_serve(void)
{
    (void)prctl(PR_SET_NAME, WITNESS_NAME);
    siginfo_t info;
    while (recv(STDIN_FILENO, &info, sizeof(info), 0) == sizeof(info)) {
        bool seen = take_same(&info);
        (void)child_answer(&seen, sizeof(seen));
    }
    return 0;
}
