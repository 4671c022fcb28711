/* Whom a client's certificate stands for. */
#ifndef DAEMON_REMOTE_HOLDER_H
#define DAEMON_REMOTE_HOLDER_H

#include "daemon/connection.h"
#include "tls/channel.h"

/* Sets the peer's kind and uid. The common name uid:N is that user, and any other an administrator.
 * One that was plainly meant as the first and is not quite, such as "uid: 7", is PEER_MISNAMED: a
 * slip in issuing a certificate must not hand out the fleet. */
void holder_identify(const struct tls_channel *channel, struct peer *peer);

#endif
