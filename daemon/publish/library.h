/* A shared library that is loaded when it is first needed. Linked, it and those behind it would
 * slow every start of kstatd: as the demangler, as the probe, and for each `kstatctl --db`. */
#ifndef DAEMON_PUBLISH_LIBRARY_H
#define DAEMON_PUBLISH_LIBRARY_H

#include <stddef.h>

#include "base/error.h"

struct library_call {
    const char *name;
    size_t offset; /* of its pointer in the caller's table */
};

struct library {
    const char *file;
    const char *wanted; /* what to install */
    const struct library_call *calls;
    size_t call_count;
};

/* Fills `table`. The library is never unloaded. */
int library_load(const struct library *library, void *table, struct error *error);

#endif
