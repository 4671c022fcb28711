/* The daemon that a command talks to: the node's service, or a private one for a database file. */
#ifndef CTL_SERVICE_SERVICE_H
#define CTL_SERVICE_SERVICE_H

#include <jansson.h>
#include <stdint.h>

#include "base/buf.h"
#include "base/error.h"

struct service;

struct service_address {
    const char *socket_dir; /* NULL: $KSTAT_SOCKET_DIR, then the default */
    const char *db;         /* if set, `socket_dir` is not used */
    int64_t timeout_ns;     /* for one reply */
};

/* What a private daemon may do to its file. */
enum service_access {
    SERVICE_READ,
    SERVICE_WRITE, /* also creates it */
};

/* One reply, borrowed for the length of a call. */
struct page {
    json_t *head;     /* its first line */
    const char *text; /* what follows that line */
    size_t text_len;
    bool first;       /* of its daemon */
    const char *node; /* the daemon's name; "" in an answer that is not about launches */
};

/* Returns 0, or a negative errno with `error` set, which ends the query. */
typedef int page_fn(void *context, const struct page *page, struct error *error);

/* Where the node's service would be, whatever `db` says. */
const char *service_shared_dir(const struct service_address *address);

/* Succeeds only once a daemon has answered the connection. */
int service_open(const struct service_address *address, enum service_access access,
                 struct service **out, struct error *error);

/* Waits for a private daemon to finish its work, and fails if it did not end well. Takes NULL. */
int service_close(struct service *service, struct error *error);

/* What to give libkstat as its socket_dir. */
const char *service_socket_dir(const struct service *service);

/* Sends the request and hands each page of the answer to `on_page`. Takes the reference to
 * `request`, which is NULL if making it ran out of memory. A daemon that is gone or stopped gives
 * an error within seconds. */
int service_query(struct service *service, json_t *request, page_fn *on_page, void *context,
                  struct error *error);

/* A page_fn that appends the rows to the JSON array that is its context. */
int service_collect_rows(void *context, const struct page *page, struct error *error);

/* For a reply that breaks the protocol: sets the error and returns -EBADMSG. */
int service_bad_reply(struct error *error);

#endif
