#include "ctl/service/service.h"

#include <stdlib.h>

#include "ctl/nodes/fleet.h"
#include "ctl/service/link.h"
#include "ctl/service/private.h"
#include "proto/query.h"

struct service {
    const char *socket_dir;
    int64_t timeout_ns;
    struct private_daemon *private_daemon; /* or NULL */
    struct link *link;
    struct fleet *fleet; /* in place of all the above, or NULL */
};

const char *service_shared_dir(const struct service_address *address)
{
    const char *dir = address->socket_dir ? address->socket_dir : getenv("KSTAT_SOCKET_DIR");
    return dir && *dir ? dir : DEFAULT_SOCKET_DIR;
}

/* Puts a failure of the link into words. */
static int explain(const struct service *service, int rc, struct error *error)
{
    const char *dir = service->socket_dir;
    if (rc == -ETIME)
        return error_set(error, rc,
                         "kstatd has not finished its answer in %g s: narrow the question with "
                         "--since and --until, or raise --timeout",
                         (double)service->timeout_ns / (double)NS_PER_SECOND);
    if (service->private_daemon)
        return error_set(error, rc, "the private kstatd does not answer: %s", strerror(-rc));

    switch (-rc) {
    case ENOENT:
    case ECONNREFUSED:
        return error_set(error, rc,
                         "no daemon at %s: start it with 'systemctl start kstatd', or open a file "
                         "with --db",
                         dir);
    case ETIMEDOUT:
        return error_set(
            error, rc,
            "the daemon at %s does not answer: it is stopped, stuck or overloaded; see "
            "'systemctl status kstatd'",
            dir);
    case ECONNRESET:
        return error_set(error, rc,
                         "the daemon at %s went away before it had answered, or hung up since "
                         "the answer was not read in time: see its log, and ask again",
                         dir);
    case ENAMETOOLONG:
        return error_set(error, rc, "%s is too long a path for a socket: use a shorter one", dir);
    default:
        return error_set(error, rc, "cannot reach the daemon at %s: %s", dir, strerror(-rc));
    }
}

static int connect_service(struct service *service, const struct service_address *address,
                           enum service_access access, struct error *error)
{
    if (address->nodes.count)
        return fleet_open(address, &service->fleet, error);

    service->timeout_ns = address->timeout_ns;
    service->socket_dir = service_shared_dir(address);
    if (address->db) {
        int rc = private_daemon_start(address->db, access == SERVICE_WRITE,
                                      &service->private_daemon, error);
        if (rc < 0)
            return rc;
        service->socket_dir = private_daemon_socket_dir(service->private_daemon);
    }
    int rc = link_open(service->socket_dir, &service->link);
    return rc < 0 ? explain(service, rc, error) : 0;
}

int service_open(const struct service_address *address, enum service_access access,
                 struct service **out, struct error *error)
{
    struct service *service = calloc(1, sizeof(*service));
    if (!service)
        return error_set(error, -ENOMEM, "out of memory");
    int rc = connect_service(service, address, access, error);
    if (rc < 0) {
        struct error ignored;
        (void)service_close(service, &ignored);
        return rc;
    }
    *out = service;
    return 0;
}

int service_close(struct service *service, struct error *error)
{
    if (!service)
        return 0;
    bool responsive = service->link && !link_is_stalled(service->link);
    link_close(service->link);
    fleet_close(service->fleet);
    int rc = service->private_daemon
                 ? private_daemon_stop(service->private_daemon, responsive, error)
                 : 0;
    free(service);
    return rc;
}

struct fleet *service_fleet(const struct service *service)
{
    return service ? service->fleet : NULL;
}

const struct absences *service_absences(const struct service *service)
{
    return service_fleet(service) ? fleet_absences(service->fleet) : NULL;
}

const char *service_socket_dir(const struct service *service)
{
    return service->socket_dir;
}

int service_bad_reply(struct error *error)
{
    return error_set(error, -EBADMSG,
                     "kstatd's reply makes no sense: check that kstatd and kstatctl are of the "
                     "same version");
}

/* A request on its way. */
struct sending {
    int status; /* of link_send() */
    uint32_t id;
};

/* Takes ownership of `request`. */
static struct sending send_request(struct service *service, json_t *request)
{
    struct sending sending = {-ENOMEM, 0};
    char *text = page_request_text(request);
    json_decref(request);
    if (text)
        sending.status = link_send(service->link, text, &sending.id);
    free(text);
    return sending;
}

static int await(struct service *service, struct sending sending, struct bytes *reply)
{
    return sending.status < 0 ? sending.status
                              : link_receive(service->link, sending.id, service->timeout_ns, reply);
}

/* On success the caller owns page->head, and the text lasts until the next page. */
static int receive_page(struct service *service, struct sending sending, struct page *page,
                        struct error *error)
{
    if (sending.status == -ENOMEM)
        return error_set(error, -ENOMEM, "out of memory");
    if (sending.status == -EMSGSIZE)
        return error_set(error, -EMSGSIZE, "the question is too long: shorten its filters");
    struct bytes reply = {0};
    int rc = await(service, sending, &reply);
    if (rc < 0)
        return explain(service, rc, error);
    return page_parse(page, (const char *)reply.at, reply.left) ? 0 : service_bad_reply(error);
}

static int check_head(const json_t *head, struct error *error)
{
    const json_t *failure = json_object_get(head, "error");
    const char *message = json_string_value(json_object_get(failure, "message"));
    if (message)
        return error_set(error, -EIO, "kstatd could not answer: %s", message);
    return failure ? service_bad_reply(error) : 0;
}

int service_query(struct service *service, json_t *request, page_fn *on_page, void *context,
                  struct error *error)
{
    if (service->fleet)
        return fleet_query(service->fleet, request, on_page, context, error);

    struct page page = {.first = true};
    json_t *node = NULL;
    struct sending next = send_request(service, request);
    struct sending second = {-ENOENT, 0};
    int rc = 0;
    for (bool more = true; more && rc == 0; page.first = false) {
        rc = receive_page(service, next, &page, error);
        if (rc < 0) {
            second.status = rc;
            break;
        }
        if (page.first)
            node = json_incref(json_object_get(page.head, "node"));
        page.node = json_is_string(node) ? json_string_value(node) : "";
        rc = check_head(page.head, error);

        /* While this page is used, the next one travels and kstatd makes the one after. */
        more = rc == 0 && page_has_next(&page);
        if (more) {
            next = page.first ? send_request(service, page_next_request(&page)) : second;
            second = send_request(service, page_second_request(&page));
        }
        if (rc == 0)
            rc = on_page(context, &page, error);
        json_decref(page.head);
    }

    /* Its reply is the last to come, and leaves the link clear. */
    (void)await(service, second, &(struct bytes){0});
    json_decref(node);
    return rc;
}

int service_read_clocks(struct service *service, struct error *error)
{
    return service->fleet ? fleet_read_clocks(service->fleet, error) : 0;
}

int service_collect_rows(void *context, const struct page *page, struct error *error)
{
    json_t *rows = json_object_get(page->head, "rows");
    if (!json_is_array(rows))
        return service_bad_reply(error);
    return json_array_extend(context, rows) < 0 ? error_set(error, -ENOMEM, "out of memory") : 0;
}
