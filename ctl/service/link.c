#include "ctl/service/link.h"

#include <nng/nng.h>
#include <nng/protocol/reqrep0/req.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/arenas.h"
#include "proto/framing.h"
#include "proto/query.h"

#define SCHEME "ipc://"

/* Lacking a cursor, it is refused by the daemon's event loop without waiting for a worker. */
#define PING "{\"op\":\"next\"}"

enum {
    POLL_MS = 100,
    PING_AFTER_MS = 2000,
    SILENCE_MS = 5000, /* for what the daemon does at once: to greet, and to answer a ping */
};

struct link {
    nng_socket socket;
    char url[sizeof(SCHEME) - 1 + sizeof(((struct sockaddr_un *)0)->sun_path)];
    uint32_t requests;
    uint32_t replies;
    nng_msg *reply; /* the last that came, or NULL */
    atomic_bool lost;
    bool stalled;
};

struct dial {
    nng_socket socket;
    const char *url;
    int result;
    sem_t done;
};

static int errno_of(int nng_error)
{
    switch (nng_error) {
    case 0:
        return 0;
    case NNG_ENOENT:
    case NNG_ECONNREFUSED:
        return -ECONNREFUSED;
    case NNG_ECLOSED:
    case NNG_ECONNRESET:
    case NNG_ECONNSHUT:
        return -ECONNRESET;
    case NNG_EAGAIN: /* the listener's backlog is full */
    case NNG_ETIMEDOUT:
        return -ETIMEDOUT;
    case NNG_EPERM:
        return -EACCES;
    case NNG_ENOMEM:
        return -ENOMEM;
    case NNG_ENOFILES:
        return -EMFILE;
    default:
        return nng_error & NNG_ESYSERR ? -(nng_error & ~NNG_ESYSERR) : -EPROTO;
    }
}

static void *run_dial(void *argument)
{
    struct dial *dial = argument;
    dial->result = nng_dial(dial->socket, dial->url, NULL, 0);
    sem_post(&dial->done);
    return NULL;
}

/* Only nng's blocking dial says why it failed, and its patience cannot be set. So it runs in a
 * thread, and closing the socket ends it. ThreadSanitizer does not know pthread_clockjoin_np(). */
static int dial_in_time(nng_socket socket, const char *url)
{
    struct dial dial = {.socket = socket, .url = url};
    sem_init(&dial.done, 0, 0);
    pthread_t thread;
    int rc = pthread_create(&thread, NULL, run_dial, &dial);
    if (rc != 0)
        return -rc;

    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += SILENCE_MS / 1000;
    bool late = TEMP_FAILURE_RETRY(sem_clockwait(&dial.done, CLOCK_MONOTONIC, &deadline)) != 0;
    if (late)
        nng_close(socket);
    pthread_join(thread, NULL);
    sem_destroy(&dial.done);
    return late ? -ETIMEDOUT : errno_of(dial.result);
}

static void on_pipe_removed(nng_pipe pipe, nng_pipe_ev event, void *argument)
{
    (void)pipe;
    (void)event;
    struct link *link = argument;
    link->lost = true;
}

/* A raw socket, because a cooked one sends its request again after a reconnection. */
static int open_socket(struct link *link)
{
    int rv = nng_req0_open_raw(&link->socket);
    if (rv == 0)
        rv = nng_socket_set_size(link->socket, NNG_OPT_RECVMAXSZ,
                                 QUERY_REPLY_MAX + sizeof(link->requests));
    if (rv == 0)
        rv = nng_socket_set_ms(link->socket, NNG_OPT_RECVTIMEO, POLL_MS);
    if (rv == 0)
        rv = nng_socket_set_ms(link->socket, NNG_OPT_SENDTIMEO, SILENCE_MS);
    if (rv == 0)
        rv = nng_socket_set_int(link->socket, NNG_OPT_RECVBUF, LINK_AWAITED_MAX);
    if (rv == 0)
        rv = nng_pipe_notify(link->socket, NNG_PIPE_EV_REM_POST, on_pipe_removed, link);
    return rv == 0 ? dial_in_time(link->socket, link->url) : errno_of(rv);
}

static int send_request(struct link *link, const char *request, uint32_t *id)
{
    size_t len = strlen(request);
    if (len + sizeof(*id) > QUERY_REQUEST_MAX)
        return -EMSGSIZE;
    if (link->lost)
        return -ECONNRESET;

    nng_msg *message;
    int rv = nng_msg_alloc(&message, 0);
    if (rv != 0)
        return errno_of(rv);
    *id = ++link->requests | REQUEST_ID_MARK;
    rv = nng_msg_header_append_u32(message, *id);
    if (rv == 0)
        rv = nng_msg_append(message, request, len);
    if (rv == 0)
        rv = nng_sendmsg(link->socket, message, 0);
    if (rv != 0)
        nng_msg_free(message);
    return rv != 0 && link->lost ? -ECONNRESET : errno_of(rv);
}

static void drop_reply(struct link *link)
{
    if (link->reply)
        nng_msg_free(link->reply);
    link->reply = NULL;
}

/* Waits up to POLL_MS for a message, and sets `id` to that of its request, or to 0. */
static int poll_reply(struct link *link, uint32_t *id)
{
    /* Read first, so that a reply that came just before the end is still taken. */
    bool lost = link->lost;
    *id = 0;
    drop_reply(link);
    int rv = nng_recvmsg(link->socket, &link->reply, 0);
    if (rv == NNG_ETIMEDOUT)
        return lost ? -ECONNRESET : 0;
    if (rv != 0)
        return errno_of(rv);

    link->replies++;
    (void)nng_msg_header_trim_u32(link->reply, id);
    return 0;
}

/* Time is counted in polls, so that a while in which we were suspended is not held against the
 * daemon. One that is working on a long answer still answers a ping. */
static int await_reply(struct link *link, uint32_t request, int64_t timeout_ms)
{
    int64_t quiet_ms = 0;
    for (int64_t waited_ms = 0; waited_ms < timeout_ms; waited_ms += POLL_MS) {
        uint32_t id;
        int rc = poll_reply(link, &id);
        if (rc < 0 || id == request)
            return rc;
        quiet_ms = id ? 0 : quiet_ms + POLL_MS;
        if (quiet_ms >= PING_AFTER_MS + SILENCE_MS)
            return -ETIMEDOUT;
        if (quiet_ms == PING_AFTER_MS && (rc = send_request(link, PING, &id)) < 0)
            return rc;
    }
    return -ETIME;
}

int link_send(struct link *link, const char *request, uint32_t *id)
{
    int rc = send_request(link, request, id);
    link->stalled = rc == -ETIMEDOUT;
    return rc;
}

int link_receive(struct link *link, uint32_t id, int64_t timeout_ns, struct bytes *reply)
{
    int rc = await_reply(link, id, timeout_ns / NS_PER_MS);
    if (rc == 0)
        *reply = bytes_over(nng_msg_body(link->reply), nng_msg_len(link->reply));
    link->stalled = rc == -ETIMEDOUT || rc == -ETIME;
    return rc;
}

/* nng's threads greet even when the daemon itself is stuck. */
static int check_alive(struct link *link)
{
    struct bytes reply;
    uint32_t id = 0;
    int rc = link_send(link, PING, &id);
    if (rc == 0)
        rc = link_receive(link, id, SILENCE_MS * NS_PER_MS, &reply);
    return rc == -ETIME ? -ETIMEDOUT : rc;
}

int link_open(const char *socket_dir, struct link **out)
{
    arenas_limit(1); /* or each of nng's threads would keep a few pages' worth */
    struct link *link = calloc(1, sizeof(*link));
    if (!link)
        return -ENOMEM;
    int len = snprintf(link->url, sizeof(link->url), SCHEME "%s/" QUERY_SOCKET_NAME, socket_dir);
    int rc = (size_t)len < sizeof(link->url) ? open_socket(link) : -ENAMETOOLONG;
    if (rc == 0)
        rc = check_alive(link);
    if (rc < 0) {
        link_close(link);
        return rc;
    }
    *out = link;
    return 0;
}

void link_close(struct link *link)
{
    if (link)
        drop_reply(link);

    /* nng can deadlock if it closes a socket while a reply is coming in, so that is left to exit.
     */
    if (link && link->replies != link->requests && !link->lost)
        return;
    if (link && nng_socket_id(link->socket) > 0)
        nng_close(link->socket);
    free(link);
}

bool link_is_stalled(const struct link *link)
{
    return link->stalled;
}
