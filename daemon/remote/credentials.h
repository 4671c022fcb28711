/* The node's own certificate and its CA, as the settings name them. */
#ifndef DAEMON_REMOTE_CREDENTIALS_H
#define DAEMON_REMOTE_CREDENTIALS_H

#include "daemon/settings.h"
#include "tls/context.h"

int credentials_load(struct tls_context *context, const struct settings *settings,
                     struct error *error);

/* Whether the files would do. */
int credentials_check(const struct settings *settings, struct error *error);

/* Raises the fault while the certificate is near its end or past it, and clears it otherwise. */
void credentials_watch(const struct tls_context *context, int64_t now_ns);

#endif
