/* idle_peer SOCKET CONNECTIONS FILE [MISSING]: on each connection, sends the file as a request,
 * less so many of its last bytes, and never reads. Prints "sent" when all of that has been taken,
 * then a line for each connection that is hung up on, and ends with the last or after a minute. */
#include <endian.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/parse.h"

enum {
    CONNECTIONS_MAX = 1000,
    LIFE_SECONDS = 60,
};

static void put_request(struct buf *out, FILE *file)
{
    static char body[128 * 1024];
    size_t len = fread(body, 1, sizeof(body), file);
    uint64_t wire_len = htobe64(4 + len);

    buf_put(out, "\0SP\0\0\x30\0\0\1", 9);
    buf_put(out, &wire_len, sizeof(wire_len));
    buf_put(out, "\x80\0\0\1", 4);
    buf_put(out, body, len);
}

static void outwait(struct pollfd *peers, size_t count)
{
    for (size_t open = count; open && poll(peers, count, -1) > 0;) {
        for (size_t i = 0; i < count; i++) {
            if (!peers[i].revents)
                continue;
            puts("hung up");
            peers[i].fd = -1;
            open--;
        }
    }
}

int main(int argc, char **argv)
{
    static struct pollfd peers[CONNECTIONS_MAX];
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct buf bytes = {0};
    uint64_t count;
    uint64_t missing = 0;

    if (argc < 4 || parse_u64(argv[2], &count) < 0 || count > CONNECTIONS_MAX ||
        (argc > 4 && parse_u64(argv[4], &missing) < 0))
        return 2;
    FILE *file = fopen(argv[3], "rb");
    if (!file)
        return 2;
    put_request(&bytes, file);
    fclose(file);

    alarm(LIFE_SECONDS);
    setvbuf(stdout, NULL, _IOLBF, 0);
    snprintf(address.sun_path, sizeof(address.sun_path), "%s", argv[1]);
    for (size_t i = 0; i < count; i++) {
        peers[i] = (struct pollfd){socket(AF_UNIX, SOCK_STREAM, 0), POLLRDHUP, 0};
        if (connect(peers[i].fd, (const struct sockaddr *)&address, sizeof(address)) < 0)
            return 1;
        (void)send(peers[i].fd, bytes.data, bytes.len - missing, MSG_NOSIGNAL);
    }
    buf_free(&bytes);
    puts("sent");
    outwait(peers, count);
    return 0;
}
