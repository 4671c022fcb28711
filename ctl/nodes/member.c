#include "ctl/nodes/member.h"

#include <endian.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/await.h"
#include "base/clock.h"
#include "ctl/nodes/dial.h"
#include "ctl/output/row.h"
#include "proto/framing.h"
#include "proto/query.h"

void member_hang_up(struct member *member)
{
    if (!member->channel.ssl)
        return;
    tls_channel_close(&member->channel);
    close(member->channel.fd);
}

/* NULL if the fault is ours. */
static const char *cause_of(int rc)
{
    switch (-rc) {
    case ECONNREFUSED:
    case EHOSTUNREACH:
        return "unreachable";
    case ETIMEDOUT:
        return "timeout";
    case ECONNRESET:
        return "disconnected";
    case EKEYREJECTED:
        return "untrusted";
    case EACCES:
        return "refused";
    case EPROTO:
        return "incompatible";
    case EREMOTEIO:
        return "failed";
    default:
        return NULL;
    }
}

static int settle(struct member *member, int rc)
{
    member->cause = cause_of(rc);
    if (rc < 0)
        member_hang_up(member);
    return rc;
}

static int check_head(const json_t *head, struct error *error)
{
    const json_t *failure = json_object_get(head, "error");
    if (!failure)
        return 0;
    const char *code = row_text(failure, "code");
    int rc = strcmp(code, "unsupported") == 0                            ? -EPROTO
             : strcmp(code, "busy") == 0 || strcmp(code, "refused") == 0 ? -EACCES
                                                                         : -EREMOTEIO;
    return error_set(error, rc, "it says: %.500s", row_text(failure, "message"));
}

/* Takes the reference to `request`. On success the caller owns the page's head, and `reply` holds
 * an id and then what the page was parsed from. */
static int exchange(struct member *member, json_t *request, int64_t deadline_ns, struct buf *reply,
                    struct page *page)
{
    struct error *error = &member->failure;
    char *text = page_request_text(request);
    json_decref(request);
    if (!text)
        return error_set(error, -ENOMEM, "out of memory");

    uint32_t id = htobe32(++member->requests | REQUEST_ID_MARK);
    int rc = strlen(text) > QUERY_REQUEST_MAX
                 ? error_set(error, -EMSGSIZE, "the question is too long: shorten its filters")
                 : tls_channel_send(&member->channel, &id, ID_SIZE, text, strlen(text), deadline_ns,
                                    error);
    free(text);
    size_t route_len;
    if (rc == 0)
        rc = tls_channel_receive(&member->channel, QUERY_REPLY_MAX, reply, &route_len, deadline_ns,
                                 error);
    if (rc < 0)
        return rc;

    if (memcmp(reply->data, &id, ID_SIZE) != 0 ||
        !page_parse(page, reply->data + ID_SIZE, reply->len - ID_SIZE))
        return error_set(error, -EPROTO, "its reply makes no sense");
    rc = check_head(page->head, error);
    if (rc < 0)
        json_decref(page->head);
    return rc;
}

/* It read its clock at some time during the exchange, so the middle is off by at most a half. */
static void note_clock(struct member *member, int64_t its_ns, int64_t sent_ns, int64_t took_ns)
{
    int64_t doubt_ns = took_ns / 2 + 1;
    if (member->clock_doubt_ns && member->clock_doubt_ns <= doubt_ns)
        return;
    member->clock_ahead_ns = its_ns - (sent_ns + doubt_ns);
    member->clock_doubt_ns = doubt_ns;
}

int member_greet(struct member *member, int64_t deadline_ns)
{
    struct buf reply = {0};
    struct page page;
    int64_t began_ns = clock_steady_ns();
    int64_t sent_ns = clock_wall_ns();
    int rc = exchange(member, json_pack("{s:s}", "op", "hello"), deadline_ns, &reply, &page);
    int64_t took_ns = clock_steady_ns() - began_ns;
    buf_free(&reply);
    if (rc < 0)
        return settle(member, rc);

    json_decref(member->hello);
    member->hello = page.head;
    int64_t its_ns = row_number(page.head, "now_ns");
    if (its_ns == UNKNOWN || !*row_text(page.head, "node") || !*row_text(page.head, "instance"))
        return settle(member, error_set(&member->failure, -EPROTO, "its reply makes no sense"));
    note_clock(member, its_ns, sent_ns, took_ns);
    return 0;
}

int member_join(struct member *member, const struct tls_context *context, int64_t deadline_ns)
{
    int fd = dial_node(member->address, deadline_ns, &member->failure);
    if (fd < 0)
        return settle(member, fd);
    int rc =
        tls_channel_open(&member->channel, context, fd, member->address->host, &member->failure);
    if (rc < 0)
        close(fd);
    else
        rc = tls_channel_greet(&member->channel, deadline_ns, &member->failure);
    if (rc == -ETIMEDOUT)
        error_format(&member->failure, "it takes connections, but does not speak");
    return rc < 0 ? settle(member, rc) : member_greet(member, deadline_ns);
}

int member_rejoin(struct member *member, const struct tls_context *context, int64_t deadline_ns)
{
    if (!await_fd(member->channel.fd, POLLRDHUP, 0))
        return 0;
    json_t *before = json_incref(member->hello);
    member_hang_up(member);
    int rc = member_join(member, context, deadline_ns);
    if (rc == 0 && strcmp(row_text(before, "instance"), row_text(member->hello, "instance")) != 0)
        rc = settle(member, error_set(&member->failure, -ECONNRESET, "it has been restarted"));
    json_decref(before);
    return rc;
}

int member_ask(struct member *member, json_t *request, struct hold *hold, int64_t timeout_ns)
{
    struct buf reply = {0};
    struct page page;
    int rc;
    for (bool more = true; more;) {
        rc = exchange(member, request, add_saturated(clock_steady_ns(), timeout_ns), &reply, &page);
        if (rc < 0)
            break;
        rc = held_add(&member->answer, hold, &page, reply.data + ID_SIZE, reply.len - ID_SIZE,
                      &member->failure);
        more = rc == 0 && page_has_next(&page);
        request = more ? page_next_request(&page) : NULL;
        json_decref(page.head);
    }
    buf_free(&reply);
    if (rc == -ETIMEDOUT)
        error_format(&member->failure, "it did not answer within the --timeout of %g s",
                     (double)timeout_ns / (double)NS_PER_SECOND);
    if (rc == -ECONNRESET)
        error_format(&member->failure, "it went away before it had answered");
    if (rc < 0)
        held_free(&member->answer, hold);
    return settle(member, rc);
}
