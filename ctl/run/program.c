#include "ctl/run/program.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/parse.h"
#include "ctl/output/stream.h"

enum {
    /* As a shell gives them. */
    STATUS_NOT_EXECUTABLE = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNAL_BASE = 128,

    /* Ctrl-C is often pressed twice, and a report that is about to appear should survive that. */
    INTERRUPT_GRACE_SECONDS = 3,
};

/* NAME=VALUE or a NAME to remove, each with its NUL, until the gate is shut. */
static void take_environment(int gate)
{
    struct buf text = {0};
    char piece[4096];
    ssize_t len;
    while ((len = TEMP_FAILURE_RETRY(read(gate, piece, sizeof(piece)))) > 0)
        buf_put(&text, piece, (size_t)len);
    for (size_t at = 0; !text.failed && at < text.len;) {
        const char *end = memchr(text.data + at, '\0', text.len - at);
        if (!end)
            break;
        (void)putenv(text.data + at);
        at = (size_t)(end - text.data) + 1;
    }
}

static _Noreturn void execute(char *const *argv, int gate)
{
    execvp(argv[0], argv);
    int cause = errno;
    (void)send(gate, "", 1, MSG_NOSIGNAL);
    stream_say(stderr, "%s: %s", argv[0],
               cause == ENOENT && !strchr(argv[0], '/') ? "command not found" : strerror(cause));
    _exit(cause == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE);
}

static void let_go_of_descriptors(int kept)
{
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    (void)dup2(null, STDIN_FILENO);
    (void)dup2(null, STDOUT_FILENO);
    (void)close(null);

    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int64_t fd;
        if (parse_i64(entry->d_name, &fd) == 0 && fd > STDERR_FILENO && fd != kept &&
            fd != dirfd(folder))
            (void)close((int)fd);
    }
    (void)closedir(folder);
}

void program_hold(struct program *program, char *const *argv)
{
    sigset_t all;
    sigset_t inherited;
    sigfillset(&all);
    (void)sigprocmask(SIG_SETMASK, &all, &inherited);
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);

    int ends[2] = {-1, -1};
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 ? -1 : fork();
    if (pid < 0)
        stream_say(stderr, "running without capture: cannot fork: %s", strerror(errno));
    if (pid <= 0) {
        (void)close(ends[0]);
        (void)signal(SIGCHLD, on_child);
        (void)sigprocmask(SIG_SETMASK, &inherited, NULL);
        take_environment(ends[1]);
        execute(argv, ends[1]);
    }
    *program = (struct program){.pid = pid, .gate = ends[0]};
    (void)close(ends[1]);
    let_go_of_descriptors(program->gate);
    witness_start(&program->witness);
}

void program_set_variable(struct program *program, const char *name, const char *value)
{
    buf_puts(&program->environment, name);
    if (value)
        buf_printf(&program->environment, "=%s", value);
    buf_putc(&program->environment, '\0');
}

static bool is_job_control(int number)
{
    return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

static void pass_on(struct program *program, const siginfo_t *info)
{
    /* Those from ourselves are the SIGPIPE or SIGXFSZ of a message that could not be written. */
    if (info->si_signo == SIGCHLD || (info->si_code == SI_USER && info->si_pid == getpid()))
        return;
    if (info->si_signo == SIGCONT || is_job_control(info->si_signo))
        program->asked_to_stop = info->si_signo != SIGCONT;

    if (witness_saw(&program->witness, info) && getpgid(program->pid) == getpgrp())
        return;
    if (info->si_code == SI_QUEUE)
        (void)sigqueue(program->pid, info->si_signo, info->si_value);
    else
        (void)kill(program->pid, info->si_signo);
}

/* Lets the signal do to this process what it does by default. */
static void suffer(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    (void)signal(number, SIG_DFL);
    (void)raise(number);
    (void)pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    (void)pthread_sigmask(SIG_BLOCK, &set, NULL);
}

/* The shell takes the terminal back only when we stop too. But whoever sends SIGSTOP to the program
 * alone will also continue it alone, and we would sleep for ever. */
static void stop_alike(const struct program *program, int number)
{
    sigset_t pending;
    if (sigpending(&pending) == 0 && sigismember(&pending, SIGCONT))
        return;
    if (is_job_control(number) || program->asked_to_stop)
        suffer(number);
}

static void supervise(struct program *program)
{
    static const struct timespec at_once = {0};
    sigset_t all;
    sigfillset(&all);
    for (;;) {
        siginfo_t info;
        while (sigtimedwait(&all, &info, &at_once) > 0)
            pass_on(program, &info);

        pid_t changed = waitpid(program->pid, &program->status, WNOHANG | WUNTRACED);
        if (changed == 0 && sigwaitinfo(&all, &info) > 0)
            pass_on(program, &info);
        else if (changed > 0 && WIFSTOPPED(program->status))
            stop_alike(program, WSTOPSIG(program->status));
        else if (changed != 0)
            return;
    }
}

bool program_run(struct program *program)
{
    if (!program->environment.failed && program->environment.len)
        (void)send(program->gate, program->environment.data, program->environment.len,
                   MSG_NOSIGNAL);
    (void)shutdown(program->gate, SHUT_WR);
    buf_free(&program->environment);

    supervise(program);
    witness_stop(&program->witness);

    char failure;
    bool executed = recv(program->gate, &failure, 1, MSG_DONTWAIT) != 1;
    (void)close(program->gate);
    return executed;
}

static int die_alike(int status)
{
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);

    /* Our core file would replace the program's. */
    (void)prctl(PR_SET_DUMPABLE, 0);
    suffer(WTERMSIG(status));
    return STATUS_SIGNAL_BASE + WTERMSIG(status); /* a container's first process survives that */
}

void program_end_alike(const struct program *program)
{
    exit(die_alike(program->status));
}

static void *await_interrupt(void *status)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGQUIT);
    sigaddset(&set, SIGTERM);
    int number;
    if (sigwait(&set, &number) != 0)
        return NULL;
    (void)sleep(INTERRUPT_GRACE_SECONDS);
    _exit(die_alike((int)(intptr_t)status));
}

void program_allow_interrupt(const struct program *program)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, await_interrupt, (void *)(intptr_t)program->status) == 0)
        pthread_detach(thread);
}
