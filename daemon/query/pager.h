/* Has the pages of answers made on libuv's pool, each in its turn, and keeps an answer from one
 * page to the next. The loop's thread only. */
#ifndef DAEMON_QUERY_PAGER_H
#define DAEMON_QUERY_PAGER_H

#include "daemon/query/answer.h"

struct pager;

/* The node is borrowed. Returns 0 or -ENOMEM. */
int pager_open(uv_loop_t *loop, const struct node *node, struct pager **out);

/* Every request that it took has been answered. */
void pager_close(struct pager *pager);

/* There are none until this is called. */
void pager_set_limits(struct pager *pager, int64_t user_queries, int64_t cursor_life_ns);

/* `message` is the request's: a question, or "next". Unless this fails, the request gets one
 * request_reply(), at once or later. */
int pager_take(struct pager *pager, struct request *request, json_t *message, struct error *error);

/* As cursors_leave(). */
void pager_leave(struct pager *pager, uint32_t connection, bool remote);

#endif
