#include "ctl/nodes/dial.h"

#include <netdb.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/await.h"

/* The resolver cannot be given a deadline, so it runs on a thread that may be left behind. */
struct lookup {
    struct address address;
    struct addrinfo *found;
    atomic_int result; /* it publishes `found`: ThreadSanitizer does not know sem_clockwait() */
    sem_t done;
    atomic_int holders;
};

static void release(struct lookup *lookup)
{
    if (--lookup->holders > 0)
        return;
    if (lookup->found)
        freeaddrinfo(lookup->found);
    sem_destroy(&lookup->done);
    free(lookup);
}

static int resolve(struct lookup *lookup, int flags)
{
    char port[sizeof("65535")];
    (void)snprintf(port, sizeof(port), "%u", lookup->address.port);
    struct addrinfo hints = {.ai_flags = AI_NUMERICSERV | flags, .ai_socktype = SOCK_STREAM};
    return getaddrinfo(lookup->address.host, port, &hints, &lookup->found);
}

static void *run_lookup(void *argument)
{
    struct lookup *lookup = argument;
    lookup->result = resolve(lookup, 0);
    sem_post(&lookup->done);
    release(lookup);
    return NULL;
}

static int look_up(struct lookup *lookup, int64_t deadline_ns, struct error *error)
{
    if (resolve(lookup, AI_NUMERICHOST) == 0)
        return 0;

    pthread_t thread;
    lookup->holders++;
    int rc = pthread_create(&thread, NULL, run_lookup, lookup);
    if (rc != 0) {
        lookup->holders--;
        return error_set(error, -rc, "its name cannot be looked up: %s", strerror(rc));
    }
    pthread_detach(thread);

    struct timespec deadline = {deadline_ns / NS_PER_SECOND, deadline_ns % NS_PER_SECOND};
    if (TEMP_FAILURE_RETRY(sem_clockwait(&lookup->done, CLOCK_MONOTONIC, &deadline)) != 0)
        return error_set(error, -EHOSTUNREACH, "its name was not looked up in time");
    if (lookup->result != 0)
        return error_set(error, -EHOSTUNREACH, "its name cannot be looked up: %s",
                         gai_strerror(lookup->result));
    return 0;
}

static int connect_to(const struct addrinfo *at, int64_t deadline_ns)
{
    int fd = socket(at->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return -errno;
    int cause = connect(fd, at->ai_addr, at->ai_addrlen) == 0 ? 0 : errno;
    if (cause == EINPROGRESS && !await_fd(fd, POLLOUT, deadline_ns))
        cause = ETIMEDOUT;
    if (cause == EINPROGRESS)
        (void)getsockopt(fd, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof(cause)});
    if (cause == 0)
        return fd;
    close(fd);
    return -cause;
}

/* Each address gets its share of the time, so that a silent one leaves some for the next. */
static int connect_to_any(const struct addrinfo *found, int64_t deadline_ns, struct error *error)
{
    int64_t left = 0;
    for (const struct addrinfo *at = found; at; at = at->ai_next)
        left++;

    int telling = -EHOSTUNREACH;
    for (const struct addrinfo *at = found; at; at = at->ai_next, left--) {
        int64_t now_ns = clock_steady_ns();
        int fd = connect_to(at, now_ns + (deadline_ns - now_ns) / left);
        if (fd >= 0)
            return fd;
        if (telling != -ECONNREFUSED)
            telling = fd;
    }
    if (telling == -ECONNREFUSED)
        return error_set(error, telling, "nothing listens on its port");
    if (telling == -ETIMEDOUT)
        return error_set(error, -EHOSTUNREACH, "it is down, or a firewall is in the way");
    return error_set(error, -EHOSTUNREACH, "it cannot be reached: %s", strerror(-telling));
}

int dial_node(const struct address *address, int64_t deadline_ns, struct error *error)
{
    struct lookup *lookup = malloc(sizeof(*lookup));
    if (!lookup)
        return error_set(error, -ENOMEM, "out of memory");
    *lookup = (struct lookup){.address = *address, .holders = 1};
    sem_init(&lookup->done, 0, 0);

    int rc = look_up(lookup, deadline_ns, error);
    if (rc == 0)
        rc = connect_to_any(lookup->found, deadline_ns, error);
    release(lookup);
    return rc;
}
