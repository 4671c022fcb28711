/* nng's REQ protocol on a Unix socket, one request at a time. docs/protocol.md has the bytes.
 *
 * The program may close any descriptor and get its number again for a file of its own. So the
 * socket's inode is checked before each use, and a descriptor that is no longer ours is left alone.
 */
#ifndef CLIENT_CHANNEL_H
#define CLIENT_CHANNEL_H

#include <sys/types.h>
#include <sys/un.h>

#include "proto/wire.h"

/* How often a waiting channel asks whether to go on. */
#define CHANNEL_SLICE_NS (50 * NS_PER_MS)

struct channel {
    bool (*keep_waiting)(void *context);
    void *context;

    bool open; /* these four change under the lock, so that a forked child can close the socket */
    int fd;
    dev_t device;
    ino_t inode;

    uint32_t request;
};

/* Connects and exchanges greetings. These two return 0, or a negative errno with the channel
 * closed. */
int channel_connect(struct channel *channel, const struct sockaddr_un *address);
int channel_ask(struct channel *channel, const void *batch, size_t len, struct wire_ack *ack);

/* Between requests: closes the channel if the daemon or the program has closed the socket. */
void channel_check(struct channel *channel);

/* Does nothing to a closed channel. The second is for a caller that has the lock. */
void channel_close(struct channel *channel);
void channel_close_locked(struct channel *channel);

#endif
