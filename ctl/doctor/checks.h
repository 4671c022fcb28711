/* The checks of `doctor`. ctl/commands/doctor.c has their order, and what each one needs. */
#ifndef CTL_DOCTOR_CHECKS_H
#define CTL_DOCTOR_CHECKS_H

#include "ctl/capture.h"
#include "ctl/command.h"

#define DOCTOR_JOB_PREFIX "kstat-doctor-"

/* How long a process of ours may take to show in kstatd. */
#define ARRIVAL_NS (5 * NS_PER_SECOND)
#define ARRIVAL_POLL_US 50000

enum verdict {
    VERDICT_OK,
    VERDICT_WARNING,
    VERDICT_FAILED,
    VERDICT_SKIPPED,
};

/* What the checks so far have learned. */
struct examination {
    struct invocation *invocation;
    const char *socket_dir;
    int64_t timeout_ns; /* for one child */
    int64_t pauses;
    struct survey survey;
    char library[PATH_MAX];
};

/* Each sets `what` to what it found, and after a warning or a failure also `fix`. */
typedef enum verdict check_fn(struct examination *examination, struct obstacle *finding);

/* service.c */
check_fn check_daemon, check_query_socket, check_ingest_socket, check_switch, check_pauses;

/* gpu.c */
check_fn check_driver, check_gpus, check_injection, check_cupti, check_launch;

static inline enum verdict check_fails(struct obstacle *finding, const char *fix)
{
    error_format(&finding->fix, "%s", fix);
    return VERDICT_FAILED;
}

#endif
