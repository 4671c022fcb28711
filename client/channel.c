#include "client/channel.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/lock.h"
#include "proto/framing.h"

/* A request that gets no reply for this long is made again on a new connection. The greeting has
 * no such limit, so connections do not pile up on a daemon that is stopped. */
#define REPLY_TIMEOUT_NS NS_PER_MINUTE

enum {
    REPLY_MAX = 1024, /* room for the acknowledgements of later versions */
};

struct frame {
    uint8_t type;
    uint64_t len; /* big-endian, as is the id, which it counts */
    uint32_t request;
} __attribute__((packed));
_Static_assert(sizeof(struct frame) == FRAME_SIZE + ID_SIZE, "a frame with a route of one id");

static bool is_ours(const struct channel *channel)
{
    struct stat status;
    return fstat(channel->fd, &status) == 0 && status.st_dev == channel->device &&
           status.st_ino == channel->inode;
}

void channel_close_locked(struct channel *channel)
{
    if (channel->open && is_ours(channel))
        (void)close(channel->fd);
    channel->open = false;
}

void channel_close(struct channel *channel)
{
    library_lock();
    channel_close_locked(channel);
    library_unlock();
}

/* A program that has closed a standard stream may still print to it, so those numbers are out. */
static int open_socket(struct channel *channel)
{
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd >= 0 && fd <= STDERR_FILENO) {
        int low = fd;
        fd = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        (void)close(low);
    }
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0 || !S_ISSOCK(status.st_mode))
        return -EBADF;
    channel->open = true;
    channel->fd = fd;
    channel->device = status.st_dev;
    channel->inode = status.st_ino;
    return 0;
}

static int await(struct channel *channel, short direction, int64_t until_ns)
{
    if (!channel->keep_waiting(channel->context) || clock_steady_ns() >= until_ns)
        return -ETIMEDOUT;
    struct pollfd wanted = {.fd = channel->fd, .events = direction};
    (void)poll(&wanted, 1, (int)(CHANNEL_SLICE_NS / NS_PER_MS));
    return 0;
}

static void advance(struct msghdr *message, size_t done)
{
    for (; message->msg_iovlen; message->msg_iov++, message->msg_iovlen--) {
        struct iovec *part = message->msg_iov;
        if (done < part->iov_len) {
            *part = (struct iovec){(char *)part->iov_base + done, part->iov_len - done};
            return;
        }
        done -= part->iov_len;
    }
}

/* Sends for POLLOUT, receives for POLLIN. Returns 0 when all of the parts are through. */
static int transfer_parts(struct channel *channel, short direction, struct iovec *parts,
                          size_t count, int64_t until_ns)
{
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = count};
    int rc = 0;
    while (rc == 0 && message.msg_iovlen) {
        if (!is_ours(channel))
            return -EBADF;
        ssize_t done = direction == POLLOUT
                           ? sendmsg(channel->fd, &message, MSG_NOSIGNAL | MSG_DONTWAIT)
                           : recvmsg(channel->fd, &message, MSG_DONTWAIT);
        if (done > 0)
            advance(&message, (size_t)done);
        else if (done == 0 || (errno != EAGAIN && errno != EINTR))
            return -ECONNRESET;
        else
            rc = await(channel, direction, until_ns);
    }
    return rc;
}

static int transfer(struct channel *channel, short direction, void *data, size_t len,
                    int64_t until_ns)
{
    return transfer_parts(channel, direction, &(struct iovec){data, len}, len > 0, until_ns);
}

static int greet(struct channel *channel, const struct sockaddr_un *address)
{
    char greeting[GREETING_SIZE];

    if (connect(channel->fd, (const struct sockaddr *)address, sizeof(*address)) < 0)
        return -ECONNREFUSED;
    int rc = transfer(channel, POLLOUT, REQ_GREETING, GREETING_SIZE, INT64_MAX);
    if (rc == 0)
        rc = transfer(channel, POLLIN, greeting, GREETING_SIZE, INT64_MAX);
    return rc == 0 && memcmp(greeting, REP_GREETING, GREETING_SIZE) != 0 ? -EPROTO : rc;
}

int channel_connect(struct channel *channel, const struct sockaddr_un *address)
{
    /* On a node with no daemon, this keeps the library out of the program's descriptors. */
    struct stat status;
    if (stat(address->sun_path, &status) < 0)
        return -ENOENT;

    library_lock();
    int rc = open_socket(channel);
    library_unlock();
    if (rc == 0)
        rc = greet(channel, address);
    if (rc < 0)
        channel_close(channel);
    return rc;
}

static int receive_ack(struct channel *channel, uint32_t request, int64_t until_ns,
                       struct wire_ack *ack)
{
    struct frame frame;
    int rc = transfer(channel, POLLIN, &frame, sizeof(frame), until_ns);
    if (rc < 0)
        return rc;
    uint8_t body[REPLY_MAX];
    uint64_t len = be64toh(frame.len) - sizeof(frame.request);
    if (frame.type != 1 || frame.request != request || len > sizeof(body))
        return -EPROTO;
    rc = transfer(channel, POLLIN, body, len, until_ns);
    return rc < 0 ? rc : wire_read_ack(body, len, ack);
}

int channel_ask(struct channel *channel, const void *batch, size_t len, struct wire_ack *ack)
{
    int64_t until_ns = clock_steady_ns() + REPLY_TIMEOUT_NS;
    struct frame frame = {
        .type = 1,
        .len = htobe64(sizeof(frame.request) + len),
        .request = htobe32(++channel->request | REQUEST_ID_MARK),
    };
    /* In one call, which wakes kstatd once. No reply can be there before it has committed. */
    struct iovec parts[] = {{&frame, sizeof(frame)}, {(void *)batch, len}};
    int rc = transfer_parts(channel, POLLOUT, parts, 2, until_ns);
    if (rc == 0)
        rc = await(channel, POLLIN, until_ns);
    if (rc == 0)
        rc = receive_ack(channel, frame.request, until_ns, ack);
    if (rc < 0)
        channel_close(channel);
    return rc;
}

/* The daemon never speaks first, so anything to read means the end. */
void channel_check(struct channel *channel)
{
    struct pollfd wanted = {.fd = channel->fd, .events = POLLIN};
    if (channel->open && (!is_ours(channel) || poll(&wanted, 1, 0) > 0))
        channel_close(channel);
}
