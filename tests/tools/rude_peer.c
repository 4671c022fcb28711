/* rude_peer SOCKET FILE ROUNDS: so many times, connects, sends a greeting and the file as a few
 * requests, and hangs up at a seeded place in those bytes without reading the replies. */
#include <endian.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/parse.h"
#include "base/random.h"

enum {
    REQUESTS = 8,
};

static void put_requests(struct buf *out, FILE *file)
{
    char body[4096];
    size_t len = fread(body, 1, sizeof(body), file);
    uint64_t wire_len = htobe64(4 + len);

    buf_put(out, "\0SP\0\0\x30\0\0", 8);
    for (int i = 0; i < REQUESTS; i++) {
        buf_putc(out, 1);
        buf_put(out, &wire_len, sizeof(wire_len));
        buf_put(out, "\x80\0\0\1", 4);
        buf_put(out, body, len);
    }
}

static void visit(const struct sockaddr_un *address, const struct buf *bytes, uint64_t *seed)
{
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (connect(fd, (const struct sockaddr *)address, sizeof(*address)) == 0) {
        /* Every length of cut is as likely, so that many fall in the greeting. */
        size_t len = (size_t)random_magnitude(seed, 16);
        (void)send(fd, bytes->data, len < bytes->len ? len : bytes->len, MSG_NOSIGNAL);
    }
    usleep(random_below(seed, 2) * random_below(seed, 1000));
    close(fd);
}

int main(int argc, char **argv)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct buf bytes = {0};
    uint64_t rounds;
    uint64_t seed = 1;

    FILE *file = argc == 4 && parse_u64(argv[3], &rounds) == 0 ? fopen(argv[2], "rb") : NULL;
    if (!file)
        return 2;
    put_requests(&bytes, file);
    fclose(file);

    snprintf(address.sun_path, sizeof(address.sun_path), "%s", argv[1]);
    while (rounds-- && access(argv[1], F_OK) == 0)
        visit(&address, &bytes, &seed);
    buf_free(&bytes);
    return 0;
}
