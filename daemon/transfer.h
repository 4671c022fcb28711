/* Moves whole runs of bytes over one of nng's streams, and starts nothing once that is closed. */
#ifndef DAEMON_TRANSFER_H
#define DAEMON_TRANSFER_H

#include <nng/nng.h>

#include "daemon/mailbox.h"

/* What the two directions share. */
struct duplex {
    nng_stream *stream;
    struct mailbox *mailbox;
    pthread_mutex_t lock; /* keeps a transfer from starting after the close */
    bool closed;
};

/* One direction. While it is `busy` it belongs to nng's threads, which carry on by themselves and
 * tell the loop only when a whole message has passed or cannot. Its owner sets the first three. */
struct transfer {
    void (*start)(nng_stream *stream, nng_aio *aio); /* nng_stream_recv or nng_stream_send */
    void (*on_moved)(struct transfer *transfer);     /* on nng's thread: moves more, or finishes */
    struct task finished;                            /* on the loop */

    struct duplex *duplex;
    nng_aio *aio;
    char *at;
    size_t left;
    bool failed;
    bool busy;
    _Atomic int64_t since_ns; /* while a body or a reply is on its way; otherwise 0 */
};

/* Takes ownership of the stream. */
void duplex_init(struct duplex *duplex, nng_stream *stream, struct mailbox *mailbox);

/* For the loop's thread. Transfers that are under way finish as failed. */
void duplex_close(struct duplex *duplex);

/* After its transfers. */
void duplex_free(struct duplex *duplex);

/* Returns 0 or -ENOMEM. It may be freed either way. */
int transfer_init(struct transfer *transfer, struct duplex *duplex);
void transfer_free(struct transfer *transfer);

/* Calls on_moved() once all the bytes have moved, or else finishes as failed. */
void transfer_move(struct transfer *transfer, void *at, size_t len);

/* Hands it back to the loop. */
void transfer_finish(struct transfer *transfer, bool failed);

#endif
