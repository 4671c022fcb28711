/* Replies that are no page of an answer. */
#ifndef DAEMON_QUERY_REPLY_H
#define DAEMON_QUERY_REPLY_H

#include <jansson.h>

#include "daemon/connection.h"

/* The failure `rc` chooses the code of docs/protocol.md. */
void reply_error(struct request *request, int rc, const char *message);

/* Takes ownership of the object. If that is NULL, or memory runs out, the reply is an error. */
void reply_object(struct request *request, json_t *object);

#endif
