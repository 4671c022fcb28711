/* A connection to a daemon's query socket: the only part of kstatctl that knows nng.
 *
 * A request is sent once and never again, since a cursor works only once. */
#ifndef CTL_SERVICE_LINK_H
#define CTL_SERVICE_LINK_H

#include "base/bytes.h"

enum {
    LINK_AWAITED_MAX = 2, /* replies that it takes off the daemon while the caller is busy */
};

struct link;

/* Returns 0 or a negative errno: -ETIMEDOUT if something listens but does not answer. */
int link_open(const char *socket_dir, struct link **out);

/* Takes NULL. */
void link_close(struct link *link);

/* An exchange is one of each, with the same `id`. Receiving passes over earlier replies, and a
 * reply lasts until the next is received. They return 0 or a negative errno, among them -ECONNRESET
 * (the daemon went away), -ETIMEDOUT (it shows no sign of life), -ETIME (it is alive, but
 * `timeout_ns` has passed) and -EMSGSIZE (the request is too long).
 */
int link_send(struct link *link, const char *request, uint32_t *id);
int link_receive(struct link *link, uint32_t id, int64_t timeout_ns, struct bytes *reply);

/* Whether the last exchange was given up for lack of an answer. */
bool link_is_stalled(const struct link *link);

#endif
