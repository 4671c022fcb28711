/* The metadata events that name, order and describe the tracks of a Chrome trace. */
#ifndef DAEMON_EXPORT_CHROME_TRACKS_H
#define DAEMON_EXPORT_CHROME_TRACKS_H

#include "base/buf.h"
#include "daemon/export/timeline.h"

/* Describes whichever of the pid and the tid is new. Each event has a comma and a newline after
 * it. Returns 0 or -ENOMEM. */
int chrome_tracks_put(struct buf *out, const struct launch_view *view,
                      const struct placement *placement);

#endif
