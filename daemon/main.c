#include <signal.h>
#include <string.h>
#include <sys/resource.h>

#include "daemon/log.h"
#include "daemon/memory.h"
#include "daemon/probe/probe.h"
#include "daemon/remote/credentials.h"
#include "daemon/service.h"
#include "daemon/sql/heap.h"
#include "demangler/demangler.h"

enum {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
};

static void prepare_process(void)
{
    memory_prepare();
    sql_heap_install();

    /* Each of these would kill the daemon over something that a failed call reports. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);

    /* Every recording process holds a descriptor. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        (void)setrlimit(RLIMIT_NOFILE, &files);
    }
}

static int report_check(const struct settings *settings, struct error *error)
{
    if (settings->remote_listen[0] && credentials_check(settings, error) < 0)
        return -EINVAL;
    (void)printf("%s %s\n", settings_file(settings),
                 settings->has_file ? "is valid" : "does not exist, so the defaults hold");
    return 0;
}

int main(int argc, char **argv)
{
    struct settings settings;
    struct error error;

    if (argc == 2 && strcmp(argv[1], DEMANGLER_ARGUMENT) == 0)
        return demangler_serve();
    if (argc == 2 && strcmp(argv[1], PROBE_ARGUMENT) == 0)
        probe_serve();

    log_find_journal();
    if (settings_from_flags(&settings, argc, argv, &error) < 0) {
        log_line(LOG_LEVEL_ERROR, "%s; see 'kstatd --help'", error.text);
        return EXIT_USAGE;
    }
    if (settings.help || settings.version) {
        if (settings.help)
            settings_print_help(stdout);
        else
            (void)puts("kstatd " KSTAT_VERSION);
        return fflush(stdout) == 0 ? EXIT_DONE : EXIT_FAILED;
    }

    if (settings.is_private)
        log_set_level(LOG_LEVEL_ERROR);
    prepare_process();
    if (settings_add_file(&settings, &error) < 0 ||
        (settings.check_config ? report_check(&settings, &error) : service_run(&settings, &error)) <
            0) {
        log_line(LOG_LEVEL_ERROR, "%s", error.text);
        return EXIT_FAILED;
    }
    return EXIT_DONE;
}
