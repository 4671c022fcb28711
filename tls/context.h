/* Who we are and whom we trust, for one side of mutual TLS. Any thread may use a context. */
#ifndef TLS_CONTEXT_H
#define TLS_CONTEXT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct ssl_ctx_st;
struct x509_st;

enum tls_role {
    TLS_CLIENT,
    TLS_SERVER,
};

/* All PEM. The certificate may have its chain after it, and the CA file its revocation lists. */
struct tls_files {
    const char *cert;
    const char *key;
    const char *ca;
};

/* A zeroed one is closed. */
struct tls_context {
    struct ssl_ctx_st *ssl;
    enum tls_role role;
    uint64_t trust;     /* a hash of the CA file */
    int64_t expires_ns; /* of our own certificate */
    bool may_ask;       /* our own certificate would pass as a client's */
};

/* Only the CA file is trusted, and never the system's roots. */
int tls_context_open(struct tls_context *context, enum tls_role role, const struct tls_files *files,
                     struct error *error);

/* Channels that were opened with it go on working. */
void tls_context_close(struct tls_context *context);

int64_t tls_expires_ns(const struct x509_st *certificate);

#endif
