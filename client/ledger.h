/* The holes of a client that kstatd does not have in their final form. All under the lock; a zeroed
 * ledger is empty.
 *
 * Its size is fixed. When a cause has no room for another hole, its latest one grows instead: that
 * calls more of the time incomplete than it was, and never less. */
#ifndef CLIENT_LEDGER_H
#define CLIENT_LEDGER_H

#include "proto/wire.h"

enum {
    LEDGER_HOLES = 32 /* of one cause */
};

enum ledger_cause {
    LEDGER_DROPS,
    LEDGER_PAUSES,
    LEDGER_CAUSES,
};

struct ledger_entry {
    struct wire_hole wire;
    bool changed;   /* since it was last put in a batch */
    bool in_flight; /* in the batch that is not acknowledged yet */
    int64_t dropped_in_flight;
    int64_t dropped_stored;
};

struct ledger_list {
    struct ledger_entry entries[LEDGER_HOLES];
    size_t count;
    bool growing; /* the last entry */
};

struct ledger {
    struct ledger_list lists[LEDGER_CAUSES];
    uint32_t numbers;
    int64_t last_drops_ns; /* steady */
};

/* Takes the drops since the last call, also if there are none: a hole grows until a second has
 * passed without any. `now_ns` is steady. */
void ledger_add_drops(struct ledger *ledger, const struct hole *drops, int64_t now_ns);

/* Ending a pause that has not begun does nothing. */
void ledger_begin_pause(struct ledger *ledger, int64_t wall_ns);
void ledger_end_pause(struct ledger *ledger, int64_t wall_ns);

/* Whether kstatd has every hole as it stands. */
bool ledger_is_stored(const struct ledger *ledger);

/* Adds the changed holes to a batch that has room for a whole ledger. */
void ledger_put(struct ledger *ledger, struct wire_writer *writer);

/* That batch is stored. */
void ledger_commit(struct ledger *ledger);

/* That batch is void, and the next comes from a new producer. Drops that were acknowledged stay
 * with the old one, as its launches do. */
void ledger_rewind(struct ledger *ledger);

#endif
