/* The parts of `doctor` that load NVIDIA's libraries or the injection. Each runs in a child, since
 * any of them can hang or crash. */
#ifndef CTL_DOCTOR_TRIALS_H
#define CTL_DOCTOR_TRIALS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

#define TRIAL_ARGUMENT "--trial"
#define TRIAL_KERNEL "kstat_doctor"

struct trial {
    bool passed;
    struct error failure;

    /* Of trial_cupti() only. */
    char path[PATH_MAX];
    int major; /* 0: none was loaded */
    uint32_t api_version;
    uint32_t result; /* of subscribing to it */
};

/* Whether the library loads and has its entry point, which is not called. */
void trial_library(const char *library, int64_t timeout_ns, struct trial *trial);

/* Which CUPTI the injection would find, and whether it starts. */
void trial_cupti(int64_t timeout_ns, struct trial *trial);

/* Runs TRIAL_KERNEL once on the first GPU, in a process that has the injection. */
void trial_launch(const char *library, const char *socket_dir, const char *job, int64_t timeout_ns,
                  struct trial *trial);

/* The child's main(), with the arguments after TRIAL_ARGUMENT. */
int trial_serve(int count, char **arguments);

#endif
