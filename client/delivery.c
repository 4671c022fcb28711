#include "client/delivery.h"

#include <errno.h>

#include "base/arith.h"
#include "client/client.h"
#include "client/lock.h"
#include "client/pace.h"

#define RETRY_MIN_NS (2 * NS_PER_MS)
#define RETRY_MAX_NS PACE_NAP_MAX_NS
#define RETRY_UNSUPPORTED_NS (5 * NS_PER_SECOND)

/* Only an acknowledgement can tell a client to pause or resume, so a quiet one sends empty batches.
 */
#define QUIET_POLL_NS NS_PER_SECOND

#define LEFT_BEHIND_POLL_NS NS_PER_SECOND

enum outcome {
    GO_ON,
    DRAINED,
    FAILED,
    UNSUPPORTED,
    DONE,
};

struct delivery {
    struct kstat_client *client;
    struct pace pace;

    /* While a flush or the goodbye waits, the backlog takes no new blocks, so that it drains
     * however fast the program records. */
    bool flushing;
    bool finishing;
    uint64_t ticket; /* the flushes that this drain serves */

    int64_t must_send_ns; /* when even an empty batch is due */
    bool quiet;           /* the last batch was empty; only then does a nap end for that */
    int64_t retry_ns;
    int64_t looked_ns; /* for the program's threads */
};

static bool keep_going(void *context)
{
    struct delivery *delivery = context;
    struct kstat_client *client = delivery->client;
    int64_t now_ns = clock_steady_ns();

    if (now_ns - delivery->looked_ns >= LEFT_BEHIND_POLL_NS) {
        delivery->looked_ns = now_ns;
        if (sender_is_left_behind()) {
            library_lock();
            sender_finish(client, WIRE_GOODBYE_EXIT);
            library_unlock();
        }
    }
    int64_t finish_by_ns = client->sender.finish_by_ns;
    return !client->failure && (!finish_by_ns || now_ns < finish_by_ns);
}

static void fill_batch(struct delivery *delivery)
{
    struct kstat_client *client = delivery->client;
    struct sender *sender = &client->sender;
    int64_t now_ns = clock_steady_ns();

    if (!delivery->flushing) {
        delivery->finishing = sender->finish_by_ns != 0;
        delivery->ticket = sender->flushes_asked;
        delivery->flushing = delivery->finishing || delivery->ticket != sender->flushes_served;
        pool_collect(&client->pool);
    }
    outbox_fill(client, delivery->finishing ? sender->goodbye : 0);
    if (client->outbox.drained)
        pace_drained(&delivery->pace, &client->pool, now_ns);
}

static enum outcome commit(struct delivery *delivery, int64_t position)
{
    struct kstat_client *client = delivery->client;
    struct sender *sender = &client->sender;
    enum outcome outcome = client->outbox.drained ? DRAINED : GO_ON;

    outbox_commit(client, position);
    delivery->retry_ns = RETRY_MIN_NS;
    if (outcome == DRAINED && delivery->flushing) {
        delivery->flushing = false;
        sender->flushes_served = delivery->ticket;
        outcome = delivery->finishing ? DONE : GO_ON; /* blocks and requests may have queued */
    }
    bell_ring(&sender->progress);
    return outcome;
}

static enum outcome obey(struct delivery *delivery, const struct wire_ack *ack)
{
    struct kstat_client *client = delivery->client;
    bool imported = client->setup.imported;

    switch (ack->status) {
    case WIRE_STORED: {
        bool paused = !imported && (ack->control & WIRE_CONTROL_PAUSE);
        client_set_paused(client, PAUSED_BY_DAEMON, paused);
        delivery->must_send_ns =
            imported ? INT64_MAX : pace_next_beat_ns(clock_steady_ns(), QUIET_POLL_NS);
        return commit(delivery, ack->position);
    }
    case WIRE_START_OVER:
        if (imported)
            client->failure = -ESTALE; /* its earlier launches are gone from the pool too */
        channel_close(&client->channel);
        outbox_start(client);
        return FAILED;
    case WIRE_UNSUPPORTED:
        if (imported)
            client->failure = -EPROTONOSUPPORT;
        return UNSUPPORTED;
    default:
        return FAILED;
    }
}

static enum outcome deliver(struct delivery *delivery)
{
    struct kstat_client *client = delivery->client;
    struct outbox *outbox = &client->outbox;

    if (!client->channel.open) {
        if (channel_connect(&client->channel, &client->setup.address) < 0)
            return client->sender.finish_by_ns && client_is_stored(client) ? DONE : FAILED;
        client->connections++;
        delivery->must_send_ns = 0;
    }
    if (!outbox->batch.len) {
        fill_batch(delivery);
        delivery->quiet = outbox->batch.len == WIRE_HEADER_SIZE;
        if (delivery->quiet && clock_steady_ns() < delivery->must_send_ns)
            return commit(delivery, outbox->stored_before);
    }

    struct wire_ack ack;
    if (channel_ask(&client->channel, outbox->batch.data, outbox->batch.len, &ack) < 0)
        return FAILED;
    return obey(delivery, &ack);
}

/* A flush or a close rings, which ends the wait and starts the delays short again. */
static void back_off(struct delivery *delivery, enum outcome outcome, unsigned peeked)
{
    struct sender *sender = &delivery->client->sender;
    int64_t delay_ns = outcome == UNSUPPORTED ? RETRY_UNSUPPORTED_NS : delivery->retry_ns;
    int64_t until_ns = clock_steady_ns() + delay_ns;
    if (sender->finish_by_ns)
        until_ns = min_i64(until_ns, sender->finish_by_ns);

    bell_wait(&sender->work, peeked, until_ns);
    bool rung = bell_peek(&sender->work) != peeked;
    delivery->retry_ns = rung ? RETRY_MIN_NS : min_i64(2 * delivery->retry_ns, RETRY_MAX_NS);
}

void delivery_run(struct kstat_client *client)
{
    struct delivery delivery = {
        .client = client, .retry_ns = RETRY_MIN_NS, .looked_ns = clock_steady_ns()};
    client->channel.keep_waiting = keep_going;
    client->channel.context = &delivery;
    outbox_start(client);

    while (keep_going(&delivery)) {
        unsigned peeked = bell_peek(&client->sender.work);
        enum outcome outcome = deliver(&delivery);
        if (outcome == DONE || client->failure)
            break;
        if (outcome == GO_ON)
            continue;

        /* A resent batch was filled before the peek, and serves no request made since. */
        bool asked = client->sender.finish_by_ns || client->sender.flushes_asked != delivery.ticket;
        if (outcome != DRAINED)
            back_off(&delivery, outcome, peeked);
        else if (!asked)
            pace_nap(&delivery.pace, &client->pool, peeked,
                     delivery.quiet ? delivery.must_send_ns : INT64_MAX);
        channel_check(&client->channel);
    }
    channel_close(&client->channel);
    client->channel.context = NULL;
}
