#include "bench/calls.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/hash.h"
#include "bench/bench.h"

enum {
    HASH_DIGITS = 16
};

struct caller {
    pthread_t thread;
    const struct tracer *tracer;
    int64_t steps;
    struct workload_cursor cursor;
    struct step step;
    int64_t total_ns;
    int64_t timed_calls;
    int64_t cpu_ns;
};

/* A shorter name is repeated and a longer one cut. Its hash at the end keeps it distinct. */
static void fit_name(const char *name, char fitted[CALLS_NAME_BYTES + 1])
{
    size_t len = strlen(name);
    size_t at = 0;
    for (; at < CALLS_NAME_BYTES - HASH_DIGITS; at++)
        fitted[at] = name[at % len];
    snprintf(fitted + at, HASH_DIGITS + 1, "%016" PRIx64, XXH3_64bits(name, len));
}

/* As in a real program, the shapes of one kernel point to the same text. */
static void describe(struct step *step, const struct tracer *tracer)
{
    static char names[WORKLOAD_SHAPES][CALLS_NAME_BYTES + 1];
    for (uint32_t i = 0; i < WORKLOAD_SHAPES; i++) {
        char name[WORKLOAD_NAME_SIZE];
        struct kstat_launch *launch = &step->launches[i];
        *launch = workload_describe(i, name);
        fit_name(launch->name, names[i]);
        uint32_t first = 0;
        while (strcmp(names[first], names[i]) != 0)
            first++;
        launch->name = names[first];
        step->handles[i] = tracer->get_handle ? tracer->get_handle(tracer->context, launch) : i + 1;
    }
}

static void next_step(struct caller *caller)
{
    for (uint32_t i = 0; i < WORKLOAD_SHAPES; i++) {
        workload_next(&caller->cursor);
        const struct kstat_launch *next = &caller->cursor.launch;
        struct kstat_launch *launch = &caller->step.launches[i];
        launch->stream = next->stream;
        launch->start_ns = next->start_ns;
        launch->duration_ns = next->duration_ns;
        launch->correlation_id = next->correlation_id;
        caller->total_ns += next->duration_ns;
    }
}

static int64_t thread_cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static void *call(void *argument)
{
    struct caller *caller = argument;
    const struct tracer *tracer = caller->tracer;
    for (int64_t step = 0; step < caller->steps; step++) {
        if (tracer->wait_for_room)
            tracer->wait_for_room(tracer->context);
        next_step(caller);
        int64_t began_ns = thread_cpu_ns();
        tracer->record(tracer->context, &caller->step);
        if (step >= caller->steps / CALLS_WARM_UP_SHARE) {
            caller->cpu_ns += thread_cpu_ns() - began_ns;
            caller->timed_calls += WORKLOAD_SHAPES;
        }
    }
    return NULL;
}

void calls_run(struct calls *calls, const struct tracer *tracer)
{
    static struct workload workload;
    static struct step step;
    static struct caller callers[CALLS_THREADS_MAX];
    workload_init_step(&workload, calls->steps_each * WORKLOAD_SHAPES, WORKLOAD_SHAPES);
    describe(&step, tracer);

    for (int i = 0; i < calls->threads; i++) {
        callers[i] = (struct caller){.tracer = tracer,
                                     .steps = calls->steps_each,
                                     .cursor = workload_start(&workload, i),
                                     .step = step};
        int rc = pthread_create(&callers[i].thread, NULL, call, &callers[i]);
        if (rc != 0)
            bench_fail("cannot start a thread: %s", strerror(rc));
    }

    int64_t cpu_ns = 0;
    int64_t timed_calls = 0;
    calls->total_ns = 0;
    for (int i = 0; i < calls->threads; i++) {
        pthread_join(callers[i].thread, NULL);
        cpu_ns += callers[i].cpu_ns;
        timed_calls += callers[i].timed_calls;
        calls->total_ns += callers[i].total_ns;
    }
    calls->launches = calls->threads * workload.launches_each;
    calls->call_ns = (double)cpu_ns / (double)timed_calls;
}
