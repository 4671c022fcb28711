/* What the sender thread does: connect, send a batch, act on the answer, rest. */
#ifndef CLIENT_DELIVERY_H
#define CLIENT_DELIVERY_H

struct kstat_client;

/* Returns when the client has said goodbye or run out of time for it, or an import has failed. */
void delivery_run(struct kstat_client *client);

#endif
