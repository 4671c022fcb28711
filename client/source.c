#include "client/source.h"

#include "base/arith.h"
#include "client/client.h"
#include "client/lock.h"

/* Takes the lock, unless the client has nothing more to tell kstatd. */
static struct ledger *open_ledger(struct kstat_client *client)
{
    if (!client || client->setup.off)
        return NULL;
    library_lock();
    if (!client->sender.finish_by_ns)
        return &client->ledger;
    library_unlock();
    return NULL;
}

/* In a forked child this may be the first that there is to send. */
static void close_ledger(struct kstat_client *client)
{
    library_unlock();
    (void)sender_start(client);
}

bool source_is_paused(struct kstat_client *client)
{
    return !client || client->paused;
}

void source_drop(struct kstat_client *client, int64_t count, int64_t first_ns, int64_t last_ns)
{
    struct ledger *ledger = count > 0 ? open_ledger(client) : NULL;
    if (!ledger)
        return;
    struct hole drops = {
        .first_ns = max_i64(min_i64(first_ns, last_ns), 0),
        .last_ns = max_i64(max_i64(first_ns, last_ns), 0),
        .dropped = count,
        .cause = HOLE_SOURCE_DROP,
    };
    ledger_add_drops(ledger, &drops, clock_steady_ns());
    close_ledger(client);
}

static void change_gap(struct kstat_client *client, enum hole_cause cause, int64_t wall_ns,
                       bool begins)
{
    enum ledger_cause gaps = ledger_source_gaps(cause);
    struct ledger *ledger = gaps < LEDGER_CAUSES ? open_ledger(client) : NULL;
    if (!ledger)
        return;
    (begins ? ledger_begin_gap : ledger_end_gap)(ledger, gaps, wall_ns);
    close_ledger(client);
}

void source_begin_gap(struct kstat_client *client, enum hole_cause cause, int64_t wall_ns)
{
    change_gap(client, cause, wall_ns, true);
}

void source_end_gap(struct kstat_client *client, enum hole_cause cause, int64_t wall_ns)
{
    change_gap(client, cause, wall_ns, false);
}

void source_set_note(struct kstat_client *client, const char *note)
{
    struct ledger *ledger = open_ledger(client);
    if (!ledger)
        return;
    ledger_set_note(ledger, note);
    close_ledger(client);
}
