/* The TLS port for queries from other machines, and who is let in. The loop's thread only.
 *
 * Whoever can reach the port can connect, so strangers are bounded apart from those who have shown
 * a certificate and asked something, and can keep none of them out. */
#ifndef DAEMON_REMOTE_GATEWAY_H
#define DAEMON_REMOTE_GATEWAY_H

#include "daemon/query/server.h"
#include "daemon/settings.h"

struct gateway;

/* The server must outlive it. */
int gateway_open(struct mailbox *mailbox, struct server *server, const struct settings *settings,
                 struct gateway **out, struct error *error);

/* Reads the certificates again. If that fails the old ones stay. If the CA file has changed, the
 * open connections end, since they may no longer be trusted. */
int gateway_reload(struct gateway *gateway, const struct settings *settings, struct error *error);

/* Interrupts the running queries and waits for them. Not from inside the loop. */
void gateway_close(struct gateway *gateway);

#endif
