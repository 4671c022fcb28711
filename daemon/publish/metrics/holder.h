/* A running process, and the GPUs that it holds: those on which it has launched a kernel. The
 * injection describes every GPU that a process can see, so having a track is not enough. */
#ifndef DAEMON_PUBLISH_METRICS_HOLDER_H
#define DAEMON_PUBLISH_METRICS_HOLDER_H

#include "daemon/publish/metrics/census.h"
#include "daemon/store/db.h"

struct held_gpu {
    struct track track; /* only id, arch and limits */
    uint32_t model;
    char uuid[UUID_TEXT_SIZE];
    struct buf labels;
    struct usage_series *usage; /* NULL until it has joined one */
    size_t arrived;             /* launches in the batch that is being counted */
};

struct gpu_holder {
    int64_t process_id;
    uint32_t connection;
    int64_t uid; /* UNKNOWN if its row could not be read */
    struct buf labels;
    struct held_gpu *gpus;
    size_t count;
    size_t capacity;

    bool unobserved;
    bool counted_unobserved; /* in its usages */
    int64_t joined_ns;
};

/* These read the store and touch no series. The first two return NULL without memory. */
struct gpu_holder *holder_load(struct db *db, int64_t process_id);
struct held_gpu *holder_need_gpu(struct gpu_holder *holder, struct db *db, int64_t track_id);
void holder_read_gaps(struct gpu_holder *holder, struct db *db);

/* Makes the census agree with the holder. One that was folded tries again now and then. */
void holder_join(struct gpu_holder *holder, struct census *census, int64_t steady_ns);

/* Frees it. */
void holder_leave(struct gpu_holder *holder, int64_t steady_ns);

#endif
