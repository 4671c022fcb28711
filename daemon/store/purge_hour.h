/* Purging a window from one track's hour. */
#ifndef DAEMON_STORE_PURGE_HOUR_H
#define DAEMON_STORE_PURGE_HOUR_H

#include "daemon/store/purge.h"

/* The cells are all those of the hour. */
int purge_hour_count(struct reader *reader, const struct cells *cells, struct window window,
                     struct purge_count *count);

/* A step, as in removal.h. The reader's connection is the writer's. */
int purge_hour_step(struct reader *reader, const struct cells *cells, struct window window,
                    int64_t rows_max);

#endif
