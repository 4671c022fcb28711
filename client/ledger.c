#include "client/ledger.h"

#include "base/arith.h"

#define DROPS_END_AFTER_NS NS_PER_SECOND

/* The hole to change: the growing one, a new one that starts as `first`, or else the latest. */
static struct hole *grow(struct ledger *ledger, struct ledger_list *list, struct hole first)
{
    if (!list->growing && list->count < LEDGER_HOLES)
        list->entries[list->count++] = (struct ledger_entry){.wire = {++ledger->numbers, first}};
    list->growing = true;

    struct ledger_entry *entry = &list->entries[list->count - 1];
    entry->changed = true;
    entry->wire.hole.first_ns = min_i64(entry->wire.hole.first_ns, first.first_ns);
    entry->wire.hole.last_ns = max_i64(entry->wire.hole.last_ns, first.last_ns);
    return &entry->wire.hole;
}

void ledger_add_drops(struct ledger *ledger, const struct hole *drops, int64_t now_ns)
{
    struct ledger_list *list = &ledger->lists[LEDGER_DROPS];
    if (drops->dropped) {
        struct hole range = *drops;
        range.dropped = 0;
        grow(ledger, list, range)->dropped += drops->dropped;
        ledger->last_drops_ns = now_ns;
    } else if (now_ns - ledger->last_drops_ns >= DROPS_END_AFTER_NS) {
        list->growing = false;
    }
}

void ledger_begin_pause(struct ledger *ledger, int64_t wall_ns)
{
    struct hole pause = {
        .first_ns = max_i64(wall_ns, 0), .last_ns = HOLE_OPEN, .cause = HOLE_PAUSE};
    (void)grow(ledger, &ledger->lists[LEDGER_PAUSES], pause);
}

void ledger_end_pause(struct ledger *ledger, int64_t wall_ns)
{
    struct ledger_list *list = &ledger->lists[LEDGER_PAUSES];
    if (!list->growing)
        return;
    struct ledger_entry *entry = &list->entries[list->count - 1];
    entry->wire.hole.last_ns = max_i64(entry->wire.hole.first_ns, wall_ns);
    entry->changed = true;
    list->growing = false;
}

bool ledger_is_stored(const struct ledger *ledger)
{
    for (size_t cause = 0; cause < LEDGER_CAUSES; cause++) {
        const struct ledger_list *list = &ledger->lists[cause];
        for (size_t i = 0; i < list->count; i++)
            if (list->entries[i].changed || list->entries[i].in_flight)
                return false;
    }
    return true;
}

void ledger_put(struct ledger *ledger, struct wire_writer *writer)
{
    for (size_t cause = 0; cause < LEDGER_CAUSES; cause++) {
        struct ledger_list *list = &ledger->lists[cause];
        for (size_t i = 0; i < list->count; i++) {
            struct ledger_entry *entry = &list->entries[i];
            struct wire_record record = {.type = WIRE_HOLE, .hole = entry->wire};
            if (!entry->changed || !wire_put(writer, &record))
                continue;
            entry->changed = false;
            entry->in_flight = true;
            entry->dropped_in_flight = entry->wire.hole.dropped;
        }
    }
}

/* Ends the flight of the list's holes, and forgets those that have nothing more to say. */
static void settle(struct ledger_list *list)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        list->entries[i].in_flight = false;
        if (list->entries[i].changed || (list->growing && i == list->count - 1))
            list->entries[kept++] = list->entries[i];
    }
    list->count = kept;
}

void ledger_commit(struct ledger *ledger)
{
    struct ledger_list *drops = &ledger->lists[LEDGER_DROPS];
    for (size_t i = 0; i < drops->count; i++)
        drops->entries[i].dropped_stored = drops->entries[i].dropped_in_flight;
    settle(drops);
    settle(&ledger->lists[LEDGER_PAUSES]);
}

void ledger_rewind(struct ledger *ledger)
{
    struct ledger_list *drops = &ledger->lists[LEDGER_DROPS];
    for (size_t i = 0; i < drops->count; i++) {
        struct ledger_entry *entry = &drops->entries[i];
        entry->wire.hole.dropped -= entry->dropped_stored;
        entry->dropped_stored = entry->dropped_in_flight = 0;
        entry->changed = entry->wire.hole.dropped > 0;
    }
    drops->growing = drops->growing && drops->entries[drops->count - 1].changed;
    settle(drops);

    struct ledger_list *pauses = &ledger->lists[LEDGER_PAUSES];
    for (size_t i = 0; i < pauses->count; i++)
        pauses->entries[i].changed = true;
    settle(pauses);
}
