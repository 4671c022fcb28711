#include "ctl/nodes/crew.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    THREADS_MAX = 2048,
    STACK_BYTES = 512 * 1024,
};

struct crew {
    size_t count;
    atomic_size_t next;
    crew_job_fn *job;
    void *context;
};

static void *work(void *argument)
{
    struct crew *crew = argument;
    for (size_t index; (index = crew->next++) < crew->count;)
        crew->job(crew->context, index);
    return NULL;
}

/* Threads that finish early take more jobs, so few are started unless nodes are slow. */
void crew_run(size_t count, crew_job_fn *job, void *context)
{
    struct crew crew = {.count = count, .job = job, .context = context};
    pthread_t threads[THREADS_MAX];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    (void)pthread_attr_setstacksize(&attributes, STACK_BYTES);

    size_t started = 0;
    while (started < THREADS_MAX && started + 1 < count && crew.next < count &&
           pthread_create(&threads[started], &attributes, work, &crew) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    (void)work(&crew);
    while (started)
        pthread_join(threads[--started], NULL);
}
