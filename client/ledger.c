#include "client/ledger.h"

#include "base/arith.h"
#include "base/clock.h"

#define DROPS_END_AFTER_NS NS_PER_SECOND
#define STEP_NS (100 * NS_PER_MS)

static const enum hole_cause gap_causes[LEDGER_CAUSES] = {
    [LEDGER_PAUSES] = HOLE_PAUSE,
    [LEDGER_SOURCE_PAUSES] = HOLE_PAUSE,
    [LEDGER_DUTY_CYCLES] = HOLE_DUTY_CYCLE,
    [LEDGER_GRAPH_LEVEL] = HOLE_GRAPH_LEVEL,
    [LEDGER_NOT_CAPTURING] = HOLE_NOT_CAPTURING,
};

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
    struct ledger_list *list =
        &ledger->lists[drops->cause == HOLE_SOURCE_DROP ? LEDGER_SOURCE_DROPS : LEDGER_DROPS];
    if (drops->dropped) {
        struct hole range = *drops;
        range.dropped = 0;
        struct hole *hole = grow(ledger, list, range);
        hole->dropped = add_saturated(hole->dropped, drops->dropped);
        list->last_drops_ns = now_ns;
    } else if (now_ns - list->last_drops_ns >= DROPS_END_AFTER_NS) {
        list->growing = false;
    }
}

void ledger_follow_clock(struct ledger *ledger)
{
    int64_t steady_ns = clock_steady_ns();
    int64_t wall_ns = clock_wall_ns();
    int64_t passed_ns = steady_ns - ledger->looked_steady_ns;
    int64_t expected_ns = ledger->looked_wall_ns + passed_ns;
    ledger->looked_steady_ns = steady_ns;
    ledger->looked_wall_ns = wall_ns;
    if (expected_ns - wall_ns < STEP_NS)
        return;

    for (enum ledger_cause cause = LEDGER_FIRST_GAP; cause < LEDGER_CAUSES; cause++) {
        struct ledger_list *list = &ledger->lists[cause];
        if (!list->growing)
            continue;
        struct ledger_entry *entry = &list->entries[list->count - 1];
        entry->reached_ns = max_i64(entry->reached_ns, expected_ns);
        (void)grow(ledger, list, (struct hole){.first_ns = max_i64(wall_ns - passed_ns, 0)});
    }
}

void ledger_begin_gap(struct ledger *ledger, enum ledger_cause cause, int64_t wall_ns)
{
    struct hole gap = {max_i64(wall_ns, 0), HOLE_OPEN, .cause = gap_causes[cause]};
    ledger_follow_clock(ledger);
    if (!ledger->lists[cause].growing)
        (void)grow(ledger, &ledger->lists[cause], gap);
}

void ledger_end_gap(struct ledger *ledger, enum ledger_cause cause, int64_t wall_ns)
{
    struct ledger_list *list = &ledger->lists[cause];
    if (!list->growing)
        return;
    ledger_follow_clock(ledger);
    struct ledger_entry *entry = &list->entries[list->count - 1];
    entry->wire.hole.last_ns =
        max_i64(max_i64(entry->wire.hole.first_ns, wall_ns), entry->reached_ns);
    entry->changed = true;
    list->growing = false;
}

void ledger_end_all_gaps(struct ledger *ledger, int64_t wall_ns)
{
    for (enum ledger_cause cause = LEDGER_FIRST_GAP; cause < LEDGER_CAUSES; cause++)
        ledger_end_gap(ledger, cause, wall_ns);
}

enum ledger_cause ledger_source_gaps(enum hole_cause cause)
{
    enum ledger_cause gaps = LEDGER_SOURCE_PAUSES;
    while (gaps < LEDGER_CAUSES && gap_causes[gaps] != cause)
        gaps++;
    return gaps;
}

void ledger_set_note(struct ledger *ledger, const char *note)
{
    struct label label = label_of(note);
    ledger->note_changed |= memcmp(&label, &ledger->note, sizeof(label)) != 0;
    ledger->note = label;
}

bool ledger_is_stored(const struct ledger *ledger)
{
    for (size_t cause = 0; cause < LEDGER_CAUSES; cause++) {
        const struct ledger_list *list = &ledger->lists[cause];
        for (size_t i = 0; i < list->count; i++)
            if (list->entries[i].changed || list->entries[i].in_flight)
                return false;
    }
    return !ledger->note_changed && !ledger->note_in_flight;
}

void ledger_put(struct ledger *ledger, struct wire_writer *writer)
{
    struct wire_record note = {.type = WIRE_NOTE, .note = label_text(&ledger->note)};
    if (ledger->note_changed && wire_put(writer, &note)) {
        ledger->note_changed = false;
        ledger->note_in_flight = true;
    }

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
    for (struct ledger_list *list = ledger->lists; list < ledger->lists + LEDGER_CAUSES; list++) {
        for (size_t i = 0; i < list->count; i++)
            list->entries[i].dropped_stored = list->entries[i].dropped_in_flight;
        settle(list);
    }
    ledger->note_in_flight = false;
}

void ledger_rewind(struct ledger *ledger)
{
    for (size_t cause = 0; cause < LEDGER_CAUSES; cause++) {
        struct ledger_list *list = &ledger->lists[cause];
        for (size_t i = 0; i < list->count; i++) {
            struct ledger_entry *entry = &list->entries[i];
            entry->wire.hole.dropped -= entry->dropped_stored;
            entry->dropped_stored = entry->dropped_in_flight = 0;
            entry->changed = cause >= LEDGER_FIRST_GAP || entry->wire.hole.dropped > 0;
        }
        list->growing = list->growing && list->entries[list->count - 1].changed;
        settle(list);
    }
    ledger->note_changed = ledger->note.len > 0;
    ledger->note_in_flight = false;
}
