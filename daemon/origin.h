/* Where a process runs, as its cgroups tell, and the job that follows from that. No I/O. */
#ifndef DAEMON_ORIGIN_H
#define DAEMON_ORIGIN_H

#include "proto/wire.h"

/* Each is empty if the process is in none. */
struct origin {
    char slurm_job[24]; /* its number; or since Slurm 26.05, "s" and 13 letters and digits */
    char pod[37];       /* the uid of a Kubernetes pod */
    char container[65];
    bool is_ours; /* kstatd is in the very same ones, so they tell no job from another */
};

/* From the text of /proc/PID/cgroup. Of nested ones the outermost counts, since a process may be
 * free to name those within; but a pod's container counts before one that holds the pod. */
struct origin origin_parse(const char *cgroups);

bool origin_equals(const struct origin *a, const struct origin *b);

/* The job to file a process under. It points into an argument, and is empty if there is none. */
struct wire_text origin_job(const struct origin *origin, const struct wire_process *declared);

#endif
