/* What programs do to their process, and what the puppet can see of its own. */
#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/tools/fork.h"
#include "tests/tools/puppet/puppet.h"

enum {
    DESCRIPTORS = 64, /* more than the puppet has open */
    REUSED_PAIRS = 8,
};

static int64_t await_child(pid_t child)
{
    int status;
    require(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

/* The child answers this and the commands up to its "exit", which the parent answers. */
int64_t fork_and_hand_over(void)
{
    pid_t child = fork_with_threads();
    return child ? await_child(child) : 0;
}

int64_t fork_and_exec(void)
{
    pid_t child = fork_with_threads();
    if (child == 0) {
        execlp("true", "true", (char *)NULL);
        _exit(1);
    }
    return await_child(child);
}

/* Each child records with handles that it has only by inheritance, then adds shapes of its own. */
int64_t fork_many(int64_t children, int64_t launches_each)
{
    struct kstat_gpu gpu = KSTAT_GPU_INIT;
    struct kstat_launch launch = KSTAT_LAUNCH_INIT;
    uint32_t shape;
    gpu.name = "Inherited GPU";
    launch.name = "inherited";
    require(kstat_register_gpu(client, &gpu, &launch.gpu) == 0);
    require(kstat_register_shape(client, &launch, &shape) == 0);

    for (int64_t i = 0; i < children; i++) {
        pid_t child = fork();
        if (child == 0) {
            for (int64_t n = 0; n < launches_each; n++)
                require(kstat_record_shape(client, shape, &launch) == 0);
            launch.name = "new_in_child";
            require(kstat_record(client, &launch) == 0 && kstat_flush(client, 30000) == 0);
            kstat_close(client);
            _exit(0);
        }
        require(await_child(child) == 0);
    }
    return 0;
}

int64_t end_main_thread(void)
{
    pthread_exit(NULL);
}

static int reused[REUSED_PAIRS][2];

/* As a program that makes itself a daemon does. Sockets take the numbers, since nothing else would
 * accept a send(). */
int64_t reuse_descriptors(void)
{
    for (int fd = STDERR_FILENO + 1; fd < DESCRIPTORS; fd++)
        close(fd);
    for (int i = 0; i < REUSED_PAIRS; i++)
        require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, reused[i]) == 0);
    return 0;
}

/* How many of those sockets have been written to or closed. */
int64_t count_disturbed(void)
{
    int64_t disturbed = 0;
    for (int i = 0; i < 2 * REUSED_PAIRS; i++) {
        char byte;
        disturbed += recv(reused[i / 2][i % 2], &byte, 1, 0) >= 0;
    }
    return disturbed;
}

int64_t count_threads(void)
{
    struct stat tasks;
    require(stat("/proc/self/task", &tasks) == 0);
    return (int64_t)tasks.st_nlink - 2;
}

/* Every one must be closed on exec. */
int64_t count_sockets(void)
{
    int64_t sockets = 0;
    for (int fd = STDERR_FILENO + 1; fd < DESCRIPTORS; fd++) {
        struct stat status;
        if (fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode)) {
            require(fcntl(fd, F_GETFD) & FD_CLOEXEC);
            sockets++;
        }
    }
    return sockets;
}

int64_t resident_kib(void)
{
    char line[128];
    char *second;
    FILE *statm = fopen("/proc/self/statm", "re");
    require(statm && fgets(line, sizeof(line), statm));
    fclose(statm);
    (void)strtoll(line, &second, 10);
    return strtoll(second, NULL, 10) * (sysconf(_SC_PAGESIZE) / 1024);
}

int64_t heap_kib(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd) / 1024;
}
