/* The holes of a client, and its note, that kstatd does not have in their final form. All under the
 * lock; a zeroed ledger is empty.
 *
 * Its size is fixed. When a cause has no room for another hole, its latest one grows instead: that
 * calls more of the time incomplete than it was, and never less. */
#ifndef CLIENT_LEDGER_H
#define CLIENT_LEDGER_H

#include "client/label.h"

enum {
    LEDGER_HOLES = 32 /* of one cause */
};

/* The first two count launches. The others are gaps, which are open while they grow. */
enum ledger_cause {
    LEDGER_DROPS,
    LEDGER_SOURCE_DROPS,
    LEDGER_PAUSES,
    LEDGER_SOURCE_PAUSES,
    LEDGER_DUTY_CYCLES,
    LEDGER_GRAPH_LEVEL,
    LEDGER_NOT_CAPTURING,
    LEDGER_CAUSES,
    LEDGER_FIRST_GAP = LEDGER_PAUSES,
};

struct ledger_entry {
    struct wire_hole wire;
    bool changed;   /* since it was last put in a batch */
    bool in_flight; /* in the batch that is not acknowledged yet */
    int64_t dropped_in_flight;
    int64_t dropped_stored;
    int64_t reached_ns; /* by a gap, before the wall clock stepped back */
};

struct ledger_list {
    struct ledger_entry entries[LEDGER_HOLES];
    size_t count;
    bool growing;          /* the last entry */
    int64_t last_drops_ns; /* steady */
};

struct ledger {
    struct ledger_list lists[LEDGER_CAUSES];
    uint32_t numbers;
    int64_t looked_wall_ns; /* the last look at the two clocks */
    int64_t looked_steady_ns;

    struct label note;
    bool note_changed;
    bool note_in_flight;
};

/* Takes drops of HOLE_BUFFER_FULL or HOLE_SOURCE_DROP, which may be none. A hole grows until a
 * second has passed without any. `now_ns` is steady. */
void ledger_add_drops(struct ledger *ledger, const struct hole *drops, int64_t now_ns);

/* Beginning a gap that is open, or ending one that is not, does nothing. */
void ledger_begin_gap(struct ledger *ledger, enum ledger_cause cause, int64_t wall_ns);
void ledger_end_gap(struct ledger *ledger, enum ledger_cause cause, int64_t wall_ns);
void ledger_end_all_gaps(struct ledger *ledger, int64_t wall_ns);

/* When the wall clock steps back, an open gap has to cover the times on both sides of the step.
 * Beginning and ending a gap look for one; call this now and then besides. */
void ledger_follow_clock(struct ledger *ledger);

/* The gaps in which a source reports that cause; LEDGER_CAUSES if there are none. */
enum ledger_cause ledger_source_gaps(enum hole_cause cause);

void ledger_set_note(struct ledger *ledger, const char *note);

/* Whether kstatd has everything as it stands. */
bool ledger_is_stored(const struct ledger *ledger);

/* Adds what has changed to a batch that has room for a whole ledger. */
void ledger_put(struct ledger *ledger, struct wire_writer *writer);

/* That batch is stored. */
void ledger_commit(struct ledger *ledger);

/* That batch is void, and the next comes from a new producer. Drops that were acknowledged stay
 * with the old one, as its launches do. */
void ledger_rewind(struct ledger *ledger);

#endif
