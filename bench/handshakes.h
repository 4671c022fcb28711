/* Bare mutual TLS handshakes with daemons on loopback, all at once, as the peer of a question. */
#ifndef BENCH_HANDSHAKES_H
#define BENCH_HANDSHAKES_H

#include <stddef.h>
#include <stdint.h>

#include "tls/context.h"

enum handshaker {
    HANDSHAKER_NNG,     /* a stock nng socket's TLS transport */
    HANDSHAKER_OPENSSL, /* kstatctl's own */
};

/* Runs in a process of its own, as kstatctl does. Returns how long that took. */
int64_t handshakes_time(enum handshaker handshaker, const struct tls_files *files,
                        const uint16_t *ports, size_t count);

#endif
