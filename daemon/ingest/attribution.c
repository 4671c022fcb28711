#include "daemon/ingest/attribution.h"

#include <errno.h>
#include <stdlib.h>

#include "daemon/faults.h"
#include "daemon/procfs.h"

struct attribution {
    struct task_thread thread;
};

/* It is raised only once, or its count would tell every user how many processes the others start.
 */
static void say_hidden(const struct peer *peer)
{
    if (fault_get(FAULT_HIDDEN_PEERS, NULL))
        return;
    if (peer->pid <= 0)
        fault_raise(FAULT_HIDDEN_PEERS,
                    "kstatd cannot see the pids of some processes, so these have no pid, pod or "
                    "container: run it in the host's pid namespace (hostPID: true, --pid=host)");
    else
        fault_raise(FAULT_HIDDEN_PEERS,
                    "kstatd cannot read some processes in /proc, so these have no pod or "
                    "container: give it its pid namespace's /proc, without hidepid or ProtectProc");
}

static struct origin origin_of(const struct peer *peer)
{
    struct origin origin = {0};
    struct buf text = {0};

    int rc = procfs_read_peer(peer, "cgroup", &text);
    if (rc == -EACCES)
        say_hidden(peer);
    if (rc == 0)
        origin = origin_parse(buf_text(&text));

    /* Read each time, since kstatd can be moved after it has started. */
    if (rc == 0 && procfs_read_own("cgroup", &text) == 0) {
        struct origin own = origin_parse(buf_text(&text));
        origin.is_ours = origin_equals(&origin, &own);
    }
    buf_free(&text);
    return origin;
}

static void *attribute_until_stopped(void *argument)
{
    struct attribution *attribution = argument;
    struct task *tasks;

    while (task_queue_take(&attribution->thread.queue, WAIT_FOREVER, &tasks)) {
        while (tasks) {
            struct attribution_job *job = CONTAINER_OF(tasks, struct attribution_job, done);
            tasks = tasks->next;
            job->origin = origin_of(job->peer);
            job->done.run(&job->done);
        }
    }
    return NULL;
}

int attribution_start(struct attribution **out)
{
    struct attribution *attribution = calloc(1, sizeof(*attribution));
    if (!attribution)
        return -ENOMEM;
    int rc = task_thread_start(&attribution->thread, "attribution", attribute_until_stopped,
                               attribution);
    if (rc < 0)
        free(attribution);
    else
        *out = attribution;
    return rc;
}

void attribution_stop(struct attribution *attribution)
{
    task_thread_stop(&attribution->thread);
    free(attribution);
}

void attribution_submit(struct attribution *attribution, struct attribution_job *job)
{
    task_queue_push(&attribution->thread.queue, &job->done);
}
