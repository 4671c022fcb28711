#include "daemon/ingest/naming.h"

#include <stdlib.h>

#include "base/array.h"
#include "daemon/ingest/demangler.h"
#include "daemon/log.h"
#include "proto/wire.h"

enum {
    /* What one batch may cost the others. Past either, the rest of its names stay raw. */
    RUNAWAYS_MAX = 8,
    DEMANGLED_BYTES_MAX = 8 * 1024 * 1024,
};

struct naming {
    struct demangler *demangler;
    struct task_queue queue;
    pthread_t thread;
    bool failing;
};

struct budget {
    int runaways;
    size_t bytes;
};

static char *demangle(struct naming *naming, const struct wire_text *name, struct budget *spent)
{
    if (spent->runaways >= RUNAWAYS_MAX || spent->bytes >= DEMANGLED_BYTES_MAX ||
        !demangler_wants(name->data, name->len))
        return NULL;

    struct buf out = {0};
    int rc = demangler_run(naming->demangler, name->data, name->len, &out);
    bool failing = rc < 0 && rc != -EINVAL && rc != -E2BIG;
    if (failing && !naming->failing)
        log_line(LOG_LEVEL_WARNING, "cannot demangle: %s; names are shown as recorded",
                 strerror(-rc));
    naming->failing = failing;
    spent->runaways += failing || rc == -E2BIG;
    spent->bytes += out.len;

    char *demangled = rc == 0 && out.len ? strndup(out.data, out.len) : NULL;
    buf_free(&out);
    return demangled;
}

static void name_batch(struct naming *naming, struct naming_job *job)
{
    struct bytes in = bytes_over(job->data, job->len);
    struct wire_header header;
    struct wire_record record;
    struct budget spent = {0};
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
}

static void *name_until_stopped(void *argument)
{
    struct naming *naming = argument;
    struct task *tasks;

    while (task_queue_take(&naming->queue, WAIT_FOREVER, &tasks)) {
        while (tasks) {
            struct task *task = tasks;
            tasks = task->next;
            name_batch(naming, CONTAINER_OF(task, struct naming_job, done));
            task->run(task);
        }
    }
    return NULL;
}

static void free_naming(struct naming *naming)
{
    if (naming->demangler)
        demangler_close(naming->demangler);
    task_queue_destroy(&naming->queue);
    free(naming);
}

int naming_start(struct naming **out)
{
    struct naming *naming = calloc(1, sizeof(*naming));
    if (!naming)
        return -ENOMEM;
    task_queue_init(&naming->queue);

    int rc = demangler_open(&naming->demangler);
    if (rc == 0)
        rc = -pthread_create(&naming->thread, NULL, name_until_stopped, naming);
    if (rc < 0) {
        free_naming(naming);
        return rc;
    }
    pthread_setname_np(naming->thread, "naming");
    *out = naming;
    return 0;
}

void naming_stop(struct naming *naming)
{
    task_queue_close(&naming->queue);
    pthread_join(naming->thread, NULL);
    free_naming(naming);
}

void naming_submit(struct naming *naming, struct naming_job *job)
{
    task_queue_push(&naming->queue, &job->done);
}

void naming_job_free(struct naming_job *job)
{
    for (size_t i = 0; i < job->count; i++)
        free(job->names[i]);
    free(job->names);
    job->names = NULL;
    job->count = 0;
}
