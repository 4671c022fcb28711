/* `run`: finds a daemon, runs the program with the injection, and reports. Whatever fails here is
 * only said: the program runs all the same, and the exit status is its own. */
#include <fcntl.h>
#include <unistd.h>

#include "base/arith.h"
#include "ctl/locate.h"
#include "ctl/output/stream.h"
#include "ctl/run/program.h"
#include "ctl/run/run.h"
#include "proto/environment.h"

static void name_run(struct run *run, const struct options *options)
{
    capture_make_up_job("kstat-", run->name);
    const char *job = options->filter.job ? options->filter.job : environment_job();
    if (!job)
        job = run->name;

    /* It is cut here, between characters, so that we ask for the same one that is recorded. */
    size_t len = strnlen(job, LABEL_MAX);
    while (len > 0 && ((uint8_t)job[len] & 0xc0) == 0x80)
        len--;
    memcpy(run->job, job, len);
}

/* It is asked again at the end, since it may be restarted during a long run. */
static bool is_service_usable(struct invocation *invocation, const struct run *run)
{
    struct service_address address = invocation->options.service;
    address.socket_dir = run->socket_dir;
    struct service *service = NULL;
    struct error error;
    int rc = service_open(&address, SERVICE_READ, &service, &error);
    (void)service_close(service, &error);

    char ingest[PATH_MAX + sizeof(INGEST_SOCKET_NAME)];
    (void)snprintf(ingest, sizeof(ingest), "%s/" INGEST_SOCKET_NAME, run->socket_dir);
    if (rc == 0 && access(ingest, W_OK) < 0)
        rc = error_set(&error, -EACCES, "cannot send launches to %s: %s", ingest, strerror(errno));

    bool expected =
        (rc == -ECONNREFUSED || rc == -ENOENT) && !invocation->options.service.socket_dir;
    if (rc < 0 && !expected)
        stream_say(stderr, "using a private kstatd: %s", error.text);
    return rc == 0;
}

/* An empty file reserves the name, and kstatd makes a database of it. */
static int make_up_database(struct run *run, struct error *error)
{
    const char *folders[] = {"", environment_value("TMPDIR"), "/tmp"};
    for (size_t i = 0; i < ARRAY_LEN(folders); i++) {
        if (!folders[i] || snprintf(run->db, sizeof(run->db), "%s%s%s.db", folders[i],
                                    *folders[i] ? "/" : "", run->name) >= PATH_MAX)
            continue;
        int fd = open(run->db, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (fd >= 0) {
            (void)close(fd);
            run->db_is_made_up = true;
            return 0;
        }
    }
    return error_set(error, -EIO, "cannot create a database here or in /tmp: name one with --db");
}

static int find_daemon(struct invocation *invocation, struct run *run)
{
    struct service_address *address = &invocation->options.service;
    if (!address->db && is_service_usable(invocation, run)) {
        address->socket_dir = run->socket_dir;
        return 0;
    }

    int rc = 0;
    if (!address->db)
        rc = make_up_database(run, &invocation->error);
    else if (snprintf(run->db, sizeof(run->db), "%s", address->db) >= PATH_MAX)
        rc = error_set(&invocation->error, -ENAMETOOLONG, "the path of --db is too long");
    address->db = run->db;
    if (rc == 0)
        rc = invocation_connect(invocation, SERVICE_WRITE);
    if (rc == 0)
        (void)snprintf(run->socket_dir, sizeof(run->socket_dir), "%s",
                       service_socket_dir(invocation->service));
    return rc;
}

static int prepare(struct invocation *invocation, struct run *run, struct program *program)
{
    const struct options *options = &invocation->options;
    const char *node_dir = service_shared_dir(&options->service);
    if (!locate_absolute(node_dir, run->socket_dir))
        (void)snprintf(run->socket_dir, sizeof(run->socket_dir), "%s", node_dir);

    char library[PATH_MAX];
    bool found = capture_find_library(library, &run->obstacle);
    bool allowed = capture_is_allowed(run->socket_dir, &run->obstacle);
    run->obstructed = !found || !allowed;
    name_run(run, options);
    int rc = find_daemon(invocation, run);
    if (rc < 0)
        return rc;

    program_set_variable(program, "KSTAT_SOCKET_DIR", run->socket_dir);
    program_set_variable(program, "KSTAT_JOB", run->job);
    if (options->graphs)
        program_set_variable(program, "KSTAT_GRAPHS", options->graphs);
    if (options->duty)
        program_set_variable(program, "KSTAT_DUTY", options->duty);
    if (run->obstructed)
        stream_say(stderr, "running without capture: %s", run->obstacle.what.text);

    /* The injection obeys the node's off file itself, but would not see it from a private folder.
     */
    if (found)
        program_set_variable(program, CUDA_INJECTION_VARIABLE,
                             allowed || !*run->db ? library : NULL);
    return 0;
}

static void disconnect(struct invocation *invocation)
{
    struct error error;
    if (service_close(invocation->service, &error) < 0)
        stream_say(stderr, "%s", error.text);
    invocation->service = NULL;
}

/* Returns false if it is known that no process of the run reached the daemon. */
static bool report(struct invocation *invocation, const struct run *run)
{
    struct members members;
    int rc = run_find_members(invocation, run, &members);
    bool reached = rc < 0 || json_array_size(members.rows) > 0;
    if (rc == 0)
        rc = run_print_report(invocation, run, &members);
    if (rc < 0)
        stream_say(stderr, "no report on job %s: %s", run->job, invocation->error.text);
    json_decref(members.rows);
    disconnect(invocation);
    return reached;
}

int command_run(struct invocation *invocation)
{
    struct program program;
    program_hold(&program, invocation->options.operands);

    struct run run = {.pid = program.pid};
    bool prepared = prepare(invocation, &run, &program) == 0;
    if (!prepared)
        stream_say(stderr, "running without capture: %s", invocation->error.text);

    run.started_ns = clock_wall_ns();
    int64_t steady_ns = clock_steady_ns();
    bool executed = program_run(&program);
    int64_t took_ns = clock_steady_ns() - steady_ns;
    run.ended_ns = clock_wall_ns();
    run.started_ns =
        min_i64(run.started_ns, run.ended_ns - took_ns); /* if the clock stepped back */
    program_allow_interrupt(&program);

    /* The report reads the finished file, which also works if the private daemon has died. */
    disconnect(invocation);
    bool reached = prepared && executed && report(invocation, &run);
    if (reached && *run.db)
        stream_say(stderr, "the database is %s", run.db);
    else if (run.db_is_made_up)
        (void)unlink(run.db);
    program_end_alike(&program);
}
