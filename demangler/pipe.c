#include "demangler/pipe.h"

#include <sys/socket.h>

struct header {
    int32_t status;
    uint32_t len;
};

static int failure(ssize_t count)
{
    return count < 0 && errno == EAGAIN ? -ETIMEDOUT : -EPIPE;
}

static int send_all(int fd, const void *bytes, size_t len)
{
    for (size_t done = 0; done < len;) {
        ssize_t count = send(fd, (const char *)bytes + done, len - done, MSG_NOSIGNAL);
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return failure(count);
    }
    return 0;
}

static int receive_all(int fd, void *bytes, size_t len)
{
    for (size_t done = 0; done < len;) {
        ssize_t count = recv(fd, (char *)bytes + done, len - done, 0);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return failure(count);
    }
    return 0;
}

int demangler_pipe_send(int fd, int32_t status, const char *text, size_t len)
{
    struct header header = {status, (uint32_t)len};
    int rc = send_all(fd, &header, sizeof(header));
    return rc < 0 ? rc : send_all(fd, text, len);
}

int demangler_pipe_receive(int fd, int32_t *status, struct buf *text)
{
    struct header header;
    int rc = receive_all(fd, &header, sizeof(header));
    if (rc < 0)
        return rc;
    if (header.status > 0 || header.len > DEMANGLED_MAX)
        return -EBADMSG;

    buf_clear(text);
    char *room = buf_room(text, header.len + 1);
    if (!room)
        return -ENOMEM;
    rc = receive_all(fd, room, header.len);
    if (rc < 0)
        return rc;
    text->len = header.len;
    *status = header.status;
    return 0;
}
