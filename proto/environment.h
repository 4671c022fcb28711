/* The variables that libkstat obeys and that kstatctl must read in the same way. */
#ifndef PROTO_ENVIRONMENT_H
#define PROTO_ENVIRONMENT_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/parse_time.h"

#define OFF_FILE_NAME "off" /* in the socket folder; it keeps the injection from starting */
#define DUTY_ON_MIN_NS (100 * NS_PER_MS)

/* NULL if the variable is empty, or if the program is set-uid. */
static inline const char *environment_value(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

static inline bool environment_is_disabled(void)
{
    static const char *const no[] = {"0", "false", "no", "off"};
    const char *value = environment_value("KSTAT_DISABLE");
    for (size_t i = 0; value && i < ARRAY_LEN(no); i++)
        if (strcasecmp(value, no[i]) == 0)
            return false;
    return value != NULL;
}

/* What the user, the scheduler or the launcher calls the job, or NULL. */
static inline const char *environment_job(void)
{
    const char *job = environment_value("KSTAT_JOB");
    if (!job)
        job = environment_value("SLURM_JOB_ID");
    if (job)
        return job;
    job = environment_value("TORCHELASTIC_RUN_ID");
    return job && strcmp(job, "none") != 0 ? job : NULL; /* torchrun's word for a run with no id */
}

/* A value of KSTAT_DUTY, "10s/60s": on for the first, in every period of the second. */
static inline bool environment_parse_duty(const char *text, int64_t *on_ns, int64_t *period_ns)
{
    char on[32] = "";
    size_t len = strcspn(text, "/");
    if (len >= sizeof(on) || !text[len])
        return false;
    memcpy(on, text, len);
    return parse_duration(on, on_ns) == 0 && parse_duration(text + len + 1, period_ns) == 0 &&
           *on_ns >= DUTY_ON_MIN_NS && *on_ns <= *period_ns;
}

#endif
