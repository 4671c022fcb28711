/* Making rollups hourly: the segments of a track's cells in one hour become one. The cells stay, so
 * counts and busy time are still known by the minute. */
#ifndef DAEMON_STORE_HOURLY_H
#define DAEMON_STORE_HOURLY_H

#include "daemon/store/editor.h"

int hourly_fold(struct editor *editor, int64_t track_id, int64_t hour);

#endif
