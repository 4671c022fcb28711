/* Tells the log of a user who has met a limit: once, and again only after an hour in which they
 * have not. Any thread. */
#ifndef DAEMON_REFUSALS_H
#define DAEMON_REFUSALS_H

#include <stdint.h>

enum refusal {
    REFUSAL_CONNECTION,
    REFUSAL_QUERY,
    REFUSAL_DEFINITION,
    REFUSAL_KINDS,
};

void refusal_note(enum refusal kind, int64_t uid);

#endif
