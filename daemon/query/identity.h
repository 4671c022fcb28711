/* How every answer names a process. */
#ifndef DAEMON_QUERY_IDENTITY_H
#define DAEMON_QUERY_IDENTITY_H

#include <jansson.h>

#include "daemon/store/entity.h"

/* A row of the keys that say which process it is, and then those of `more`, which it takes. NULL if
 * that is, or when out of memory. */
json_t *identity_row(const struct process *process, json_t *more);

#endif
