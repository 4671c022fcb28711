/* The daemon's life: its event loop, signals and reloads, and what it tells systemd. */
#ifndef DAEMON_SERVICE_H
#define DAEMON_SERVICE_H

#include "daemon/settings.h"

/* Returns 0 after SIGTERM or SIGINT, or for a private daemon after its standard input has ended. */
int service_run(struct settings *settings, struct error *error);

#endif
