/* What an Nsight Systems export says about the machine: its clock, processes, ranks and GPUs. Any
 * of the tables may be absent. */
#ifndef CTL_IMPORT_NSYS_TARGET_H
#define CTL_IMPORT_NSYS_TARGET_H

#include "ctl/import/database.h"
#include "ctl/import/recording.h"

struct nsys_target {
    struct recording *recording;
    int64_t start_ns; /* of the session, since the epoch, or UNKNOWN */
    const char *host;
    struct dict commands; /* a global pid -> its label */
    struct dict ranks;    /* a global pid -> its rank in MPI_COMM_WORLD, as an int32_t */
    struct dict gpus;     /* nsys's own number -> the GPU */
    struct dict devices;  /* a pid, or none, and a CUDA device number -> which GPU that is */
    struct dict tracks;   /* a global pid and a CUDA device number -> struct recorded_track */
};

/* Free the target either way. */
int nsys_target_read(struct nsys_target *target, struct database *database,
                     struct recording *recording);
void nsys_target_free(struct nsys_target *target);

/* Finds or adds a process and its GPU. Either number may be UNKNOWN. */
int nsys_target_track(struct nsys_target *target, int64_t global_pid, int64_t device,
                      struct recorded_track *track, struct error *error);

#endif
