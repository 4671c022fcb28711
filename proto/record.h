/* What kstat records, as libkstat, kstatd and kstatctl all understand it.
 *
 * An optional number is UNKNOWN when it is not known. Zero always means zero, except in the
 * dimensions of a shape, where a launch can never have it. */
#ifndef PROTO_RECORD_H
#define PROTO_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/clock.h"

#define UNKNOWN (-1)

#define DEFAULT_SOCKET_DIR "/run/kstat"
#define INGEST_SOCKET_NAME "ingest.sock"
#define QUERY_SOCKET_NAME "query.sock"

/* "kstd", in the header of every kstat database. */
#define DATABASE_APPLICATION_ID 0x6b737464

/* What stands for every name past a limit. */
#define FOLDED_NAME "(other kernels)"

/* The name of a launch that is the run of a whole graph. */
#define GRAPH_LAUNCH_NAME "(CUDA graph)"

#define DURATION_MAX_NS (366 * NS_PER_DAY)

enum {
    KERNEL_NAME_MAX = 64 * 1024,
    LABEL_MAX = 255,         /* job, command, host, source, GPU name and architecture */
    HANDLE_MAX = 1 << 20,    /* names and shapes of one producer */
    GPU_HANDLE_MAX = 1024,   /* GPUs of one producer */
    OCCUPANCY_ONE = 1000000, /* achieved occupancy counts millionths */
    UUID_SIZE = 16,
    UUID_TEXT_SIZE = 48,
};

enum launch_flag {
    LAUNCH_STREAM_UNKNOWN = 1 << 0,
};

/* The same 48 bytes in a client's pool, on the wire and in a decoded chunk. */
struct launch {
    int64_t start_ns;
    int64_t duration_ns; /* or UNKNOWN */
    uint64_t stream;
    int64_t correlation_id; /* or UNKNOWN */
    uint32_t shape;         /* a producer's handle; in the store, the shape's id */
    uint32_t graph_id;      /* 0: not part of a graph, as far as is known */
    int32_t achieved;       /* millionths, or UNKNOWN */
    uint16_t gpu;           /* a producer's handle; 0: not known. In the store, 0 */
    uint16_t flags;         /* enum launch_flag */
};
_Static_assert(sizeof(struct launch) == 48, "a launch has no padding");

enum shape_flag {
    SHAPE_FOLDED = 1 << 0, /* stands for many shapes, past a limit on their number */
};

/* How a kernel was launched. It has no padding, so it can be hashed and compared as bytes. */
struct shape {
    uint32_t grid[3]; /* all 0: not known. The same for block and cluster */
    uint32_t block[3];
    uint32_t cluster[3];
    int32_t shared_bytes; /* static plus dynamic; some sources know only this sum */
    int32_t static_shared_bytes;
    int32_t dynamic_shared_bytes;
    int32_t registers;   /* of one thread */
    int32_t local_bytes; /* of one thread */
    uint32_t flags;      /* enum shape_flag */
    uint32_t reserved;   /* 0 */
    double occupancy;    /* theoretical, as the producer gave it, or UNKNOWN */
};
_Static_assert(sizeof(struct shape) == 72, "a shape has no padding");

/* Each is UNKNOWN or positive. */
struct gpu_limits {
    int32_t sm_count;
    int32_t warp_size;
    int32_t threads_per_sm;
    int32_t blocks_per_sm;
    int32_t registers_per_sm;
    int32_t registers_per_block;
    int32_t shared_bytes_per_sm;
    int32_t shared_bytes_per_block; /* the most that a kernel can opt in to */
};

struct gpu_id {
    uint8_t uuid[UUID_SIZE];
    bool made_up; /* the source gave no UUID */
};

/* Why a stretch of a process is not whole. The numbers are stored and sent. */
enum hole_cause {
    HOLE_OTHER = 0,       /* a cause that this version does not know */
    HOLE_BUFFER_FULL = 1, /* libkstat had no room */
    HOLE_SOURCE_DROP = 2, /* lost before libkstat saw them */
    HOLE_PAUSE = 3,
    HOLE_DUTY_CYCLE = 4,
    HOLE_NO_GOODBYE = 5,    /* set by kstatd: the process went away without closing */
    HOLE_ROLLED_BACK = 6,   /* set by kstatd: acknowledged, but not in this copy of the database */
    HOLE_GRAPH_LEVEL = 7,   /* a graph is one launch, and the kernels in it are not seen */
    HOLE_NOT_CAPTURING = 8, /* capture could not start, or was lost or given up */
    HOLE_EXPIRED = 9,       /* set by kstatd: deleted by retention, totals and all */
    HOLE_PURGED = 10,       /* set by kstatd: deleted on request */
    HOLE_CAUSES,
};

#define HOLE_OPEN INT64_MAX

struct hole {
    int64_t first_ns;
    int64_t last_ns; /* inclusive; HOLE_OPEN while it lasts */
    int64_t dropped; /* launches known to be missing; 0 where they were not counted */
    uint32_t cause;  /* enum hole_cause */
};

static inline bool launch_is_valid(const struct launch *launch)
{
    return launch->start_ns >= 0 && launch->duration_ns >= UNKNOWN &&
           launch->duration_ns <= DURATION_MAX_NS &&
           launch->start_ns < INT64_MAX - (launch->duration_ns > 0 ? launch->duration_ns : 0) &&
           launch->correlation_id >= UNKNOWN && launch->achieved >= UNKNOWN &&
           launch->achieved <= OCCUPANCY_ONE;
}

/* When the launch ended; its start if it was not timed. */
static inline int64_t launch_end_ns(const struct launch *launch)
{
    return launch->start_ns + (launch->duration_ns > 0 ? launch->duration_ns : 0);
}

/* Among other things: when both parts of shared memory are known, `shared_bytes` is their sum. */
bool shape_is_valid(const struct shape *shape);

bool gpu_limits_are_valid(const struct gpu_limits *limits);
bool hole_is_valid(const struct hole *hole);

/* The word for a cause in JSON: "buffer_full". */
const char *hole_cause_name(uint32_t cause);

/* "GPU-" as nvidia-smi prints it, or "made-up-", then 8-4-4-4-12 hexadecimal digits. */
void gpu_id_format(const struct gpu_id *id, char text[UUID_TEXT_SIZE]);

/* Reads that form, also with "MIG-" or no prefix. Returns 0 or -EINVAL. */
int gpu_id_parse(const char *text, struct gpu_id *id);

#endif
