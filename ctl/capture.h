/* What stands between a CUDA program and its capture, as far as `run` and `doctor` both need it. */
#ifndef CTL_CAPTURE_H
#define CTL_CAPTURE_H

#include <limits.h>

#include "base/buf.h"
#include "base/error.h"
#include "driver/cuda.h"
#include "driver/survey.h"

#define SURVEY_ARGUMENT "--survey"

/* What is wrong, and what to do about it. Neither ends with a full stop. */
struct obstacle {
    struct error what;
    struct error fix;
};

/* These return false, with the obstacle set, if a program started now would not be captured. */
bool capture_is_allowed(const char *socket_dir, struct obstacle *obstacle);
bool capture_find_library(char path[PATH_MAX], struct obstacle *obstacle);

/* The GPUs that such a program would see. A child asks the driver. */
void capture_survey(int64_t timeout_ns, struct survey *survey);

/* That child's main(). */
int capture_serve_survey(void);

/* A job name that no other has: "20250630-031200-3fa9c2" after the prefix. */
void capture_make_up_job(const char *prefix, char job[LABEL_MAX + 1]);

#endif
