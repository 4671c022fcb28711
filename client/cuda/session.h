/* What the wrappers of one process share: the driver and one client, each made at its first use. */
#ifndef CLIENT_CUDA_SESSION_H
#define CLIENT_CUDA_SESSION_H

#include <kstat/kstat.h>
#include <stdbool.h>

#include "driver/cuda.h"

/* Every call in it is NULL if there is no driver. */
const struct cuda *session_driver(void);

/* Whether launches are not to be recorded: the injection has them, the client is paused or could
 * not be opened, or this is a forked child. It opens nothing. */
bool session_only_forwards(void);

/* Only once the driver has answered a call, so that our exit handler runs before the driver's.
 * NULL if launches are only forwarded. */
struct kstat_client *session_open(void);

/* As kstat_cu_flush(). */
int session_flush(int timeout_ms);

#endif
