#include "daemon/store/writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "daemon/faults.h"
#include "daemon/store/age.h"
#include "daemon/store/space.h"
#include "daemon/store/transaction.h"

#define IDLE_NS NS_PER_SECOND

/* The disk's free space changes with no word to the writer. It is read after each transaction,
 * before one unless the reading is fresh, and now and then while there are none. Polls that write
 * nothing count as none. */
#define FRESH_NS (20 * NS_PER_MS)
#define MEASURE_PERIOD_NS (5 * NS_PER_SECOND)

/* How long launches wait for retention to make room before their senders are told to try later. */
#define HOLD_NS (5 * NS_PER_SECOND)

enum {
    WAL_BYTES_A_JOB = 64 * 1024,
    PART_MIN = 2048,
};

struct writer {
    struct space space;
    struct task_thread thread;
    int64_t age_offset_ns;
    _Atomic int64_t working_since_ns; /* 0 while it waits for jobs */
    atomic_bool limits_changed;

    struct task *held; /* jobs that wait for room, oldest first */
    int64_t held_since_ns;
    int64_t tidy_ns;
    int64_t measured_ns;

    pthread_mutex_t lock;
    struct error failure; /* empty while all is well */
    struct room_limits limits;
    struct room room;
    void (*on_pressure)(void *context);
    void *pressure_context;
};

static void measure(struct writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    struct room_limits limits = writer->limits;
    writer->limits_changed = false;
    pthread_mutex_unlock(&writer->lock);

    space_measure(&writer->space, &limits);

    pthread_mutex_lock(&writer->lock);
    writer->room = writer->space.room;
    if (writer->on_pressure && writer->room.now.used > writer->room.aim)
        writer->on_pressure(writer->pressure_context);
    pthread_mutex_unlock(&writer->lock);
    writer->working_since_ns = writer->measured_ns = clock_steady_ns();
}

static void note_health(struct writer *writer, const char *why)
{
    const char *path = store_path(writer->space.store);
    if (!why[0] && !writer->failure.text[0])
        return;

    pthread_mutex_lock(&writer->lock);
    error_format(&writer->failure, "%s", why);
    pthread_mutex_unlock(&writer->lock);

    struct error news;
    error_format(&news, "writing to %s again", path);
    if (why[0])
        fault_raise(FAULT_WRITE, "cannot write to %s: %s; launches wait in their processes", path,
                    why);
    else
        fault_clear(FAULT_WRITE, news.text);
}

/* Takes the next jobs that go into one transaction. Those that must wait for room are held. */
static struct task *take_group(struct writer *writer, struct task **jobs, int64_t count_max)
{
    bool admitting = room_admits(&writer->space.room);
    struct task *group = NULL;
    struct task **end = &group;
    struct task **held_end = &writer->held;
    while (*held_end)
        held_end = &(*held_end)->next;

    for (int64_t count = 0; *jobs && count < count_max;) {
        struct task *task = *jobs;
        const struct write_job *job = write_job_of(task);
        if (job->outside && group)
            break;
        *jobs = task->next;
        task->next = NULL;
        if (job->grows && !admitting) {
            *held_end = task;
            held_end = &task->next;
            continue;
        }
        *end = task;
        end = &task->next;
        count = job->outside ? count_max : count + 1;
    }
    return group;
}

static bool are_polls(struct task *jobs)
{
    for (struct task *task = jobs; task; task = task->next)
        if (!write_job_of(task)->polls)
            return false;
    return jobs != NULL;
}

static void put_before(struct task *group, struct task **jobs)
{
    struct task *last = group;
    while (last->next)
        last = last->next;
    last->next = *jobs;
    *jobs = group;
}

static bool halve(struct write_job *job)
{
    size_t part = job->part ? job->part : job->size;
    if (part <= PART_MIN)
        return false;
    job->part = part / 2;
    job->left_out += part - job->part;
    return true;
}

/* Ends the jobs of the group, except for those that have a part to go. */
static void finish_or_go_on(struct task *group, struct task **jobs)
{
    for (struct task *task; (task = group);) {
        struct write_job *job = write_job_of(task);
        group = task->next;
        task->next = NULL;
        if (job->status == 0 && job->left_out) {
            job->part = min_size(job->part, job->left_out);
            job->left_out -= job->part;
            put_before(task, jobs);
        } else {
            task->run(task);
        }
    }
}

static void work_through(struct writer *writer, struct task *jobs)
{
    int64_t count_max = writer->space.room.wal / WAL_BYTES_A_JOB;
    for (struct task *group; (group = take_group(writer, &jobs, count_max));) {
        struct outcome outcome = transaction_run(&writer->space, group);
        if (outcome.wrote || outcome.failure.text[0] || !are_polls(group))
            measure(writer);
        if (outcome.too_large && (group->next || halve(write_job_of(group)))) {
            put_before(group, &jobs);
            count_max = 1;
            continue;
        }

        /* A commit of nothing succeeds on a full disk too, and so may one that deletes, or
         * that is a small part of its job. */
        bool mended =
            outcome.wrote && room_admits(&writer->space.room) && !write_job_of(group)->left_out;
        if (outcome.failure.text[0] || mended)
            note_health(writer, outcome.failure.text);
        if (outcome.wrote)
            writer->tidy_ns = clock_steady_ns() + IDLE_NS;
        finish_or_go_on(group, &jobs);
    }
}

static void refuse_held(struct writer *writer)
{
    const struct room *room = &writer->space.room;
    note_health(writer, room->budget < room->max_size
                            ? "the disk is full, but for what min-free keeps free"
                            : "no room could be made within max-size");
    for (struct task *task = writer->held; task; task = task->next)
        write_job_of(task)->status = -ENOSPC;
    task_run_all(writer->held);
    writer->held = NULL;
}

static void take_turn(struct writer *writer, struct task *jobs)
{
    int64_t fresh_ns = are_polls(jobs) && !writer->held ? MEASURE_PERIOD_NS : FRESH_NS;
    if (writer->limits_changed || clock_steady_ns() - writer->measured_ns > fresh_ns)
        measure(writer);
    if (writer->held)
        put_before(writer->held, &jobs);
    writer->held = NULL;
    if (room_admits(&writer->space.room))
        writer->held_since_ns = 0;
    work_through(writer, jobs);

    int64_t now_ns = clock_steady_ns();
    if (writer->held && !writer->held_since_ns)
        writer->held_since_ns = now_ns;
    if (writer->held && now_ns - writer->held_since_ns >= HOLD_NS)
        refuse_held(writer);

    /* Jobs that write nothing keep coming while any process is connected, and are no activity. */
    if (now_ns >= writer->tidy_ns || space_owes(&writer->space)) {
        bool more = space_give_back(&writer->space);
        writer->tidy_ns = more ? now_ns : WAIT_FOREVER;
        measure(writer);
    }
}

static int64_t time_to_wait_ns(const struct writer *writer)
{
    if (writer->held)
        return room_admits(&writer->space.room) ? 0 : HOLD_NS / 20;
    return min_i64(writer->tidy_ns - clock_steady_ns(), MEASURE_PERIOD_NS);
}

static void *write_until_stopped(void *argument)
{
    struct writer *writer = argument;
    struct task *jobs;
    while (task_queue_take(&writer->thread.queue, time_to_wait_ns(writer), &jobs)) {
        writer->working_since_ns = clock_steady_ns();
        take_turn(writer, jobs);
        writer->working_since_ns = 0;
    }
    if (writer->held)
        refuse_held(writer);

    int64_t deadline_ns = clock_steady_ns() + IDLE_NS;
    while (space_give_back(&writer->space) && clock_steady_ns() < deadline_ns)
        measure(writer);
    return NULL;
}

static void free_writer(struct writer *writer)
{
    space_close(&writer->space);
    pthread_mutex_destroy(&writer->lock);
    free(writer);
}

int writer_start(struct store *store, struct writer **out)
{
    struct writer *writer = calloc(1, sizeof(*writer));
    int rc = writer ? age_load(store_writing(store), &writer->age_offset_ns) : -ENOMEM;
    if (rc == 0)
        rc = space_open(&writer->space, store);
    if (rc < 0) {
        free(writer);
        return rc;
    }
    writer->age_offset_ns -= clock_steady_ns();
    writer->tidy_ns = clock_steady_ns() + IDLE_NS;
    pthread_mutex_init(&writer->lock, NULL);
    measure(writer);
    writer->working_since_ns = 0;

    rc = task_thread_start(&writer->thread, "writer", write_until_stopped, writer);
    if (rc < 0) {
        free_writer(writer);
        return rc;
    }
    *out = writer;
    return 0;
}

void writer_stop(struct writer *writer)
{
    task_thread_stop(&writer->thread);
    free_writer(writer);
}

void writer_submit(struct writer *writer, struct write_job *job)
{
    task_queue_push(&writer->thread.queue, &job->done);
}

void writer_limit_room(struct writer *writer, const struct room_limits *limits)
{
    pthread_mutex_lock(&writer->lock);
    writer->limits = *limits;
    writer->limits_changed = true;
    writer->room = room_plan(limits, &writer->room.now);
    pthread_mutex_unlock(&writer->lock);
}

void writer_watch_room(struct writer *writer, void (*on_pressure)(void *context), void *context)
{
    pthread_mutex_lock(&writer->lock);
    writer->on_pressure = on_pressure;
    writer->pressure_context = context;
    pthread_mutex_unlock(&writer->lock);
}

struct room writer_room(struct writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    struct room room = writer->room;
    pthread_mutex_unlock(&writer->lock);
    return room;
}

int64_t writer_age_ns(const struct writer *writer)
{
    return clock_steady_ns() + writer->age_offset_ns;
}

bool writer_is_failing(struct writer *writer, struct error *why)
{
    pthread_mutex_lock(&writer->lock);
    *why = writer->failure;
    pthread_mutex_unlock(&writer->lock);
    return why->text[0] != '\0';
}

bool writer_is_stuck(struct writer *writer, int64_t limit_ns)
{
    int64_t since_ns = writer->working_since_ns;
    return since_ns && clock_steady_ns() - since_ns > limit_ns;
}
