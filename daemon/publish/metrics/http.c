#include "daemon/publish/metrics/http.h"

#include <assert.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/clock.h"
#include "daemon/publish/metrics/libmhd.h"

/* Prometheus's own default for a scrape. */
#define LIFETIME_NS (10 * NS_PER_SECOND)

/* No connection has to make way before it is this old. Until then newcomers wait in the backlog. */
#define GRACE_NS (250 * NS_PER_MS)

/* After a failure to accept, which is nearly always for want of descriptors. */
#define ACCEPT_PAUSE_NS (100 * NS_PER_MS)

enum {
    CONNECTIONS_MAX = 32,
    CONNECTION_BYTES = 16 * 1024, /* for the request and the headers of the answer */
    SEND_BUFFER_BYTES = 64 * 1024,
    REST_FACTOR = 20,
};

struct http_peer {
    int fd;
    int64_t since_ns; /* 0: the place is free */
    bool answered;
    bool cut;
};

struct page {
    struct MHD_Response *response;
    unsigned status;
    int64_t fresh_until_ns;
};

struct http {
    int listener;
    int stop;
    struct libmhd mhd;
    struct MHD_Daemon *daemon;
    pthread_t thread;
    const struct http_route *routes;
    size_t route_count;
    void *context;

    struct page pages[HTTP_ROUTES_MAX];
    struct http_peer peers[CONNECTIONS_MAX];
    int64_t accept_from_ns;
};

/* Takes ownership of the body. NULL without memory. */
static struct MHD_Response *make_response(const struct http *http, struct buf *body,
                                          const char *content_type)
{
    struct MHD_Response *response =
        body->failed
            ? NULL
            : http->mhd.create_response_from_buffer(body->len, body->data, MHD_RESPMEM_MUST_FREE);
    if (!response) {
        buf_free(body);
        return NULL;
    }
    if (http->mhd.add_response_header(response, "Content-Type", content_type) &&
        http->mhd.add_response_header(response, "X-Content-Type-Options", "nosniff") &&
        http->mhd.add_response_header(response, "Allow", "GET, HEAD") &&
        http->mhd.add_response_header(response, "Connection", "close"))
        return response;
    http->mhd.destroy_response(response);
    return NULL;
}

static enum MHD_Result send_page(struct http *http, struct MHD_Connection *connection, size_t index)
{
    struct page *page = &http->pages[index];
    if (!page->response || clock_steady_ns() >= page->fresh_until_ns) {
        int64_t began_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        struct buf body = {0};
        if (page->response)
            http->mhd.destroy_response(page->response);
        page->status = http->routes[index].write(http->context, &body);
        page->response = make_response(http, &body, http->routes[index].content_type);
        int64_t worked_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns;
        page->fresh_until_ns = clock_steady_ns() + worked_ns * (REST_FACTOR - 1);
    }
    return page->response ? http->mhd.queue_response(connection, page->status, page->response)
                          : MHD_NO;
}

static enum MHD_Result refuse(const struct http *http, struct MHD_Connection *connection,
                              unsigned status)
{
    struct buf body = {0};
    for (size_t i = 0; i < http->route_count; i++)
        buf_printf(&body, "%s GET %s", i ? " and" : "kstatd answers", http->routes[i].path);
    buf_putc(&body, '\n');
    struct MHD_Response *response = make_response(http, &body, "text/plain");
    if (!response)
        return MHD_NO;
    enum MHD_Result result = http->mhd.queue_response(connection, status, response);
    http->mhd.destroy_response(response);
    return result;
}

/* The answer is queued on the first call, so no body is ever read. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *url,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_size, /* NOLINT(readability-non-const-parameter) */
                                  void **state)
{
    (void)version, (void)upload, (void)upload_size, (void)state;
    struct http *http = context;
    struct http_peer *peer =
        http->mhd.get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
            ->socket_context;
    peer->answered = true;

    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        return refuse(http, connection, MHD_HTTP_METHOD_NOT_ALLOWED);
    for (size_t i = 0; i < http->route_count; i++)
        if (strcmp(url, http->routes[i].path) == 0)
            return send_page(http, connection, i);
    return refuse(http, connection, MHD_HTTP_NOT_FOUND);
}

static struct http_peer *free_place(struct http *http)
{
    for (struct http_peer *peer = http->peers; peer < http->peers + CONNECTIONS_MAX; peer++)
        if (!peer->since_ns)
            return peer;
    return NULL;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **place,
                          enum MHD_ConnectionNotificationCode code)
{
    struct http *http = context;
    if (code == MHD_CONNECTION_NOTIFY_STARTED)
        *place = free_place(http);
    struct http_peer *peer = *place;
    assert(peer);
    *peer = (struct http_peer){0};
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
        peer->fd = http->mhd.get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)
                       ->connect_fd;
        peer->since_ns = clock_steady_ns();
    }
}

/* The library then finds it closed. Without lingering, the kernel frees what was not sent. */
static void cut(struct http_peer *peer)
{
    struct linger none = {.l_onoff = 1};
    (void)setsockopt(peer->fd, SOL_SOCKET, SO_LINGER, &none, sizeof(none));
    (void)shutdown(peer->fd, SHUT_RDWR);
    peer->cut = true;
}

/* Of a full server. Those that have not even asked go first. NULL if one is going already. */
static struct http_peer *next_to_go(struct http *http)
{
    struct http_peer *next = http->peers;
    for (struct http_peer *peer = http->peers; peer < http->peers + CONNECTIONS_MAX; peer++) {
        if (peer->cut)
            return NULL;
        if (peer->answered == next->answered ? peer->since_ns < next->since_ns : next->answered)
            next = peer;
    }
    return next;
}

/* An answer that is not read would otherwise move whole into the kernel, and stay there long after
 * its connection has left the count. */
static void bound_socket(int fd)
{
    int bytes = SEND_BUFFER_BYTES;
    unsigned timeout_ms = LIFETIME_NS / NS_PER_MS;
    (void)setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &bytes, sizeof(bytes));
    (void)setsockopt(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, &timeout_ms, sizeof(timeout_ms));
}

static void admit(struct http *http, int64_t now_ns)
{
    if (!free_place(http)) {
        struct http_peer *next = next_to_go(http);
        if (next && now_ns >= next->since_ns + GRACE_NS)
            cut(next);
        else
            http->accept_from_ns = now_ns + 10 * NS_PER_MS;
        return;
    }
    struct sockaddr_storage address;
    socklen_t len = sizeof(address);
    int fd =
        accept4(http->listener, (struct sockaddr *)&address, &len, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (fd < 0) {
        if (errno != EAGAIN && errno != ECONNABORTED)
            http->accept_from_ns = now_ns + ACCEPT_PAUSE_NS;
        return;
    }
    bound_socket(fd);
    (void)http->mhd.add_connection(http->daemon, fd, (struct sockaddr *)&address, len);
}

/* Cuts those whose time is up. Returns how long poll() may wait. */
static int keep_deadlines(struct http *http, int64_t now_ns)
{
    int64_t next_ns = http->accept_from_ns > now_ns ? http->accept_from_ns : now_ns + NS_PER_HOUR;
    for (struct http_peer *peer = http->peers; peer < http->peers + CONNECTIONS_MAX; peer++) {
        if (peer->since_ns && !peer->cut && now_ns >= peer->since_ns + LIFETIME_NS)
            cut(peer);
        if (peer->since_ns && !peer->cut)
            next_ns = min_i64(next_ns, peer->since_ns + LIFETIME_NS);
    }
    MHD_UNSIGNED_LONG_LONG wait_ms = (uint64_t)(next_ns - now_ns) / NS_PER_MS + 1;
    MHD_UNSIGNED_LONG_LONG library_ms;
    if (http->mhd.get_timeout(http->daemon, &library_ms) == MHD_YES && library_ms < wait_ms)
        wait_ms = library_ms;
    return (int)wait_ms;
}

static void *serve(void *argument)
{
    struct http *http = argument;
    int events = http->mhd.get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    for (;;) {
        int64_t now_ns = clock_steady_ns();
        struct pollfd fds[] = {
            {.fd = http->stop, .events = POLLIN},
            {.fd = now_ns >= http->accept_from_ns ? http->listener : -1, .events = POLLIN},
            {.fd = events, .events = POLLIN},
        };
        (void)poll(fds, 3, keep_deadlines(http, now_ns));
        if (fds[0].revents)
            return NULL;
        if (fds[1].revents)
            admit(http, clock_steady_ns());
        (void)http->mhd.run(http->daemon);
    }
}

static void free_http(struct http *http)
{
    if (http->daemon)
        http->mhd.stop_daemon(http->daemon);
    for (size_t i = 0; i < http->route_count; i++)
        if (http->pages[i].response)
            http->mhd.destroy_response(http->pages[i].response);
    if (http->stop >= 0)
        close(http->stop);
    close(http->listener);
    free(http);
}

int http_start(int listener, const struct http_route *routes, size_t route_count, void *context,
               struct http **out, struct error *error)
{
    assert(route_count <= HTTP_ROUTES_MAX);
    struct http *http = malloc(sizeof(*http));
    if (!http) {
        close(listener);
        return error_set(error, -ENOMEM, "out of memory");
    }
    *http = (struct http){listener, eventfd(0, EFD_CLOEXEC), .routes = routes,
                          .route_count = route_count, .context = context};
    int rc = libmhd_load(&http->mhd, error);
    if (rc < 0) {
        free_http(http);
        return rc;
    }
    if (http->stop >= 0)
        http->daemon = http->mhd.start_daemon(
            MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET, 0, NULL, NULL, on_request, http,
            MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES,
            MHD_OPTION_NOTIFY_CONNECTION, on_connection, http, MHD_OPTION_END);
    rc = http->daemon ? -pthread_create(&http->thread, NULL, serve, http) : -EMFILE;
    if (rc < 0) {
        free_http(http);
        return error_set(error, rc, "cannot start the HTTP server: %s", strerror(-rc));
    }
    pthread_setname_np(http->thread, "metrics");
    *out = http;
    return 0;
}

void http_stop(struct http *http)
{
    (void)eventfd_write(http->stop, 1);
    pthread_join(http->thread, NULL);
    free_http(http);
}
