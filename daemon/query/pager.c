#include "daemon/query/pager.h"

#include <inttypes.h>
#include <stdlib.h>

#include "daemon/chore.h"
#include "daemon/query/cursors.h"
#include "daemon/query/reply.h"
#include "daemon/query/turns.h"
#include "daemon/refusals.h"

enum {
    IDLE_CONNECTIONS_MAX = BRIEF_WORKERS + LONG_WORKERS,
    EXPIRY_PERIOD_MS = 1000,
};

struct pager {
    const struct node *node;
    struct cursors cursors;
    uv_timer_t expiry;
    struct turns turns;
    int64_t user_queries;
    int64_t cursor_life_ns;

    pthread_mutex_t lock; /* for the connections that no worker is using */
    struct db *idle[IDLE_CONNECTIONS_MAX];
    size_t idle_count;
};

static const char expired[] = "the rest of that answer is gone, since it was not read in time or "
                              "kstatd was restarted or short of memory: ask again";

/* One page being made. */
struct paging {
    struct turn turn;
    uv_work_t work;
    struct pager *pager;
    struct request *request;
    struct answer *answer; /* NULL while it is still with the cursors, as `claimed` */
    char claimed[CURSOR_SIZE];
    char cursor[CURSOR_SIZE];
    struct paging *follower; /* has asked for the page after this one already; or NULL */
    struct page_parts page;
    int result; /* of answer_page() */
};

static int borrow_connection(struct pager *pager, struct db **db, struct error *error)
{
    pthread_mutex_lock(&pager->lock);
    *db = pager->idle_count ? pager->idle[--pager->idle_count] : NULL;
    pthread_mutex_unlock(&pager->lock);
    return *db ? 0 : store_connect(pager->node->store, db, error);
}

static void return_connection(struct pager *pager, struct db *db)
{
    pthread_mutex_lock(&pager->lock);
    bool kept = pager->idle_count < IDLE_CONNECTIONS_MAX;
    if (kept)
        pager->idle[pager->idle_count++] = db;
    pthread_mutex_unlock(&pager->lock);
    if (!kept)
        db_close(db);
}

/* On a worker. */
static void make_page(uv_work_t *work)
{
    struct paging *paging = CONTAINER_OF(work, struct paging, work);
    struct db *db;

    if (*paging->request->abandoned) {
        paging->result = error_set(&paging->answer->error, -EINTR, "kstatd is stopping");
        return;
    }
    paging->result = borrow_connection(paging->pager, &db, &paging->answer->error);
    if (paging->result < 0)
        return;
    db_watch(db, paging->request->abandoned);
    paging->result = answer_page(paging->answer, db, paging->cursor, &paging->page);
    db_watch(db, NULL);
    return_connection(paging->pager, db);
}

static enum lane lane_of(const struct operation *operation)
{
    bool brief = operation == &status_operation || operation == &pause_operation ||
                 operation == &resume_operation;
    return brief ? LANE_BRIEF : LANE_LONG;
}

/* Returns false if the cursor is gone. An answer that has begun is never refused a turn: cursors
 * are few. */
static bool claim_turn(struct paging *paging)
{
    struct pager *pager = paging->pager;
    const struct answer *answer =
        cursors_claim(&pager->cursors, paging->claimed, &paging->request->peer);
    if (!answer)
        return false;
    paging->turn.lane = lane_of(answer->operation);
    return turns_add(&pager->turns, &paging->turn, INT64_MAX);
}

/* For one whose request has been answered. */
static void end_turn(struct paging *paging)
{
    struct paging *follower = paging->follower;
    turns_remove(&paging->pager->turns, &paging->turn);
    free(paging);
    if (follower && !claim_turn(follower)) {
        reply_error(follower->request, -ESTALE, expired);
        free(follower);
    }
}

static void start_pages(struct pager *pager);

static void send_page(uv_work_t *work, int status)
{
    struct paging *paging = CONTAINER_OF(work, struct paging, work);
    struct pager *pager = paging->pager;
    struct answer *answer = paging->answer;
    int rc = paging->result;
    (void)status;

    if (rc > 0 && cursors_keep(&pager->cursors, answer, paging->cursor, &paging->request->peer,
                               clock_steady_ns()) < 0)
        rc = error_set(&answer->error, -EBUSY,
                       "too many long answers are being read at once: try again when one is done");
    if (rc < 0)
        reply_error(paging->request, rc, answer->error.text);
    else
        request_reply_long(paging->request, paging->page.head.data, paging->page.head.len,
                           &paging->page.body);

    if (rc <= 0)
        answer_free(answer);
    page_parts_free(&paging->page);
    end_turn(paging);
    start_pages(pager);
}

/* Queueing work fails only for want of a function to run. */
static void start_pages(struct pager *pager)
{
    for (struct turn *turn; (turn = turns_start(&pager->turns));) {
        struct paging *paging = CONTAINER_OF(turn, struct paging, turn);
        if (!paging->answer)
            paging->answer = cursors_take(&pager->cursors, paging->claimed, turn->uid);
        if (paging->answer) {
            (void)uv_queue_work(pager->expiry.loop, &paging->work, make_page, send_page);
            continue;
        }
        reply_error(paging->request, -ESTALE, expired);
        end_turn(paging);
    }
}

/* Puts it behind the page that is to give its cursor, if that has been asked for and not sent. */
static bool follow(struct paging *paging)
{
    const struct peer *peer = &paging->request->peer;
    for (size_t lane = 0; lane < LANES; lane++) {
        for (struct turn *turn = paging->pager->turns.first[lane]; turn; turn = turn->next) {
            struct paging *before = CONTAINER_OF(turn, struct paging, turn);
            const struct peer *asker = &before->request->peer;
            if (asker->connection == peer->connection && asker->kind == peer->kind &&
                !before->follower && strcmp(before->cursor, paging->claimed) == 0) {
                before->follower = paging;
                return true;
            }
        }
    }
    return false;
}

static int queue_next(struct paging *paging, const json_t *message, struct error *error)
{
    const char *cursor = json_string_value(json_object_get(message, "cursor"));
    const char *after = json_string_value(json_object_get(message, "after"));
    if (!cursor == !after)
        return error_set(error, -EINVAL,
                         "the request \"next\" needs a \"cursor\", or one to come \"after\"");
    if (strlen(cursor ? cursor : after) != CURSOR_SIZE - 1)
        return error_set(error, -ESTALE, "%s", expired);

    if (cursor)
        memcpy(paging->claimed, cursor, CURSOR_SIZE);
    else
        cursor_name_after(after, paging->claimed);
    cursor_name_after(paging->claimed, paging->cursor);
    return claim_turn(paging) || follow(paging) ? 0 : error_set(error, -ESTALE, "%s", expired);
}

static int queue_first(struct paging *paging, json_t *message, struct error *error)
{
    struct pager *pager = paging->pager;
    const struct peer *peer = &paging->request->peer;
    int rc = cursor_make_name(paging->cursor);
    if (rc < 0)
        return error_set(error, rc, "cannot get random bytes: %s", strerror(-rc));
    rc = answer_open(pager->node, json_incref(message), peer, &paging->answer, error);
    if (rc < 0)
        return rc;

    /* A statement can keep its worker for minutes, and take much memory. */
    paging->turn.exclusive = paging->answer->operation == &sql_operation;
    paging->turn.lane = lane_of(paging->answer->operation);
    if (turns_add(&pager->turns, &paging->turn, pager->user_queries))
        return 0;
    answer_free(paging->answer);
    refusal_note(REFUSAL_QUERY, peer->uid);
    return error_set(error, -EBUSY,
                     "you have as many queries under way as one user may (%" PRId64
                     "): ask again when one is done, or have user-queries raised",
                     pager->user_queries);
}

int pager_take(struct pager *pager, struct request *request, json_t *message, struct error *error)
{
    const char *op = json_string_value(json_object_get(message, "op"));
    struct paging *paging = malloc(sizeof(*paging));
    if (!paging)
        return error_set(error, -ENOMEM, "out of memory");
    *paging = (struct paging){.turn.uid = request->peer.uid, .pager = pager, .request = request};

    bool goes_on = op && strcmp(op, "next") == 0;
    int rc = goes_on ? queue_next(paging, message, error) : queue_first(paging, message, error);
    if (rc < 0)
        free(paging);
    else
        start_pages(pager);
    return rc;
}

void pager_leave(struct pager *pager, uint32_t connection, bool remote)
{
    cursors_leave(&pager->cursors, connection, remote);
}

static void on_expiry(uv_timer_t *expiry)
{
    struct pager *pager = CONTAINER_OF(expiry, struct pager, expiry);
    cursors_expire(&pager->cursors, clock_steady_ns() - pager->cursor_life_ns);
    chore_schedule(expiry, on_expiry, EXPIRY_PERIOD_MS);
}

void pager_set_limits(struct pager *pager, int64_t user_queries, int64_t cursor_life_ns)
{
    pager->user_queries = user_queries;
    pager->cursor_life_ns = cursor_life_ns;
}

int pager_open(uv_loop_t *loop, const struct node *node, struct pager **out)
{
    struct pager *pager = *out = calloc(1, sizeof(*pager));
    if (!pager)
        return -ENOMEM;
    pager->node = node;
    pager_set_limits(pager, INT64_MAX, INT64_MAX);
    pthread_mutex_init(&pager->lock, NULL);
    uv_timer_init(loop, &pager->expiry);
    chore_schedule(&pager->expiry, on_expiry, EXPIRY_PERIOD_MS);
    return 0;
}

static void free_pager(uv_handle_t *expiry)
{
    free(CONTAINER_OF(expiry, struct pager, expiry));
}

void pager_close(struct pager *pager)
{
    cursors_expire(&pager->cursors, INT64_MAX);
    while (pager->idle_count)
        db_close(pager->idle[--pager->idle_count]);
    pthread_mutex_destroy(&pager->lock);
    uv_close((uv_handle_t *)&pager->expiry, free_pager);
}
