#include "daemon/transfer.h"

#include <errno.h>

void duplex_init(struct duplex *duplex, nng_stream *stream, struct mailbox *mailbox)
{
    *duplex = (struct duplex){.stream = stream, .mailbox = mailbox};
    pthread_mutex_init(&duplex->lock, NULL);
}

void duplex_close(struct duplex *duplex)
{
    pthread_mutex_lock(&duplex->lock);
    if (!duplex->closed)
        nng_stream_close(duplex->stream);
    duplex->closed = true;
    pthread_mutex_unlock(&duplex->lock);
}

void duplex_free(struct duplex *duplex)
{
    nng_stream_free(duplex->stream);
    pthread_mutex_destroy(&duplex->lock);
}

void transfer_finish(struct transfer *transfer, bool failed)
{
    transfer->failed = failed;
    transfer->since_ns = 0;
    mailbox_post(transfer->duplex->mailbox, &transfer->finished);
}

void transfer_move(struct transfer *transfer, void *at, size_t len)
{
    struct duplex *duplex = transfer->duplex;
    transfer->at = at;
    transfer->left = len;
    nng_aio_set_iov(transfer->aio, 1, &(nng_iov){at, len});

    pthread_mutex_lock(&duplex->lock);
    bool closed = duplex->closed;
    if (!closed)
        transfer->start(duplex->stream, transfer->aio);
    pthread_mutex_unlock(&duplex->lock);
    if (closed)
        transfer_finish(transfer, true);
}

/* On nng's threads. */
static void advance(void *argument)
{
    struct transfer *transfer = argument;
    size_t moved = nng_aio_count(transfer->aio);

    if (nng_aio_result(transfer->aio) != 0)
        transfer_finish(transfer, true);
    else if (moved < transfer->left)
        transfer_move(transfer, transfer->at + moved, transfer->left - moved);
    else
        transfer->on_moved(transfer);
}

int transfer_init(struct transfer *transfer, struct duplex *duplex)
{
    transfer->duplex = duplex;
    return nng_aio_alloc(&transfer->aio, advance, transfer) == 0 ? 0 : -ENOMEM;
}

void transfer_free(struct transfer *transfer)
{
    nng_aio_free(transfer->aio);
}
