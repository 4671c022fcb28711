/* The daemon's end of a real socket, played by the test itself, for the answers that a healthy
 * kstatd does not give. */
#ifndef TESTS_UNIT_CLIENT_PEER_H
#define TESTS_UNIT_CLIENT_PEER_H

#include <kstat/kstat.h>
#include <sys/un.h>

#include "proto/wire.h"

/* A batch as it arrived, and what was in it. */
struct received {
    uint8_t bytes[WIRE_MESSAGE_MAX];
    size_t len;
    struct wire_header header;
    int records[WIRE_NOTE + 1]; /* by type */
    int64_t launches;
    struct launch last_launch;
    struct wire_hole last_hole;
    uint32_t goodbye;
};

struct peer {
    char dir[32];
    struct sockaddr_un address;
    int listener;
    int connection;
    uint32_t request;
    struct received batch;
    struct kstat_client *client;
};

int peer_setup(void **state);
int peer_teardown(void **state);

#define PEER_TEST(test) cmocka_unit_test_setup_teardown(test, peer_setup, peer_teardown)

/* Opens `client` on this peer's socket. `import` may be NULL. */
void peer_open_client(struct peer *peer, const struct kstat_import *import, size_t buffer_bytes);

/* Hangs up on the present connection, if any, and greets the next. */
void peer_accept(struct peer *peer);

/* Fills `batch`. Returns false if the client hung up instead. */
bool peer_receive(struct peer *peer);

void peer_reply(struct peer *peer, struct wire_ack ack);

/* Replies that the batch is stored. */
void peer_acknowledge(struct peer *peer, uint32_t control);

#endif
