/* What one file holds: its processes and their GPUs in memory, and its launches in a spool.
 * A reader fills it, and replay.h sends it. Texts that are not known are NULL. */
#ifndef CTL_IMPORT_RECORDING_H
#define CTL_IMPORT_RECORDING_H

#include "base/dict.h"
#include "ctl/import/spool.h"
#include "ctl/input/input.h"

enum {
    RECORDING_PROCESSES_MAX = 64 * 1024,
    RECORDING_GPUS_MAX = 128 * 1024, /* each process's counted apart */
};

struct recorded_gpu {
    struct gpu_id id; /* all 0: not known */
    int32_t index;
    const char *name;
    const char *arch;
    struct gpu_limits limits;
};

struct recorded_process {
    uint32_t number; /* from 0, in the order of the file */
    int32_t pid;
    int32_t rank;
    const char *job;
    const char *host;
    const char *command;
    const char *source;
    struct recorded_gpu *gpus; /* a launch's `gpu` counts these from 1 */
    size_t gpu_count;
    size_t gpu_capacity;
    uint64_t launches;
    int64_t graphs_first_ns; /* the stretch with launches that are whole graphs */
    int64_t graphs_end_ns;   /* 0: there are none */
};

/* One process on one of its GPUs, or on none. */
struct recorded_track {
    struct recorded_process *process;
    uint16_t gpu;
};

struct recording {
    const char *format;
    uint8_t digest[DIGEST_SIZE]; /* of the file's content */
    int64_t base_ns;             /* to be added to every start */
    uint64_t launches;
    struct spool *spool;
    struct dict processes; /* of struct recorded_process */
    size_t gpu_count;
    struct dict labels; /* of const char *: each one's own key */
};

extern const struct gpu_limits recording_unknown_limits;

int recording_open(struct recording *recording, struct error *error);
void recording_close(struct recording *recording);

/* Sets `label` to a copy that lasts as long as the recording, of about as much of the text as kstat
 * keeps. An empty text gives NULL. */
int recording_label(struct recording *recording, const char *text, size_t len, const char **label,
                    struct error *error);

/* Finds the process that a reader knows by `key`. A new one has nothing known. */
int recording_process(struct recording *recording, const void *key, size_t key_len,
                      struct recorded_process **process, struct error *error);

/* Sets the track's GPU to the one with this id and index. A new one has nothing else known. */
int recording_gpu(struct recording *recording, const struct gpu_id *id, int32_t index,
                  struct recorded_track *track, struct error *error);

/* The caller has checked that libkstat will take the launch. */
int recording_add(struct recording *recording, struct recorded_track track,
                  const struct launch *launch, const struct shape *shape, const struct buf *name,
                  struct error *error);

#endif
