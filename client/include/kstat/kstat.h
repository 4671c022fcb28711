/* libkstat: records GPU kernel launches and sends them to kstatd. See libkstat(3).
 *
 * Calls return 0 or a negative errno, leave errno alone and never print. One client may be shared
 * by all threads and stays usable in a forked child.
 *
 * Start every struct from its _INIT macro. That marks the optional fields as unknown and sets
 * `size`, by which a later library knows what this program was compiled against. */
#ifndef KSTAT_KSTAT_H
#define KSTAT_KSTAT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An optional number that is not known. It is reported as null, never as 0. */
#define KSTAT_UNKNOWN (-1)

/* As a start time: the moment of the call. */
#define KSTAT_NOW INT64_MIN

/* A longer kernel name is cut, and ends in a hash of the whole so that it stays distinct. */
#define KSTAT_NAME_MAX 65536

struct kstat_client;

/* A process that ran elsewhere or earlier, whose launches are being replayed.
 *
 * Such a client waits for room where another would drop, and the same launches in the same order
 * under the same id are stored once however often they are sent. Record from one thread, and end
 * with a kstat_flush() that succeeds: otherwise kstatd reports the import as incomplete. */
struct kstat_import {
    size_t size;
    uint8_t id[16];
    const char *command; /* these three as the recording declares them */
    const char *host;
    int32_t pid;

    /* A stretch in which whole CUDA graphs stand as single launches. Coverage reports that their
     * kernels are missing. Both 0: there is none. */
    int64_t graphs_since_ns;
    int64_t graphs_until_ns;
};

/* clang-format off */
#define KSTAT_IMPORT_INIT {sizeof(struct kstat_import), {0}, NULL, NULL, KSTAT_UNKNOWN, 0, 0}
/* clang-format on */

struct kstat_options {
    size_t size;
    const char *socket_dir;            /* NULL: $KSTAT_SOCKET_DIR, then /run/kstat */
    const char *job;                   /* NULL: $KSTAT_JOB, then what the scheduler set */
    const char *source;                /* where the launches come from; NULL: "api" */
    const struct kstat_import *import; /* NULL: the launches are this process's own */
    size_t buffer_bytes;               /* 0: $KSTAT_BUFFER_SIZE, then the default */
    int32_t rank;                      /* KSTAT_UNKNOWN: what the launcher set, if anything */
};

/* clang-format off */
#define KSTAT_OPTIONS_INIT {sizeof(struct kstat_options), NULL, NULL, NULL, NULL, 0, KSTAT_UNKNOWN}
/* clang-format on */

/* kstat_gpu.flags: the UUID is one that kstat made up, in an earlier recording. */
#define KSTAT_GPU_MADE_UP 1U

struct kstat_gpu {
    size_t size;
    uint8_t uuid[16]; /* all 0: not known, and the GPU gets an id that is marked as made up */
    const char *name; /* "NVIDIA H100 80GB HBM3" */
    const char *arch; /* "sm_90"; theoretical occupancy is computed from it */
    uint32_t flags;
    int32_t index; /* as this process numbers its GPUs */
    int32_t sm_count;
    int32_t warp_size;
    int32_t threads_per_sm;
    int32_t blocks_per_sm;
    int32_t registers_per_sm;
    int32_t registers_per_block;
    int32_t shared_bytes_per_sm;
    int32_t shared_bytes_per_block; /* the most that a kernel can opt in to */
};

/* clang-format off */
#define KSTAT_GPU_INIT                                                                  \
    {sizeof(struct kstat_gpu), {0}, NULL, NULL, 0, KSTAT_UNKNOWN, KSTAT_UNKNOWN,        \
     KSTAT_UNKNOWN, KSTAT_UNKNOWN, KSTAT_UNKNOWN, KSTAT_UNKNOWN, KSTAT_UNKNOWN,         \
     KSTAT_UNKNOWN, KSTAT_UNKNOWN}
/* clang-format on */

/* kstat_launch.flags: `stream` says nothing. */
#define KSTAT_STREAM_UNKNOWN 1U

struct kstat_launch {
    size_t size;

    /* The shape: what is the same each time the kernel is launched this way. */
    const char *name; /* mangled or not; it need not outlive the call */
    uint32_t grid[3]; /* all 0: not known. The same for block and cluster */
    uint32_t block[3];
    uint32_t cluster[3];
    int32_t static_shared_bytes;
    int32_t dynamic_shared_bytes;
    int32_t shared_bytes;         /* their sum, for a source that does not know both parts */
    int32_t registers;            /* of one thread */
    int32_t local_bytes;          /* of one thread */
    double theoretical_occupancy; /* 0 to 1; used where kstatd cannot compute it */

    /* This one launch. */
    uint64_t stream;
    int64_t start_ns; /* since the Unix epoch */
    int64_t duration_ns;
    int64_t correlation_id;
    double achieved_occupancy; /* 0 to 1; only if it was measured */
    uint32_t gpu;              /* from kstat_register_gpu(); 0: not known */
    uint32_t graph_id;         /* 0: not part of a graph */
    uint32_t flags;
};

/* clang-format off */
#define KSTAT_LAUNCH_INIT                                                               \
    {sizeof(struct kstat_launch), NULL, {1, 1, 1}, {1, 1, 1}, {0, 0, 0}, KSTAT_UNKNOWN, \
     KSTAT_UNKNOWN, KSTAT_UNKNOWN, KSTAT_UNKNOWN, KSTAT_UNKNOWN, KSTAT_UNKNOWN, 0,      \
     KSTAT_NOW, KSTAT_UNKNOWN, KSTAT_UNKNOWN, KSTAT_UNKNOWN, 0, 0, 0}
/* clang-format on */

/* Launches of this process; a forked child starts from 0. */
struct kstat_counters {
    size_t size;
    uint64_t recorded;       /* accepted */
    uint64_t stored;         /* of those, acknowledged by kstatd */
    uint64_t already_stored; /* of those, stored by an earlier run of the same import */
    uint64_t dropped;        /* no room */
    uint64_t refused;        /* impossible records */
    uint64_t connections;    /* how often kstatd was reached */
};

/* clang-format off */
#define KSTAT_COUNTERS_INIT {sizeof(struct kstat_counters), 0, 0, 0, 0, 0, 0}
/* clang-format on */

/* Succeeds whether or not a daemon is running, and does not wait for one. `options` may be NULL. */
int kstat_open(struct kstat_client **client, const struct kstat_options *options);

/* Sends what is left, waiting at most a second, and frees the client. No other thread may be using
 * it. A process that exits without closing gets the same second. */
void kstat_close(struct kstat_client *client);

/* Never blocks. Returns 0, -ENOBUFS (dropped and counted) or -EINVAL (an impossible record). */
int kstat_record(struct kstat_client *client, const struct kstat_launch *launch);

/* The faster pair: the first reads only the shape in `launch`, the second only the rest.
 * A handle lasts as long as the client, also in a forked child. */
int kstat_register_shape(struct kstat_client *client, const struct kstat_launch *launch,
                         uint32_t *shape);
int kstat_record_shape(struct kstat_client *client, uint32_t shape,
                       const struct kstat_launch *launch);

/* Gives the value for kstat_launch.gpu. The same description gives the same handle. */
int kstat_register_gpu(struct kstat_client *client, const struct kstat_gpu *gpu, uint32_t *handle);

/* Returns 0 once everything recorded before the call is stored, or -ETIMEDOUT. A negative
 * `timeout_ms` waits without limit. */
int kstat_flush(struct kstat_client *client, int timeout_ms);

/* While a client is disabled, recording returns 0 and keeps nothing. kstatd learns of the pause. */
int kstat_disable(struct kstat_client *client);
int kstat_enable(struct kstat_client *client);

int kstat_get_counters(struct kstat_client *client, struct kstat_counters *counters);

/* The library's release, such as "0.1.0". */
const char *kstat_version(void);

#ifdef __cplusplus
}
#endif

#endif
