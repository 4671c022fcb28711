#include "base/address.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>

#include "base/parse.h"

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_"

int address_parse(const char *text, uint16_t default_port, struct address *address,
                  struct error *error)
{
    bool bracketed = text[0] == '[';
    const char *host = text + bracketed;
    size_t len = strspn(host, bracketed ? NAME_BYTES ":%" : NAME_BYTES);
    const char *rest = host + len + (bracketed && host[len] == ']');

    if (strstr(text, "://"))
        return error_set(error, -EINVAL, "'%s' is a URL: give HOST:PORT", text);
    if (!bracketed && strchr(text, ':') != strrchr(text, ':'))
        return error_set(error, -EINVAL, "'%s' has several colons: write IPv6 as [::1]:PORT", text);
    if (!*text || (bracketed && (!len || host[len] != ']')) || (*rest && *rest != ':') ||
        len >= sizeof(address->host))
        return error_set(error, -EINVAL, "'%s' is not HOST or HOST:PORT", text);

    /* Nobody means a host by a bare number, though the resolver would make an address of it. */
    if (len && strspn(host, "0123456789") == len)
        return error_set(error, -EINVAL, "'%s' has no host: give HOST:PORT", text);

    uint64_t port = default_port;
    if (*rest && (parse_u64(rest + 1, &port) < 0 || port == 0 || port > UINT16_MAX))
        return error_set(error, -EINVAL, "the port of '%s' is not a number from 1 to 65535", text);

    memcpy(address->host, host, len);
    address->host[len] = '\0';
    address->port = (uint16_t)port;
    return 0;
}
