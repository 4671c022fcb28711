/* The query socket. The loop reads a request, and pager.h has its page made. */
#ifndef DAEMON_QUERY_SERVER_H
#define DAEMON_QUERY_SERVER_H

#include "daemon/query/answer.h"

struct server;

/* Copies the node, and fills in its query endpoint. */
int server_open(struct mailbox *mailbox, const struct node *node, const char *path,
                struct server **out, struct error *error);

/* There are none until this is called. The stall timeout is also the life of a cursor. */
void server_set_limits(struct server *server, struct peer_limits limits, int64_t user_queries);

/* For requests that come from elsewhere than its own socket, and for the end of their connection.
 * Each gets one request_reply(). */
void server_take(struct server *server, struct request *request);
void server_forget_remote(struct server *server, uint32_t connection);

/* Closes the socket, and interrupts the queries that came by it. */
void server_interrupt(struct server *server);

/* The same, and waits for them. Not from inside the loop. */
void server_close(struct server *server);

#endif
