/* One line on standard error that shows how far a long job is. Off a terminal it prints nothing. */
#ifndef CTL_OUTPUT_PROGRESS_H
#define CTL_OUTPUT_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress {
    const char *subject; /* borrowed; any bytes */
    bool enabled;
    bool shown;
    int64_t due_ns;
};

struct progress progress_start(const char *subject);

/* Redraws a few times a second, however often it is called. A `total` of 0 is not known, and then
 * `done` is shown as bytes. */
void progress_show(struct progress *progress, const char *verb, uint64_t done, uint64_t total);

/* Wipes the line, so that something else can be printed. */
void progress_clear(struct progress *progress);

#endif
