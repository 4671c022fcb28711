#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "ctl/arguments.h"
#include "ctl/capture.h"
#include "ctl/doctor/trials.h"
#include "ctl/help.h"
#include "ctl/output/stream.h"
#include "ctl/run/witness.h"
#include "demangler/demangler.h"

/* Otherwise a socket or a pipe could take the number of a closed standard stream, and be written
 * to. Each is opened the wrong way round, so that using it still fails, and a program that we
 * run finds it closed. */
static void reserve_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            (void)open("/dev/null", O_CLOEXEC | (fd == STDIN_FILENO ? O_WRONLY : O_RDONLY));
}

static int print_about(const struct command *command, struct invocation *invocation)
{
    struct buf text = {0};
    if (invocation->options.help)
        help_put(&text, command);
    else
        buf_puts(&text, "kstatctl " KSTAT_VERSION "\n");
    int rc = stream_write(stdout, &text, &invocation->error);
    buf_free(&text);
    return rc;
}

static int refuse_usage(const struct command *command, const struct error *error)
{
    stream_say(stderr, "%s", error->text);
    (void)fprintf(stderr, "Run 'kstatctl help%s%s' for %s and examples.\n", command ? " " : "",
                  command ? command->name : "", command ? "its options" : "the commands");
    return STATUS_USAGE;
}

/* Commands ask before they print, so one that loses a node can begin again without it. */
static int run_to_the_end(const struct command *command, struct invocation *invocation)
{
    const struct options given = invocation->options;
    int rc;
    do {
        invocation->options = given;
        rc = command->run(invocation);
    } while (rc == -ERESTART);
    return rc == STATUS_DONE && invocation->partial ? STATUS_PARTIAL : rc;
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], WITNESS_ARGUMENT) == 0)
        return witness_serve();
    if (argc == 2 && strcmp(argv[1], SURVEY_ARGUMENT) == 0)
        return capture_serve_survey();
    if (argc == 2 && strcmp(argv[1], DEMANGLER_ARGUMENT) == 0)
        return demangler_serve();
    if (argc > 2 && strcmp(argv[1], TRIAL_ARGUMENT) == 0)
        return trial_serve(argc - 2, argv + 2);

    reserve_standard_streams();

    /* It lasts as long as the process, since a thread that waits for a daemon may be left behind.
     */
    static struct invocation invocation;
    invocation.options = options_default(clock_wall_ns());
    const struct command *command;
    if (arguments_parse(argc, argv, &command, &invocation.options, &invocation.error) < 0)
        return refuse_usage(command, &invocation.error);

    bool about = invocation.options.help || invocation.options.version;
    if (!about && command->runs_program)
        return command->run(&invocation);

    /* Failed writes come back as errors, so that temporary files and daemons are cleaned up. */
    sighandler_t on_closed_pipe = signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);

    int rc = about ? print_about(command, &invocation) : run_to_the_end(command, &invocation);

    struct error close_error;
    if (service_close(invocation.service, &close_error) < 0 && rc == STATUS_DONE)
        rc = error_set(&invocation.error, -EIO, "%s", close_error.text);
    if (rc == -EPIPE) {
        /* The reader has had enough: end as any other program in a pipeline would. */
        (void)signal(SIGPIPE, on_closed_pipe);
        (void)raise(SIGPIPE);
    }
    if (rc < 0)
        stream_say(stderr, "%s", invocation.error.text);
    return rc < 0 ? STATUS_FAILED : rc;
}
