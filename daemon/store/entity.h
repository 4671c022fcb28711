/* What a stored launch refers to, as a reader holds it in memory.
 *
 * Every text is valid UTF-8. One that is not known is NULL, and a number UNKNOWN. */
#ifndef DAEMON_STORE_ENTITY_H
#define DAEMON_STORE_ENTITY_H

#include "gpu/arch.h"
#include "proto/record.h"

/* The numbers are stored. */
enum process_state {
    PROCESS_RUNNING = 0,
    PROCESS_CLOSED = 1,
    PROCESS_EXITED = 2,
    PROCESS_NO_GOODBYE = 3,
};

static inline const char *process_state_name(enum process_state state)
{
    switch (state) {
    case PROCESS_RUNNING:
        return "running";
    case PROCESS_CLOSED:
        return "closed";
    case PROCESS_EXITED:
        return "exited";
    default:
        return "no_goodbye";
    }
}

struct process {
    int64_t id;     /* never shown, since it would tell of other users' processes */
    int64_t number; /* among its user's, from 1 */
    int64_t uid;
    int64_t pid;
    int64_t rank;
    const char *job;
    const char *slurm_job; /* these three by its cgroups */
    const char *pod;
    const char *container;
    const char *command;
    const char *host; /* the node's name, or what an import declared */
    const char *node; /* where it is stored; only in an export of several nodes */
    const char *source;
    const char *note; /* on how it is captured, or why it is not */
    bool imported;
    enum process_state state;
    int64_t connected_ns; /* when kstatd first and last heard from it */
    int64_t seen_ns;
};

/* One process on one GPU. */
struct track {
    int64_t id;
    const struct process *process;
    int64_t gpu_id; /* UNKNOWN, like all that follows, for launches that named no GPU */
    const char *gpu_uuid;
    const char *gpu_name;
    const char *gpu_arch;
    int64_t gpu_index;
    struct gpu_limits limits;
    const struct gpu_arch *arch; /* NULL unless kstat knows the architecture */
};

struct kernel {
    int64_t id;
    const char *raw_name;
    const char *name; /* demangled; the same pointer as raw_name where that is all there is */
};

struct kernel_shape {
    int64_t id;
    const struct kernel *kernel;
    struct shape shape;
};

/* A launch with all that it refers to. */
struct launch_view {
    const struct launch *launch;
    const struct kernel_shape *shape;
    const struct track *track;
};

#endif
