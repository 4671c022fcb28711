/* Reading commands, and those about the process and the stand-in. */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "tests/tools/cuda/program.h"
#include "tests/tools/fork.h"

static char *words[16];
static int64_t late_launches;
static int64_t exit_launches;

const char *word(int index, const char *otherwise)
{
    return words[index + 1] ? words[index + 1] : otherwise;
}

int64_t number(int index, int64_t otherwise)
{
    return words[index + 1] ? strtoll(words[index + 1], NULL, 10) : otherwise;
}

static int64_t do_exit(void)
{
    exit((int)number(0, 0));
}

static int64_t do_quit(void)
{
    _exit((int)number(0, 0));
}

static int64_t do_end_main(void)
{
    pthread_exit(NULL);
}

static int64_t do_errno(void)
{
    errno = EDOM;
    (void)launch_many(1, NS_PER_US);
    return errno != EDOM;
}

static int64_t do_fork(void)
{
    pid_t child = fork_with_threads();
    if (child == 0)
        exit((int)launch_many(number(0, 0), NS_PER_US));
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int64_t do_pid(void)
{
    return getpid();
}

static int64_t do_sleep(void)
{
    return usleep((useconds_t)number(0, 0) * 1000);
}

static int64_t do_calls(void)
{
    return standin_calls(word(0, ""));
}

static int64_t do_fail(void)
{
    standin_fail(word(0, ""), (unsigned)number(1, CUDA_UNKNOWN));
    return 0;
}

static int64_t do_skew(void)
{
    standin_skew(number(0, 0));
    return 0;
}

static int64_t do_late(void)
{
    late_launches = number(0, 1);
    return 0;
}

static void launch_late(void)
{
    if (late_launches)
        printf("%u\n", launch_many(late_launches, NS_PER_US));
}

static void launch_at_exit(void)
{
    printf("%u\n", launch_many(exit_launches, NS_PER_US));
}

static int64_t do_at_exit(void)
{
    exit_launches = number(0, 1);
    return atexit(launch_at_exit);
}

static const struct command process_commands[] = {
    {"exit", do_exit},         /* [STATUS]: no answer */
    {"quit", do_quit},         /* [STATUS]: the same with no exit handlers */
    {"fork", do_fork},         /* [N]: a child tries N launches and exits; answers its status */
    {"end-main", do_end_main}, /* ends the main thread alone */
    {"errno", do_errno},       /* launches once, and answers whether that changed it */
    {"pid", do_pid},           /* answers it */
    {"now", clock_wall_ns},    /* answers it */
    {"sleep", do_sleep},       /* MS */
    {"calls", do_calls},       /* CALL: answers how often it was made */
    {"fail", do_fail},         /* CALL [ERROR]: from now on; 0 mends it */
    {"skew", do_skew},         /* NS: moves the GPU's clock */
    {"late", do_late},       /* [N]: at exit, after the driver's end, launches and answers again */
    {"at-exit", do_at_exit}, /* [N]: the same, from a handler that is registered now */
    {NULL, NULL},
};

static int64_t obey(void)
{
    const struct command *tables[] = {process_commands, gpu_commands, variant_commands};
    for (size_t i = 0; i < ARRAY_LEN(tables); i++)
        for (const struct command *command = tables[i]; command->name; command++)
            if (strcmp(command->name, words[0]) == 0)
                return command->run();
    fprintf(stderr, "cuda_program: no command %s\n", words[0]);
    exit(2);
}

int main(void)
{
    /* Unbuffered, so that a forked child's exit cannot move the offset of a shared file. */
    setvbuf(stdin, NULL, _IONBF, 0);
    setvbuf(stdout, NULL, _IOLBF, 0);
    atexit(launch_late);
    unsigned result = cuInit(0);
    if (result == CUDA_OK)
        result = use_device(0);
    if (result != CUDA_OK) {
        fprintf(stderr, "cuda_program: cannot start: error %u\n", result);
        return 1;
    }

    for (char line[512]; fgets(line, sizeof(line), stdin);) {
        char *rest;
        for (size_t i = 0; i < ARRAY_LEN(words) - 1; i++)
            words[i] = strtok_r(i ? NULL : line, " \n", &rest);
        if (words[0])
            printf("%lld\n", (long long)obey());
    }
    return 0;
}
