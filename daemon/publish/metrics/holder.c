#include "daemon/publish/metrics/holder.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "daemon/publish/metrics/facts.h"

#define REJOIN_PERIOD_NS NS_PER_SECOND

static struct held_gpu *find_gpu(const struct gpu_holder *holder, int64_t track_id)
{
    for (size_t i = 0; i < holder->count; i++)
        if (holder->gpus[i].track.id == track_id)
            return &holder->gpus[i];
    return NULL;
}

static void describe_gpu(struct held_gpu *gpu, struct db *db)
{
    struct db_rows rows = db_query(db,
                                   "SELECT uuid, gpu_index, gpu_name, gpu_arch, sm_count, warp_size"
                                   " FROM tracks JOIN gpus ON gpus.id = gpu_id WHERE tracks.id = ?",
                                   DB_ARGS(db_integer(gpu->track.id)));
    const char *uuid = db_next(&rows) ? db_text_at(&rows, 0) : NULL;
    (void)snprintf(gpu->uuid, sizeof(gpu->uuid), "%s", uuid ? uuid : UNKNOWN_GPU);
    if (uuid) {
        census_put_gpu_labels(&gpu->labels, uuid, db_integer_at(&rows, 1), db_text_at(&rows, 2));
        gpu->track.arch = gpu_arch_find(db_text_at(&rows, 3));
        gpu->track.limits.sm_count = (int32_t)db_integer_at(&rows, 4);
        gpu->track.limits.warp_size = (int32_t)db_integer_at(&rows, 5);
    } else {
        census_put_gpu_labels(&gpu->labels, UNKNOWN_GPU, UNKNOWN, NULL);
    }
    (void)db_done(&rows, 0);
    gpu->model = facts_model_of(&gpu->track);
}

struct held_gpu *holder_need_gpu(struct gpu_holder *holder, struct db *db, int64_t track_id)
{
    struct held_gpu *gpu = find_gpu(holder, track_id);
    if (gpu)
        return gpu;
    if (array_reserve(&holder->gpus, &holder->capacity, holder->count + 1, sizeof(*gpu)) < 0)
        return NULL;
    gpu = &holder->gpus[holder->count++];
    *gpu = (struct held_gpu){.track.id = track_id};
    describe_gpu(gpu, db);
    return gpu;
}

/* A duty cycle counts also during its turns, which can be too short for any scrape to see. */
void holder_read_gaps(struct gpu_holder *holder, struct db *db)
{
    int64_t found;
    if (db_value_of(db,
                    "SELECT 1 FROM holes WHERE process_id = ?"
                    " AND (cause = ? OR cause IN (?, ?) AND last_ns = ?) LIMIT 1",
                    DB_ARGS(db_integer(holder->process_id), db_integer(HOLE_DUTY_CYCLE),
                            db_integer(HOLE_PAUSE), db_integer(HOLE_NOT_CAPTURING),
                            db_integer(HOLE_OPEN)),
                    &found) == 0)
        holder->unobserved = found == 1;
}

struct gpu_holder *holder_load(struct db *db, int64_t process_id)
{
    struct gpu_holder *holder = calloc(1, sizeof(*holder));
    if (!holder)
        return NULL;
    holder->process_id = process_id;
    holder->uid = UNKNOWN;

    const struct db_value *key = DB_ARGS(db_integer(process_id));
    struct db_rows rows = db_query(db, "SELECT uid, job, pod FROM processes WHERE id = ?", key);
    if (db_next(&rows)) {
        holder->uid = db_integer_at(&rows, 0);
        census_put_job_labels(&holder->labels, &(struct process){.uid = holder->uid,
                                                                 .job = db_text_at(&rows, 1),
                                                                 .pod = db_text_at(&rows, 2)});
    }
    (void)db_done(&rows, 0);

    /* After a restart of kstatd, a process that has gone idle holds what it held. */
    rows = db_query(db,
                    "SELECT id FROM tracks WHERE process_id = ?"
                    " AND EXISTS (SELECT 1 FROM cells WHERE track_id = tracks.id)",
                    key);
    while (db_next(&rows))
        (void)holder_need_gpu(holder, db, db_integer_at(&rows, 0));
    (void)db_done(&rows, 0);
    holder_read_gaps(holder, db);
    return holder;
}

static void leave_usage(const struct gpu_holder *holder, struct held_gpu *gpu, int64_t steady_ns)
{
    if (!gpu->usage)
        return;
    gpu->usage->unobserved -= holder->counted_unobserved;
    census_leave(gpu->usage, steady_ns);
    gpu->usage = NULL;
}

static void join_usage(struct gpu_holder *holder, struct held_gpu *gpu, struct census *census)
{
    struct claim claim = {holder->uid, buf_text(&holder->labels), gpu->uuid,
                          buf_text(&gpu->labels)};
    if (holder->labels.failed || gpu->labels.failed)
        return;
    gpu->usage = census_join(census, &claim);
    if (gpu->usage)
        gpu->usage->unobserved += holder->counted_unobserved;
}

void holder_join(struct gpu_holder *holder, struct census *census, int64_t steady_ns)
{
    bool retries = steady_ns - holder->joined_ns >= REJOIN_PERIOD_NS;
    if (retries)
        holder->joined_ns = steady_ns;
    for (size_t i = 0; i < holder->count; i++) {
        struct held_gpu *gpu = &holder->gpus[i];
        if (gpu->usage && retries && census_is_folded(gpu->usage))
            leave_usage(holder, gpu, steady_ns);
        if (!gpu->usage)
            join_usage(holder, gpu, census);
        if (gpu->usage)
            gpu->usage->unobserved += holder->unobserved - holder->counted_unobserved;
    }
    holder->counted_unobserved = holder->unobserved;
}

void holder_leave(struct gpu_holder *holder, int64_t steady_ns)
{
    for (size_t i = 0; i < holder->count; i++) {
        leave_usage(holder, &holder->gpus[i], steady_ns);
        buf_free(&holder->gpus[i].labels);
    }
    buf_free(&holder->labels);
    free(holder->gpus);
    free(holder);
}
