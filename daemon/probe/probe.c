#include "daemon/probe/probe.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/array.h"
#include "daemon/environment.h"
#include "daemon/log.h"
#include "daemon/task.h"

static void finish(struct probe *probe)
{
    const struct survey *survey = &probe->survey;
    uv_timer_stop(&probe->deadline);
    (void)close(probe->socket);
    probe->state = PROBE_DONE;

    if (survey->outcome == SURVEY_FOUND)
        log_line(LOG_LEVEL_INFO, "the node has %zu GPU%s", survey->count,
                 survey->count == 1 ? "" : "s");
    else
        log_line(survey->outcome == SURVEY_FAILED ? LOG_LEVEL_WARNING : LOG_LEVEL_INFO,
                 "listing only the GPUs that processes name: %s", survey->failure);
}

static void fail(struct probe *probe, const char *what, const char *detail)
{
    struct survey *survey = &probe->survey;
    memset(survey, 0, sizeof(*survey));
    survey->outcome = SURVEY_FAILED;
    (void)snprintf(survey->failure, sizeof(survey->failure), "the child that asks the driver %s%s",
                   what, detail);
    finish(probe);
}

/* The child shares its memory with a driver, so its texts are not trusted to end. */
static bool receive(struct probe *probe)
{
    struct survey *survey = &probe->survey;
    if (recv(probe->socket, survey, sizeof(*survey), MSG_DONTWAIT) != sizeof(*survey))
        return false;
    survey->failure[sizeof(survey->failure) - 1] = '\0';
    for (struct device *at = survey->devices; at < survey->devices + SURVEY_DEVICES_MAX; at++)
        at->name[sizeof(at->name) - 1] = at->arch[sizeof(at->arch) - 1] = '\0';
    return survey->outcome <= SURVEY_FAILED && survey->count <= SURVEY_DEVICES_MAX;
}

static void on_child_exit(uv_process_t *child, int64_t status, int signal_number)
{
    struct probe *probe = CONTAINER_OF(child, struct probe, child);
    uv_close((uv_handle_t *)child, NULL);
    if (probe->state != PROBE_RUNNING)
        return;
    if (signal_number)
        fail(probe, "died: ", strsignal(signal_number));
    else if (status != 0 || !receive(probe))
        fail(probe, "ended with no result", "");
    else
        finish(probe);
}

/* One that is stuck inside the driver may take long to die, so the outcome does not wait for it. */
static void on_deadline(uv_timer_t *deadline)
{
    struct probe *probe = CONTAINER_OF(deadline, struct probe, deadline);
    (void)uv_process_kill(&probe->child, SIGKILL);
    fail(probe, "did not finish within --probe-timeout", "");
}

static int spawn(struct probe *probe, uv_loop_t *loop, int socket)
{
    char argument[] = PROBE_ARGUMENT;
    char *argv[] = {program_invocation_short_name, argument, NULL};
    uv_stdio_container_t streams[3] = {{.flags = UV_INHERIT_FD, .data.fd = socket}};
    uv_process_options_t options = {
        .exit_cb = on_child_exit,
        .file = "/proc/self/exe",
        .args = argv,
        .env = environment_for_children(),
        .flags = UV_PROCESS_DETACHED,
        .stdio_count = ARRAY_LEN(streams),
        .stdio = streams,
    };
    return uv_spawn(loop, &probe->child, &options);
}

void probe_start(struct probe *probe, uv_loop_t *loop, int64_t timeout_ns)
{
    probe->state = PROBE_RUNNING;
    uv_timer_init(loop, &probe->deadline);
    uv_update_time(loop);
    uv_timer_start(&probe->deadline, on_deadline, (uint64_t)(timeout_ns / NS_PER_MS), 0);

    /* The socket holds the whole survey, so it is read only once the child has ended. */
    int ends[2] = {-1, -1};
    int rc = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0
                 ? uv_translate_sys_error(errno)
                 : spawn(probe, loop, ends[1]);
    probe->socket = ends[0];
    (void)close(ends[1]);
    if (rc < 0)
        fail(probe, "could not be started: ", uv_strerror(rc));
}

void probe_stop(struct probe *probe)
{
    if (probe->state != PROBE_RUNNING)
        return;
    probe->state = PROBE_OFF;
    uv_timer_stop(&probe->deadline);
    (void)uv_process_kill(&probe->child, SIGKILL);
    (void)close(probe->socket);
}

const char *probe_outcome(const struct probe *probe, const struct survey **survey)
{
    static const char *const words[] = {
        [SURVEY_FOUND] = "found",
        [SURVEY_NO_DRIVER] = "no_driver",
        [SURVEY_NO_GPU] = "no_gpu",
        [SURVEY_FAILED] = "failed",
    };
    enum probe_state state = probe->state;
    *survey = state == PROBE_DONE ? &probe->survey : NULL;
    return *survey ? words[(*survey)->outcome] : state == PROBE_RUNNING ? "running" : "off";
}

void probe_serve(void)
{
    static struct survey survey;
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);

    /* All of the node's GPUs, in the order of the PCI bus, which is also nvidia-smi's. */
    (void)unsetenv("CUDA_VISIBLE_DEVICES");
    (void)setenv("CUDA_DEVICE_ORDER", "PCI_BUS_ID", 1);
    survey_take(&survey);

    /* The driver's exit handlers would be one more place to hang. */
    _exit(send(STDIN_FILENO, &survey, sizeof(survey), MSG_DONTWAIT) == sizeof(survey) ? 0 : 1);
}
