/* Appends a line to the file in its argument for each signal that it gets, after one with its pid
 * and its parent's. SIGRTMAX ends it with status 42, and Ctrl-Z stops it as usual. With a second
 * argument, it first leaves its process group. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum {
    LIFETIME_SECONDS = 120
};

int main(int argc, char **argv)
{
    sigset_t set;
    sigfillset(&set);
    sigdelset(&set, SIGTSTP);
    sigdelset(&set, SIGALRM);
    sigprocmask(SIG_SETMASK, &set, NULL);
    alarm(LIFETIME_SECONDS);

    FILE *log = argc > 1 ? fopen(argv[1], "ae") : NULL;
    if (!log || (argc > 2 && setpgid(0, 0) < 0))
        return 1;
    setvbuf(log, NULL, _IOLBF, 0);
    fprintf(log, "%d %d\n", getpid(), getppid());
    for (int number; (number = sigwaitinfo(&set, NULL)) != SIGRTMAX;)
        if (number > 0)
            fprintf(log, "%d\n", number);
    fclose(log);
    return 42;
}
