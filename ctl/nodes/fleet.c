#include "ctl/nodes/fleet.h"

#include <stdlib.h>
#include <sys/resource.h>

#include "base/arith.h"
#include "base/clock.h"
#include "ctl/nodes/crew.h"
#include "ctl/output/row.h"

/* For what a node does at once. Our own side of each handshake takes time too. */
#define JOIN_NS (5 * NS_PER_SECOND)
#define JOIN_NS_A_NODE (5 * NS_PER_MS)

enum {
    CLOCK_READINGS = 8,
    SPARE_DESCRIPTORS = 64,
};

struct node {
    struct member member;
    const char *name; /* once it has joined */
    int result;       /* of its latest job */
};

struct fleet {
    struct dict names; /* with no values */
    struct tls_context context;
    struct hold hold;
    int64_t timeout_ns;
    int64_t join_ns;

    struct node *nodes; /* one for each host */
    size_t count;
    struct node **present; /* in the same order */
    size_t present_count;
    struct absences absences;
    bool has_answered; /* since the command began */
    bool has_read_clocks;
};

/* Takes the nodes that have failed out of those present. */
static int review(struct fleet *fleet, struct error *error)
{
    size_t before = fleet->present_count;
    int rc = 0;
    fleet->present_count = 0;
    for (size_t i = 0; i < before; i++) {
        struct node *node = fleet->present[i];
        const struct member *member = &node->member;
        if (node->result == 0)
            fleet->present[fleet->present_count++] = node;
        else if (!member->cause)
            rc = error_set(error, node->result, "%s", member->failure.text);
        else if (absences_add(&fleet->absences, member->given, member->cause,
                              member->failure.text) < 0)
            rc = error_set(error, -ENOMEM, "out of memory");
    }
    if (rc < 0 || fleet->present_count == before)
        return rc;

    if (fleet->present_count == 0) {
        struct buf words = {0};
        absences_put_reasons(&words, &fleet->absences);
        error_format(error, "no node has answered. %s", buf_text(&words));
        buf_free(&words);
        return -EHOSTUNREACH;
    }
    rc = fleet->has_answered ? error_set(error, -ERESTART, "a node was lost amid the answer") : 0;
    fleet->has_answered = false;
    return rc;
}

static void join(void *context, size_t index)
{
    struct fleet *fleet = context;
    struct node *node = fleet->present[index];
    node->result = member_join(&node->member, &fleet->context, clock_steady_ns() + fleet->join_ns);
}

/* Commands tell nodes apart by name, so one whose name is taken goes by its address. */
static int give_name(struct fleet *fleet, struct node *node)
{
    struct buf name = {0};
    bool added = false;
    buf_puts(&name, row_text(node->member.hello, "node"));
    while (!name.failed && dict_add(&fleet->names, buf_text(&name), name.len, &added) && !added)
        buf_printf(&name, " (%s)", node->member.given);
    buf_free(&name);
    if (added)
        node->name = dict_key(&fleet->names, fleet->names.count - 1, NULL);
    return added ? 0 : -ENOMEM;
}

/* A daemon that the list has under two names must not be counted twice. */
static int introduce(struct fleet *fleet, struct error *error)
{
    struct dict instances = DICT_OF(char);
    size_t joined = fleet->present_count;
    int rc = 0;
    fleet->present_count = 0;
    for (size_t i = 0; rc == 0 && i < joined; i++) {
        struct node *node = fleet->present[i];
        const char *instance = row_text(node->member.hello, "instance");
        bool added = false;
        rc = dict_add(&instances, instance, strlen(instance), &added) ? 0 : -ENOMEM;
        if (added) {
            fleet->present[fleet->present_count++] = node;
            rc = give_name(fleet, node);
        } else {
            fleet->absences.asked--;
        }
    }
    dict_free(&instances);
    return rc < 0 ? error_set(error, rc, "out of memory") : 0;
}

static int allow_descriptors(size_t count, struct error *error)
{
    struct rlimit files;
    rlim_t needed = count + SPARE_DESCRIPTORS;
    if (getrlimit(RLIMIT_NOFILE, &files) < 0)
        return 0;
    if (files.rlim_max < needed)
        return error_set(error, -EMFILE, "%zu nodes need 'ulimit -Hn' to be at least %zu", count,
                         (size_t)needed);

    /* A lookup holds one too, for a moment. */
    rlim_t wanted = files.rlim_max < 2 * needed ? files.rlim_max : 2 * needed;
    if (files.rlim_cur < wanted)
        (void)setrlimit(RLIMIT_NOFILE, &(struct rlimit){wanted, files.rlim_max});
    return 0;
}

static int enlist(struct fleet *fleet, const struct service_address *address, struct error *error)
{
    size_t count = address->nodes.count;
    int rc = allow_descriptors(count, error);
    if (rc == 0)
        rc = tls_context_open(&fleet->context, TLS_CLIENT, &address->tls, error);
    if (rc < 0)
        return rc;

    fleet->nodes = calloc(count, sizeof(*fleet->nodes));
    fleet->present = calloc(count, sizeof(struct node *));
    if (!fleet->nodes || !fleet->present)
        return error_set(error, -ENOMEM, "out of memory");
    for (size_t i = 0; i < count; i++) {
        fleet->nodes[i].member.given = dict_key(&address->nodes, i, NULL);
        fleet->nodes[i].member.address = dict_value(&address->nodes, i);
        fleet->present[i] = &fleet->nodes[i];
    }
    fleet->count = fleet->present_count = fleet->absences.asked = count;
    fleet->timeout_ns = address->timeout_ns;
    fleet->join_ns = min_i64(address->timeout_ns, JOIN_NS + JOIN_NS_A_NODE * (int64_t)count);
    return 0;
}

int fleet_open(const struct service_address *address, struct fleet **out, struct error *error)
{
    struct fleet *fleet = calloc(1, sizeof(*fleet));
    if (!fleet)
        return error_set(error, -ENOMEM, "out of memory");
    fleet->names = DICT_OF(char);
    hold_init(&fleet->hold, HOLD_MEMORY);

    /* jansson seeds its hashes on first use, which must not be on several threads at once. */
    json_object_seed(0);
    int rc = enlist(fleet, address, error);
    if (rc == 0) {
        crew_run(fleet->present_count, join, fleet);
        rc = review(fleet, error);
    }
    if (rc == 0)
        rc = introduce(fleet, error);
    if (rc < 0)
        fleet_close(fleet);
    else
        *out = fleet;
    return rc;
}

static void drop_answers(struct fleet *fleet)
{
    for (size_t i = 0; i < fleet->count; i++)
        held_free(&fleet->nodes[i].member.answer, &fleet->hold);
    fleet->hold.file_len = 0;
}

void fleet_close(struct fleet *fleet)
{
    if (!fleet)
        return;
    drop_answers(fleet);
    for (size_t i = 0; i < fleet->count; i++) {
        member_hang_up(&fleet->nodes[i].member);
        json_decref(fleet->nodes[i].member.hello);
    }
    absences_free(&fleet->absences);
    free(fleet->present);
    free(fleet->nodes);
    tls_context_close(&fleet->context);
    hold_destroy(&fleet->hold);
    dict_free(&fleet->names);
    free(fleet);
}

static bool is_connected(struct fleet *fleet, struct node *node)
{
    node->result =
        member_rejoin(&node->member, &fleet->context, clock_steady_ns() + fleet->join_ns);
    return node->result == 0;
}

struct round {
    struct fleet *fleet;
    const char *request; /* as text, since jansson's values are not for several threads */
    bool in_parts;
};

static void ask(void *context, size_t index)
{
    const struct round *round = context;
    struct fleet *fleet = round->fleet;
    struct node *node = fleet->present[index];
    if (!is_connected(fleet, node))
        return;
    json_t *request = json_loads(round->request, 0, NULL);
    if (round->in_parts)
        row_set(&request, "part",
                json_pack("{s:I, s:I, s:s}", "index", (json_int_t)index, "count",
                          (json_int_t)fleet->present_count, "node", node->name));
    node->result = member_ask(&node->member, request, &fleet->hold, fleet->timeout_ns);
}

int fleet_gather(struct fleet *fleet, json_t *request, bool in_parts, struct error *error)
{
    char *text = page_request_text(request);
    json_decref(request);
    if (!text)
        return error_set(error, -ENOMEM, "out of memory");
    drop_answers(fleet);
    if (fleet->present_count == 0) {
        free(text);
        return error_set(error, -EHOSTUNREACH, "no node is left");
    }

    crew_run(fleet->present_count, ask, &(struct round){fleet, text, in_parts});
    free(text);
    int rc = review(fleet, error);
    fleet->has_answered |= rc == 0;
    return rc;
}

/* Part of what it said may have been merged already, so the command has to begin again. */
static int disown(struct fleet *fleet, struct node *node, struct error *error)
{
    node->member.cause = "incompatible";
    node->result = error_set(&node->member.failure, -EPROTO, "its reply makes no sense");
    return review(fleet, error);
}

int fleet_query(struct fleet *fleet, json_t *request, page_fn *on_page, void *context,
                struct error *error)
{
    struct buf scratch = {0};
    int rc = fleet_gather(fleet, request, false, error);
    for (size_t i = 0; rc == 0 && i < fleet->present_count; i++) {
        struct node *node = fleet->present[i];
        struct held *answer = &node->member.answer;
        for (size_t n = 0; rc == 0 && n < answer->count; n++) {
            struct page page = {
                .first = n == 0, .node = node->name, .clock_ahead_ns = node->member.clock_ahead_ns};
            rc = held_read(answer, &fleet->hold, n, &scratch, &page, error);
            if (rc == 0)
                rc = on_page(context, &page, error);
            json_decref(page.head);
        }
        held_free(answer, &fleet->hold);
        if (rc == -EBADMSG)
            rc = disown(fleet, node, error);
    }
    buf_free(&scratch);
    return rc;
}

static void time_node(void *context, size_t index)
{
    struct fleet *fleet = context;
    struct node *node = fleet->present[index];
    if (!is_connected(fleet, node))
        return;
    for (int i = 0; node->result == 0 && i < CLOCK_READINGS; i++)
        node->result = member_greet(&node->member, clock_steady_ns() + fleet->join_ns);
}

int fleet_read_clocks(struct fleet *fleet, struct error *error)
{
    if (fleet->has_read_clocks)
        return 0;
    fleet->has_read_clocks = true;
    crew_run(fleet->present_count, time_node, fleet);
    return review(fleet, error);
}

size_t fleet_size(const struct fleet *fleet)
{
    return fleet->present_count;
}

const struct member *fleet_member(const struct fleet *fleet, size_t index)
{
    return &fleet->present[index]->member;
}

const char *fleet_name(const struct fleet *fleet, size_t index)
{
    return fleet->present[index]->name;
}

const struct hold *fleet_hold(const struct fleet *fleet)
{
    return &fleet->hold;
}

const struct absences *fleet_absences(const struct fleet *fleet)
{
    return &fleet->absences;
}
