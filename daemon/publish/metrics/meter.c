#include "daemon/publish/metrics/meter.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/array.h"
#include "daemon/publish/metrics/facts.h"
#include "daemon/publish/metrics/holder.h"

enum {
    /* The launches of any more are counted, but they hold no GPU. */
    HOLDERS_MAX = 8192,
};

struct meter {
    /* The writer's own. */
    struct idmap holders; /* by producer */
    struct facts facts;
    struct entries scratch;
    struct counted_launch *counted; /* those of one track stand together */
    size_t counted_capacity;

    _Atomic int64_t kernels_max;
    _Atomic int64_t usages_max;
    _Atomic int64_t expire_ns;

    pthread_mutex_t lock;
    const struct probe *probe; /* NULL once its survey is adopted */
    struct activity activity;
};

struct meter *meter_open(const struct probe *probe)
{
    struct meter *meter = calloc(1, sizeof(*meter));
    if (!meter)
        return NULL;
    meter->probe = probe;
    pthread_mutex_init(&meter->lock, NULL);
    return meter;
}

void meter_close(struct meter *meter)
{
    meter_forget_store(meter);
    activity_free(&meter->activity);
    entries_free(&meter->scratch);
    free(meter->counted);
    pthread_mutex_destroy(&meter->lock);
    free(meter);
}

void meter_set_limits(struct meter *meter, const struct activity_limits *limits)
{
    meter->kernels_max = limits->kernels;
    meter->usages_max = limits->usages;
    meter->expire_ns = limits->expire_ns;
}

/* Returns the steady time, which so never goes back from one holder of the lock to the next. */
static int64_t lock_activity(struct meter *meter)
{
    pthread_mutex_lock(&meter->lock);
    activity_set_limits(
        &meter->activity,
        &(struct activity_limits){meter->kernels_max, meter->usages_max, meter->expire_ns});

    const struct survey *survey = meter->probe ? probe_survey(meter->probe) : NULL;
    if (survey) {
        census_adopt(&meter->activity.census, survey);
        meter->probe = NULL;
    }
    return clock_steady_ns();
}

static void release(struct meter *meter, uint64_t producer, struct gpu_holder *holder)
{
    idmap_remove(&meter->holders, producer);
    holder_leave(holder, lock_activity(meter));
    pthread_mutex_unlock(&meter->lock);
}

/* A removal moves a later slot into the place of the one removed. */
void meter_depart(struct meter *meter, uint32_t connection)
{
    for (size_t i = 0; i < meter->holders.capacity;) {
        struct idmap_slot slot = meter->holders.slots[i];
        struct gpu_holder *holder = slot.pointer;
        if (holder && (!connection || holder->connection == connection))
            release(meter, slot.key, holder);
        else
            i++;
    }
}

void meter_forget_store(struct meter *meter)
{
    meter_depart(meter, 0);
    idmap_free(&meter->holders);
    facts_clear(&meter->facts);
}

/* Fills `counted` track by track, and each GPU's `arrived`. */
static int look_up(struct meter *meter, struct db *db, struct gpu_holder *holder,
                   struct entries *entries)
{
    if (entries_sort(entries, &meter->scratch) < 0 ||
        array_reserve(&meter->counted, &meter->counted_capacity, entries->count,
                      sizeof(*meter->counted)) < 0)
        return -ENOMEM;
    for (size_t i = 0; i < entries->count; i++)
        if (!holder_need_gpu(holder, db, entries->items[i].track_id))
            return -ENOMEM;

    facts_trim(&meter->facts);
    size_t filled = 0;
    for (size_t g = 0; g < holder->count; g++) {
        struct held_gpu *gpu = &holder->gpus[g];
        size_t before = filled;
        for (size_t i = 0; i < entries->count && filled < entries->count; i++) {
            const struct launch *launch = &entries->items[i].launch;
            if (entries->items[i].track_id == gpu->track.id)
                meter->counted[filled++] =
                    (struct counted_launch){launch, facts_of_shape(&meter->facts, db, launch->shape,
                                                                   &gpu->track, gpu->model)};
        }
        gpu->arrived = filled - before;
    }
    return 0;
}

/* `holder` is NULL if there was no memory to look its launches up. */
static void add_to_series(struct meter *meter, struct gpu_holder *holder,
                          const struct receipt *receipt)
{
    struct activity *activity = &meter->activity;
    struct instant now = {lock_activity(meter), clock_wall_ns()};
    activity_sweep(activity, now.steady_ns);
    for (size_t cause = 0; cause < HOLE_CAUSES; cause++)
        activity->dropped[cause] += (double)receipt->dropped[cause];

    if (holder)
        holder_join(holder, &activity->census, now.steady_ns);
    for (size_t g = 0, done = 0; holder && done < receipt->entries.count; g++) {
        const struct held_gpu *gpu = &holder->gpus[g];
        activity_count(activity, gpu->usage, meter->counted + done, gpu->arrived, now);
        done += gpu->arrived;
    }
    for (size_t i = 0; !holder && i < receipt->entries.count; i++) {
        struct counted_launch launch = {&receipt->entries.items[i].launch, &facts_of_many_shapes};
        activity_count(activity, NULL, &launch, 1, now);
    }
    pthread_mutex_unlock(&meter->lock);
}

void meter_count(struct meter *meter, struct db *db, struct receipt *receipt, uint32_t connection)
{
    struct gpu_holder *holder = idmap_get_pointer(&meter->holders, receipt->producer);
    if (holder && holder->process_id != receipt->process_id) {
        release(meter, receipt->producer, holder);
        holder = NULL;
    }

    bool remembered = holder != NULL;
    if (holder && receipt->has_holes)
        holder_read_gaps(holder, db);
    if (!holder && receipt->process_id && (receipt->running || receipt->entries.count))
        holder = holder_load(db, receipt->process_id);
    bool looked_up = holder && look_up(meter, db, holder, &receipt->entries) == 0;
    add_to_series(meter, looked_up ? holder : NULL, receipt);
    if (!holder)
        return;

    holder->connection = connection;
    if (!remembered && meter->holders.count < HOLDERS_MAX)
        remembered = idmap_put_pointer(&meter->holders, receipt->producer, holder) == 0;
    if (!remembered || !receipt->running || holder->uid == UNKNOWN)
        release(meter, receipt->producer, holder);
}

void meter_show(struct meter *meter, struct buf *out)
{
    activity_show(&meter->activity, lock_activity(meter), out);
    pthread_mutex_unlock(&meter->lock);
}
