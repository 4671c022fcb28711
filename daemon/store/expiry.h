/* Retention's last step for any data: deleting it with its totals, and noting that it was there. */
#ifndef DAEMON_STORE_EXPIRY_H
#define DAEMON_STORE_EXPIRY_H

#include "daemon/store/writer.h"

/* `early_ns` is the age clock if the data goes for want of room, and UNKNOWN if it goes for age. */

/* A process that has ended goes with its last hour. */
int expiry_remove_hour(struct writer *writer, int64_t track_id, int64_t hour, int64_t early_ns);
int expiry_remove_process(struct writer *writer, int64_t process_id, int64_t early_ns);

#endif
