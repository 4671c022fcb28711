/* One remote connection, on a thread of its own, so that TLS costs the event loop nothing. It hands
 * its requests to the loop one at a time. Everything here is for the loop's thread. */
#ifndef DAEMON_REMOTE_SESSION_H
#define DAEMON_REMOTE_SESSION_H

#include "daemon/connection.h"
#include "tls/channel.h"

struct session;

/* What the sessions of one listener share. */
struct session_host {
    struct mailbox *mailbox;
    _Atomic int64_t patience_ns; /* for the next request, and for a reply to be taken */

    /* The request's peer has all but `refused`. The session goes on after request_reply(). */
    void (*on_request)(struct session_host *host, struct session *session, struct request *request);

    /* Its thread has ended, and it is about to be freed. `refusal` is why it never got in, or NULL.
     */
    void (*on_gone)(struct session_host *host, struct session *session, const char *refusal);
};

/* Takes ownership of `fd`, also if it fails. The session frees itself. */
int session_open(struct session_host *host, const struct tls_context *context, int fd,
                 uint32_t number, struct session **out);

/* It is gone only later, from the loop. */
void session_hang_up(struct session *session);

#endif
