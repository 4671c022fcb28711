/* The file in which rocprofv3 lists the CPUs and GPUs, which it calls agents. */
#ifndef CTL_IMPORT_ROCPROF_AGENTS_H
#define CTL_IMPORT_ROCPROF_AGENTS_H

#include "ctl/import/reading.h"

/* The ways in which a trace names an agent. */
enum agent_naming {
    AGENT_BY_NODE,    /* 4 */
    AGENT_BY_LOGICAL, /* "Agent 4" */
    AGENT_BY_GPU,     /* "GPU 0" */
    AGENT_NAMINGS,
};

struct agent {
    int32_t numbers[AGENT_NAMINGS];
    char arch[32];
    char name[128];
    int32_t compute_units;
    int32_t wave_size;
};

struct agents {
    struct agent *gpus;
    size_t count;
    size_t capacity;
};

/* Reads X_agent_info.csv if the trace is X_kernel_trace.csv. Where there is none the list is empty,
 * and where it cannot be read there is also a warning. The caller frees `gpus`. */
struct agents agents_read_beside(struct reading *reading);

/* NULL if there is no such GPU. */
const struct agent *agents_find(const struct agents *agents, enum agent_naming naming,
                                int64_t number);

#endif
