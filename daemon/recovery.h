/* Watches an unattended store for the two things that only opening it anew can mend: damage, and a
 * disk that was too full or too broken to start on. The loop's thread only. */
#ifndef DAEMON_RECOVERY_H
#define DAEMON_RECOVERY_H

#include <uv.h>

#include "daemon/store/store.h"

struct recovery;

int recovery_start(uv_loop_t *loop, struct store *store, struct recovery **out);

/* Whether the store should now be closed and opened again. */
bool recovery_is_due(const struct recovery *recovery);

/* For a start that failed: whether the reason is damage. It looks at once, on this thread. */
bool recovery_blames_damage(struct recovery *recovery);

/* Runs the loop until a check that is under way has been interrupted. */
void recovery_stop(struct recovery *recovery);

#endif
