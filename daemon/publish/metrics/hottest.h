/* The series of the hottest kernels of jobs, and of the shapes by which GPUs are compared.
 *
 * Each launch is in exactly one kernel series: its kernel's, its job's `unseated`, or `retired`,
 * which takes over the count of a series that ends. So they add up to the total, and none goes
 * down. A kernel that comes back has a later `round`, which makes it a new series. */
#ifndef DAEMON_PUBLISH_METRICS_HOTTEST_H
#define DAEMON_PUBLISH_METRICS_HOTTEST_H

#include "daemon/publish/metrics/census.h"
#include "daemon/publish/metrics/podium.h"

enum {
    HOTTEST_SHAPES = 16,
    SHAPE_GPUS_MAX = 16,
};

/* What metrics need to know of a kernel. */
struct kernel_facts {
    uint64_t id; /* a hash of its raw name, and so the same on every node */
    bool waits;  /* for other ranks, so its time says nothing of its own GPU */
    char labels[];
};

/* And of a shape on one model of GPU. */
struct shape_facts {
    const struct kernel_facts *kernel; /* NULL: it stands for many */
    uint64_t id;        /* the same on every node; 0 if its time cannot be compared between GPUs */
    double theoretical; /* or UNKNOWN */
};

/* A seat of either podium. */
struct hot_series {
    struct seat seat;
    struct job_series *job;
    char *labels;
    struct sums sums; /* of a kernel */
    struct shape_cell {
        const struct usage_series *usage; /* NULL: free */
        double launches;
        double time_ns;
    } cells[]; /* SHAPE_GPUS_MAX, of a shape */
};

/* A zeroed one is empty, and has no seats. */
struct hottest {
    struct podium kernels;
    struct podium shapes;
    struct sums retired;
};

static inline struct hot_series *hot_series_at(const struct podium *podium, size_t place)
{
    return (struct hot_series *)podium->seats[place];
}

/* With no kernels there are no shapes either, so that no name is shown. */
void hottest_set_limit(struct hottest *hottest, size_t kernels_max);

/* `launch` is the sums of one. */
void hottest_count(struct hottest *hottest, struct usage_series *usage,
                   const struct shape_facts *shape, const struct sums *launch);

/* Those of jobs that have launched nothing since that time give way to any other. */
void hottest_cool(struct hottest *hottest, int64_t elapsed_ns, int64_t since_ns);

/* A census_expiry_fn. */
void hottest_expire(void *context, struct usage_series *usage);

void hottest_free(struct hottest *hottest);

#endif
