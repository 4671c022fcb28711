/* One node of a fleet, and the talk with it. One thread at a time. */
#ifndef CTL_NODES_MEMBER_H
#define CTL_NODES_MEMBER_H

#include "base/address.h"
#include "ctl/nodes/hold.h"
#include "tls/channel.h"

/* Its owner sets the first two, and zeroes the rest. */
struct member {
    const char *given; /* as --nodes has it */
    const struct address *address;

    struct tls_channel channel;
    uint32_t requests;
    json_t *hello;

    /* How far its clock is ahead of ours, give or take the second. */
    int64_t clock_ahead_ns;
    int64_t clock_doubt_ns;

    struct held answer;

    /* After a failure: a cause of docs/cluster.md, and a clause such as "it hung up". */
    const char *cause;
    struct error failure;
};

/* These return 0 or a negative errno. A failure that is the node's sets `cause` and hangs up; one
 * that is ours, such as a full disk, sets only `failure`. */

/* Connects, and says hello. The deadline is clock_steady_ns()'s. */
int member_join(struct member *member, const struct tls_context *context, int64_t deadline_ns);

/* Joins again if it has hung up since its last answer, as it does when another node has kept us
 * waiting for longer than its stall-timeout. It must still be the same daemon. */
int member_rejoin(struct member *member, const struct tls_context *context, int64_t deadline_ns);

/* Says hello once more, which may narrow the doubt about its clock. */
int member_greet(struct member *member, int64_t deadline_ns);

/* Fetches all the pages into `answer`, each within `timeout_ns`. Takes the reference to `request`.
 */
int member_ask(struct member *member, json_t *request, struct hold *hold, int64_t timeout_ns);

void member_hang_up(struct member *member);

#endif
