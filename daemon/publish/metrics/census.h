/* The GPUs and jobs that have series, within caps, and for how long. Times are steady. */
#ifndef DAEMON_PUBLISH_METRICS_CENSUS_H
#define DAEMON_PUBLISH_METRICS_CENSUS_H

#include "base/buf.h"
#include "daemon/publish/metrics/busy_union.h"
#include "daemon/publish/metrics/sums.h"
#include "daemon/store/entity.h"
#include "driver/survey.h"

#define UNKNOWN_GPU "unknown"
#define OTHER_GPUS "other"
#define OTHER_JOBS "(other jobs)"

enum {
    CENSUS_GPUS_MAX = 64, /* beside those that the driver lists */
};

struct gpu_series {
    struct gpu_series *next;
    char uuid[UUID_TEXT_SIZE]; /* or one of the two words above */
    char *labels;
    bool surveyed;
    size_t usages;

    double launches;
    struct busy_union busy;
    int64_t launched_ns;
};

struct job_series {
    struct job_series *next;
    char *labels;
    int64_t uid;   /* UNKNOWN for OTHER_JOBS */
    uint64_t salt; /* no other job has had it */
    size_t usages;
    int64_t launched_ns;

    struct sums unseated; /* the kernels that have no series of their own */
    int64_t round;        /* how many of its kernels and shapes have lost theirs */
};

/* One job on one GPU. */
struct usage_series {
    struct usage_series *next;
    struct job_series *job;
    struct gpu_series *gpu;
    bool comparable; /* it is one job on one GPU */
    int64_t processes;
    int64_t unobserved; /* of those */
    int64_t left_ns;    /* when the last one ended */

    struct sums sums;
    struct busy_union busy;
    int64_t launched_ns;
};

/* A zeroed one is empty, and has room for no job. */
struct census {
    struct gpu_series *gpus;
    struct job_series *jobs;
    struct usage_series *usages;
    size_t usages_max; /* beside those of OTHER_JOBS */
    uint64_t salts;
    size_t union_bytes; /* for each busy union; 0 until the first sweep */
};

/* What a process says of itself on a GPU. The texts are the caller's. */
struct claim {
    int64_t uid; /* UNKNOWN: one of OTHER_JOBS */
    const char *job_labels;
    const char *uuid;
    const char *gpu_labels;
};

void census_put_job_labels(struct buf *list, const struct process *process);
void census_put_gpu_labels(struct buf *list, const char *uuid, int64_t index, const char *name);

/* The GPUs of the node have series from here on, with the driver's index and name. */
void census_adopt(struct census *census, const struct survey *survey);

/* Counts one more process, in the usage that it claims or else in one of OTHER_JOBS or OTHER_GPUS.
 * NULL without memory. The usage lasts at least until census_leave(). */
struct usage_series *census_join(struct census *census, const struct claim *claim);
void census_leave(struct usage_series *usage, int64_t now_ns);

/* Whether it stands for more than the process claimed. */
bool census_is_folded(const struct usage_series *usage);

/* Called before a usage is freed. Its job goes with it if `usages` is now 0. */
typedef void census_expiry_fn(void *context, struct usage_series *usage);

/* Frees the usages that have had no process since that time, and what only they needed. */
void census_expire(struct census *census, int64_t since_ns, census_expiry_fn *tell, void *context);

/* Shares the memory for spans among the unions that are growing. */
void census_share_spans(struct census *census, int64_t now_ns);

/* All have left. */
void census_free(struct census *census);

#endif
