#include "tests/unit/client_peer.h"

#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "tests/unit/unit.h"

static void limit_waiting(int fd)
{
    struct timeval limit = {.tv_sec = 30};
    assert_int_equal(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit)), 0);
}

int peer_setup(void **state)
{
    static struct peer peer;
    peer = (struct peer){
        .dir = "/tmp/kstat-test.XXXXXX", .address.sun_family = AF_UNIX, .connection = -1};
    assert_int_equal(unsetenv("KSTAT_DISABLE"), 0);
    assert_non_null(mkdtemp(peer.dir));
    snprintf(peer.address.sun_path, sizeof(peer.address.sun_path), "%s/" INGEST_SOCKET_NAME,
             peer.dir);
    peer.listener = socket(AF_UNIX, SOCK_STREAM, 0);
    limit_waiting(peer.listener);
    assert_int_equal(bind(peer.listener, (void *)&peer.address, sizeof(peer.address)), 0);
    assert_int_equal(listen(peer.listener, 8), 0);
    *state = &peer;
    return 0;
}

int peer_teardown(void **state)
{
    struct peer *peer = *state;
    unlink(peer->address.sun_path);
    close(peer->listener);
    if (peer->connection >= 0)
        close(peer->connection);
    kstat_close(peer->client);
    return rmdir(peer->dir);
}

void peer_open_client(struct peer *peer, const struct kstat_import *import, size_t buffer_bytes)
{
    struct kstat_options options = KSTAT_OPTIONS_INIT;
    options.socket_dir = peer->dir;
    options.import = import;
    options.buffer_bytes = buffer_bytes;
    assert_int_equal(kstat_open(&peer->client, &options), 0);
}

static void receive_all(const struct peer *peer, void *data, size_t len)
{
    assert_int_equal(recv(peer->connection, data, len, MSG_WAITALL), len);
}

static void send_all(const struct peer *peer, const void *data, size_t len)
{
    assert_int_equal(send(peer->connection, data, len, MSG_NOSIGNAL), len);
}

void peer_accept(struct peer *peer)
{
    if (peer->connection >= 0)
        close(peer->connection);
    peer->connection = accept(peer->listener, NULL, NULL);
    limit_waiting(peer->connection);

    uint8_t greeting[8];
    receive_all(peer, greeting, sizeof(greeting));
    assert_memory_equal(greeting, "\0SP\0\0\x30\0\0", sizeof(greeting));
    send_all(peer, "\0SP\0\0\x31\0\0", sizeof(greeting));
}

static void decode(struct received *batch)
{
    struct bytes in = bytes_over(batch->bytes, batch->len);
    assert_int_equal(wire_read_header(&in, &batch->header), 0);
    while (in.left) {
        struct wire_record record;
        assert_int_equal(wire_read(&in, &record), 1);
        assert_in_range(record.type, WIRE_PROCESS, WIRE_NOTE);
        batch->records[record.type]++;
        batch->launches += record.count;
        if (record.type == WIRE_LAUNCHES)
            wire_get_launch(&record.launches, record.count - 1U, &batch->last_launch);
        if (record.type == WIRE_HOLE)
            batch->last_hole = record.hole;
        if (record.type == WIRE_GOODBYE)
            batch->goodbye = record.goodbye;
    }
}

bool peer_receive(struct peer *peer)
{
    uint8_t type;
    uint64_t len;
    ssize_t got = recv(peer->connection, &type, 1, 0);
    if (got == 0)
        return false;
    assert_true(got == 1 && type == 1);
    receive_all(peer, &len, sizeof(len));
    receive_all(peer, &peer->request, sizeof(peer->request));
    assert_true(be32toh(peer->request) >> 31);

    memset(&peer->batch, 0, sizeof(peer->batch));
    peer->batch.len = be64toh(len) - sizeof(peer->request);
    assert_in_range(peer->batch.len, WIRE_HEADER_SIZE, WIRE_MESSAGE_MAX);
    receive_all(peer, peer->batch.bytes, peer->batch.len);
    decode(&peer->batch);
    return true;
}

void peer_reply(struct peer *peer, struct wire_ack ack)
{
    uint8_t reply[1 + 8 + 4 + WIRE_ACK_SIZE] = {1, [8] = 4 + WIRE_ACK_SIZE};
    memcpy(reply + 1 + 8, &peer->request, 4);
    wire_write_ack(reply + 1 + 8 + 4, &ack);
    send_all(peer, reply, sizeof(reply));
}

void peer_acknowledge(struct peer *peer, uint32_t control)
{
    int64_t position = peer->batch.header.first + peer->batch.launches;
    peer_reply(peer, (struct wire_ack){WIRE_STORED, control, position});
}
