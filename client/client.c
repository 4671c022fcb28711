#include "client/client.h"

#include "client/lock.h"

void client_set_paused(struct kstat_client *client, enum pause_reason reason, bool paused)
{
    if (((client->paused & reason) != 0) == paused)
        return;

    /* The hole starts before recording stops, and ends after it resumes. */
    library_lock();
    unsigned before = client->paused;
    unsigned after = paused ? before | reason : before & ~(unsigned)reason;
    if (after && !before) {
        client->paused_ns = clock_wall_ns();
        if (!client->sender.finish_by_ns)
            ledger_begin_gap(&client->ledger, LEDGER_PAUSES, client->paused_ns);
    }
    client->paused = after;
    if (!after)
        ledger_end_gap(&client->ledger, LEDGER_PAUSES, clock_wall_ns());
    library_unlock();
}

struct lane_totals client_totals(struct kstat_client *client)
{
    library_lock();
    struct lane_totals totals = lanes_total(&client->lanes);
    library_unlock();
    return totals;
}

bool client_is_stored(struct kstat_client *client)
{
    uint64_t stored = client->stored; /* first, so that it cannot include later launches */
    library_lock();
    struct lane_totals totals = lanes_total(&client->lanes);
    bool holes_are_stored = ledger_is_stored(&client->ledger);
    library_unlock();
    return totals.recorded == stored && totals.dropped == totals.reported && holes_are_stored;
}
