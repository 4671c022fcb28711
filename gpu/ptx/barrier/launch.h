/* A made-up launch: a block, two of its threads, and a number for everything that the PTX does not
 * say. The same program and number of a launch always give the same one. */
#ifndef GPU_PTX_BARRIER_LAUNCH_H
#define GPU_PTX_BARRIER_LAUNCH_H

#include "gpu/ptx/barrier/sample.h"
#include "gpu/ptx/subject.h"

enum {
    PTX_LANDMARKS_MAX = 32,
};

/* What the launches of one function have in common. */
struct ptx_launches {
    const struct ptx_subject *subject;
    int64_t landmarks[PTX_LANDMARKS_MAX]; /* constants that it compares with */
    uint32_t landmark_count;
    bool reads_rows; /* %tid.y or %tid.z */
};

struct ptx_launch {
    const struct ptx_launches *launches;
    uint64_t seed;
    uint32_t scale; /* most unknown numbers are at most this */
    int32_t block[3];
    int32_t threads[2][3];
};

/* Takes note of the subject, or of a function that it calls. */
void ptx_launches_study(struct ptx_launches *launches, const struct ptx_function *function);

struct ptx_launch ptx_launch_make(const struct ptx_launches *launches, uint32_t number);

/* The unknown number that `key` stands for. */
uint64_t ptx_launch_unknown(const struct ptx_launch *launch, uint64_t key);

/* A special register such as %tid.x, in thread 0 or 1. */
struct ptx_sample ptx_launch_special(const struct ptx_launch *launch, int thread, const char *name);

/* The PTX_FROM_* trait of a special register, or 0. */
uint32_t ptx_special_source(const char *name);

/* Its place in the block, by which threads are grouped in warps. */
uint32_t ptx_launch_rank(const struct ptx_launch *launch, int thread);

/* Makes one key of two. */
uint64_t ptx_launch_key(uint64_t a, uint64_t b);

#endif
