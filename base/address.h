/* A TCP address as people write it: host:port, with an IPv6 address in brackets. */
#ifndef BASE_ADDRESS_H
#define BASE_ADDRESS_H

#include <stdint.h>

#include "base/error.h"

struct address {
    char host[256]; /* without brackets; empty for ":port" */
    uint16_t port;
};

/* Returns 0 or -EINVAL. A text with no port gets `default_port`. */
int address_parse(const char *text, uint16_t default_port, struct address *address,
                  struct error *error);

#endif
