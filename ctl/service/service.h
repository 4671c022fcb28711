/* Whom a command talks to: the node's service, a private daemon for a database file, or the daemons
 * of many nodes. */
#ifndef CTL_SERVICE_SERVICE_H
#define CTL_SERVICE_SERVICE_H

#include "base/buf.h"
#include "base/dict.h"
#include "ctl/service/page.h"
#include "tls/context.h"

struct service;
struct fleet;
struct absences;

struct service_address {
    const char *socket_dir; /* NULL: $KSTAT_SOCKET_DIR, then the default */
    const char *db;         /* if set, `socket_dir` is not used */
    int64_t timeout_ns;     /* for one reply */
    struct dict nodes;      /* of struct address; if there are any, the first two are not used */
    struct tls_files tls;
};

/* What a private daemon may do to its file. */
enum service_access {
    SERVICE_READ,
    SERVICE_WRITE, /* also creates it */
};

/* Where the node's service would be, whatever `db` says. */
const char *service_shared_dir(const struct service_address *address);

/* Succeeds only once a daemon has answered the connection. */
int service_open(const struct service_address *address, enum service_access access,
                 struct service **out, struct error *error);

/* Waits for a private daemon to finish its work, and fails if it did not end well. Takes NULL. */
int service_close(struct service *service, struct error *error);

/* Both are NULL unless it is many nodes, and take NULL. */
struct fleet *service_fleet(const struct service *service);
const struct absences *service_absences(const struct service *service);

/* What to give libkstat as its socket_dir. */
const char *service_socket_dir(const struct service *service);

/* Sends the request and hands each page of the answer to `on_page`. Takes the reference to
 * `request`, which is NULL if making it ran out of memory. A daemon that is gone or stopped gives
 * an error within seconds. With many nodes, see ctl/nodes/fleet.h for -ERESTART. */
int service_query(struct service *service, json_t *request, page_fn *on_page, void *context,
                  struct error *error);

/* For an answer that sets one machine's times against another's. A node's clock is read when it is
 * connected to, at the busiest moment; this reads it a few times more. Fails as a query does. */
int service_read_clocks(struct service *service, struct error *error);

/* A page_fn that appends the rows to the JSON array that is its context. */
int service_collect_rows(void *context, const struct page *page, struct error *error);

/* For a reply that breaks the protocol: sets the error and returns -EBADMSG. */
int service_bad_reply(struct error *error);

#endif
