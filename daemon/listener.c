#include "daemon/listener.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/address.h"

enum {
    BACKLOG = 256,
};

static int listen_at(const struct addrinfo *at)
{
    int on = 1;
    int off = 0;
    int fd = socket(at->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return -errno;
    (void)setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
    if (at->ai_family == AF_INET6)
        (void)setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof(off));
    if (bind(fd, at->ai_addr, at->ai_addrlen) == 0 && listen(fd, BACKLOG) == 0)
        return fd;
    int rc = -errno;
    close(fd);
    return rc;
}

static const struct addrinfo *first_of(const struct addrinfo *found, int family)
{
    for (const struct addrinfo *at = found; at; at = at->ai_next)
        if (at->ai_family == family)
            return at;
    return found;
}

int listener_open(const char *setting, const char *text, uint16_t default_port, struct error *error)
{
    struct address address;
    if (address_parse(text, default_port, &address, error) < 0)
        return error_set(error, -EINVAL, "%s: %s", setting, error->text);

    char port[sizeof("65535")];
    (void)snprintf(port, sizeof(port), "%u", address.port);
    struct addrinfo hints = {.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
    struct addrinfo *found;
    int rv = getaddrinfo(address.host[0] ? address.host : NULL, port, &hints, &found);
    if (rv != 0)
        return error_set(error, -EINVAL, "%s: cannot look up %s: %s", setting, address.host,
                         gai_strerror(rv));

    /* IPv6's wildcard takes IPv4 too, where there is IPv6. */
    int fd = address.host[0] ? -EAFNOSUPPORT : listen_at(first_of(found, AF_INET6));
    if (fd == -EAFNOSUPPORT)
        fd = listen_at(first_of(found, AF_INET));
    freeaddrinfo(found);
    if (fd < 0)
        error_format(error, "%s: cannot listen on %s: %s", setting, text, strerror(-fd));
    return fd;
}
