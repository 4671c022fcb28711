/* Puts what OpenSSL knows of a failed connection into words that say what to fix. */
#ifndef TLS_FAILURE_H
#define TLS_FAILURE_H

#include "base/error.h"

struct ssl_st;

/* For the call that has just failed on this thread. Returns a failure of tls/channel.h. */
int tls_failure(const struct ssl_st *ssl, struct error *error);

#endif
