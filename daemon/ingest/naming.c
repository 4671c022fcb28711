#include "daemon/ingest/naming.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/dict.h"
#include "daemon/environment.h"
#include "daemon/log.h"
#include "daemon/store/allowance.h"
#include "demangler/demangler.h"
#include "proto/wire.h"

enum {
    /* What one batch may cost the others. Past this, the rest of its names stay raw. */
    RUNAWAYS_MAX = 8,

    /* No batch is begun while the results that wait for the writer take more. */
    WAITING_BYTES_MAX = 8 * 1024 * 1024,

    /* Past this, all that is remembered is forgotten. */
    REMEMBERED_BYTES_MAX = 4 * 1024 * 1024,
    REMEMBERED_ENTRY_BYTES = 128,
};

struct naming {
    struct demangler *demangler;
    struct task_thread thread;
    bool failing;

    /* Demangled names by raw name. The ranks of a job all bring the same ones at the same moment,
     * and a trip to the child for each would outlast their patience. */
    struct dict remembered;
    size_t remembered_bytes;

    pthread_mutex_t lock;
    pthread_cond_t freed;
    size_t waiting_bytes;
};

struct spending {
    int runaways;
    size_t bytes;
    size_t bytes_max;
};

static void forget(struct naming *naming)
{
    for (size_t i = 0; i < naming->remembered.count; i++)
        free(*(char **)dict_value(&naming->remembered, i));
    dict_free(&naming->remembered);
    naming->remembered_bytes = 0;
}

/* As demangler_run(). */
static int recall_or_run(struct naming *naming, const struct wire_text *name, struct buf *out)
{
    char **known = dict_find(&naming->remembered, name->data, name->len);
    if (known && *known) {
        buf_puts(out, *known);
        return buf_status(out);
    }
    int rc = demangler_run(naming->demangler, name->data, name->len, out);
    if (rc < 0 || out->len == 0)
        return rc;

    if (naming->remembered_bytes > REMEMBERED_BYTES_MAX)
        forget(naming);
    naming->remembered_bytes += REMEMBERED_ENTRY_BYTES + name->len + out->len;
    known = dict_add(&naming->remembered, name->data, name->len, NULL);
    if (known)
        *known = strndup(out->data, out->len);
    return 0;
}

static char *demangle(struct naming *naming, const struct wire_text *name, struct spending *spent)
{
    if (spent->runaways >= RUNAWAYS_MAX || spent->bytes >= spent->bytes_max ||
        !demangler_wants(name->data, name->len))
        return NULL;

    struct buf out = {0};
    int rc = recall_or_run(naming, name, &out);
    bool failing = rc < 0 && rc != -EINVAL && rc != -E2BIG;
    if (failing && !naming->failing)
        log_line(LOG_LEVEL_WARNING, "cannot demangle: %s; names are shown as recorded",
                 strerror(-rc));
    naming->failing = failing;
    spent->runaways += failing || rc == -E2BIG;
    spent->bytes += out.len;

    bool fits = spent->bytes <= spent->bytes_max;
    char *demangled = rc == 0 && out.len && fits ? strndup(out.data, out.len) : NULL;
    buf_free(&out);
    return demangled;
}

static void name_batch(struct naming *naming, struct naming_job *job)
{
    struct bytes in = bytes_over(job->data, job->len);
    struct wire_header header;
    struct wire_record record;
    struct spending spent = {.bytes_max = allowance_demangled_bytes()};
    size_t capacity = 0;

    (void)wire_read_header(&in, &header);
    while (wire_read(&in, &record) > 0) {
        if (record.type != WIRE_NAME)
            continue;
        if (array_reserve(&job->names, &capacity, job->count + 1, sizeof(*job->names)) < 0) {
            naming_job_free(job);
            return;
        }
        job->names[job->count++] = demangle(naming, &record.name.text, &spent);
    }
    job->bytes = spent.bytes;
    pthread_mutex_lock(&naming->lock);
    naming->waiting_bytes += job->bytes;
    pthread_mutex_unlock(&naming->lock);
}

static void wait_for_room(struct naming *naming)
{
    pthread_mutex_lock(&naming->lock);
    while (naming->waiting_bytes > WAITING_BYTES_MAX)
        pthread_cond_wait(&naming->freed, &naming->lock);
    pthread_mutex_unlock(&naming->lock);
}

static void *name_until_stopped(void *argument)
{
    struct naming *naming = argument;
    struct task *tasks;

    while (task_queue_take(&naming->thread.queue, WAIT_FOREVER, &tasks)) {
        while (tasks) {
            struct task *task = tasks;
            tasks = task->next;
            wait_for_room(naming);
            name_batch(naming, CONTAINER_OF(task, struct naming_job, done));
            task->run(task);
        }
    }
    return NULL;
}

void naming_stop(struct naming *naming)
{
    task_thread_stop(&naming->thread);
    if (naming->demangler)
        demangler_close(naming->demangler);
    forget(naming);
    pthread_cond_destroy(&naming->freed);
    pthread_mutex_destroy(&naming->lock);
    free(naming);
}

int naming_start(struct naming **out)
{
    struct naming *naming = calloc(1, sizeof(*naming));
    if (!naming)
        return -ENOMEM;
    naming->remembered = DICT_OF(char *);
    pthread_mutex_init(&naming->lock, NULL);
    pthread_cond_init(&naming->freed, NULL);

    int rc = demangler_open(environment_for_children(), &naming->demangler);
    if (rc == 0)
        rc = task_thread_start(&naming->thread, "naming", name_until_stopped, naming);
    if (rc < 0)
        naming_stop(naming);
    else
        *out = naming;
    return rc;
}

void naming_submit(struct naming *naming, struct naming_job *job)
{
    job->naming = naming;
    task_queue_push(&naming->thread.queue, &job->done);
}

void naming_job_free(struct naming_job *job)
{
    for (size_t i = 0; i < job->count; i++)
        free(job->names[i]);
    free(job->names);
    job->names = NULL;
    job->count = 0;
    if (!job->bytes)
        return;

    pthread_mutex_lock(&job->naming->lock);
    job->naming->waiting_bytes -= job->bytes;
    pthread_cond_signal(&job->naming->freed);
    pthread_mutex_unlock(&job->naming->lock);
    job->bytes = 0;
}
