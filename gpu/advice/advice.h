/* Advice: what holds a workload back and what to try, ranked by the GPU time that it touches.
 *
 * A rule says nothing where one of its inputs is not known, and never says what a change would
 * gain. docs/advice.md has the rules and their thresholds. */
#ifndef GPU_ADVICE_ADVICE_H
#define GPU_ADVICE_ADVICE_H

#include "base/buf.h"
#include "gpu/advice/workload.h"

/* What touches less of the kernels' time than this is not worth a line. */
#define ADVICE_SHARE_MIN 0.005

enum {
    ADVICE_KERNELS_NAMED = 3,
};

struct advice {
    const char *rule; /* "small_grid" */

    /* The kernels with the most time in it, and that time; NULL after the last. */
    const struct workload_kernel *kernels[ADVICE_KERNELS_NAMED];
    int64_t kernel_ns[ADVICE_KERNELS_NAMED];
    int64_t kernel_count;
    const struct workload_shape *shape; /* the one that the evidence describes, or NULL */

    int64_t launches;
    int64_t total_ns;
    int64_t idle_ns; /* gaps that belong to it */
    bool estimated;  /* the last three were scaled up from a part of the launches */

    const char *severity; /* of a finding in the code, or else NULL */
    bool vital;           /* it is shown however little time it touches */

    struct buf evidence; /* sentences */
    struct buf change;
};

/* A zeroed one is empty. It borrows the workload that it is about. */
struct advice_list {
    struct advice *items;
    size_t count;
    size_t capacity;
    int64_t minor;            /* findings that advice_rank() left out */
    int64_t communication_ns; /* of kernels that no rule judges */
};

void advice_free(struct advice *advice);
void advice_list_free(struct advice_list *list);

/* Appends what the rules find. Returns 0 or -ENOMEM. */
int advice_apply_rules(struct advice_list *list, const struct workload *workload);

/* Takes over the texts, also when it fails with -ENOMEM. */
int advice_append(struct advice_list *list, struct advice *advice);

/* Puts what touches the most time first, and leaves out what touches next to none. */
void advice_rank(struct advice_list *list, const struct workload *workload);

/* The time of its kernels and of its gaps. */
int64_t advice_touched_ns(const struct advice *advice);

/* Counts launches of a kernel in. Once for each kernel. */
void advice_touch(struct advice *advice, const struct workload_kernel *kernel, int64_t launches,
                  int64_t total_ns);

#endif
