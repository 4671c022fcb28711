/* The GPUs that the driver shows to a process, or why it shows none.
 *
 * cuInit has no inverse, can hang, and keeps device files open, which blocks a GPU reset. So only a
 * short-lived child takes a survey. It holds no pointers, and goes to the parent as it is. */
#ifndef DRIVER_SURVEY_H
#define DRIVER_SURVEY_H

#include "driver/device.h"

enum {
    SURVEY_DEVICES_MAX = 128,
};

enum survey_outcome {
    SURVEY_FOUND,     /* at least one GPU */
    SURVEY_NO_DRIVER, /* no library, or one that cannot be used */
    SURVEY_NO_GPU,
    SURVEY_FAILED,
};

struct survey {
    enum survey_outcome outcome;
    unsigned result;    /* the driver's error, or CUDA_OK */
    char failure[512];  /* for a person, unless the outcome is SURVEY_FOUND */
    int driver_version; /* the CUDA that it supports: 12040 for 12.4. 0: not known */
    size_t count;
    struct device devices[SURVEY_DEVICES_MAX]; /* by the driver's ordinal */
};

/* Calls cuInit, with no injection: it takes CUDA_INJECTION64_PATH out of the environment. */
void survey_take(struct survey *survey);

/* The ordinal of the GPU whose UUID has this text, or UNKNOWN. Either argument may be NULL. */
int64_t survey_find(const struct survey *survey, const char *uuid);

/* The text of a device's UUID. Returns false if the driver gave none. */
bool survey_uuid(const struct survey *survey, size_t ordinal, char text[UUID_TEXT_SIZE]);

#endif
