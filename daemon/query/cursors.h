/* Answers that are between two pages, until a worker is free for the next. The loop's thread only.
 *
 * Every answer that holds memory and has no worker is here, so this bounds what they hold. */
#ifndef DAEMON_QUERY_CURSORS_H
#define DAEMON_QUERY_CURSORS_H

#include "daemon/query/answer.h"

enum {
    CURSOR_SIZE = 17,
    CURSORS_A_USER = 16,

    /* Past either, the user who holds the most loses the answer that has waited longest. */
    CURSORS_MAX = 256,
    CURSORS_BYTES_MAX = 80 * 1024 * 1024,

    /* A tool such as nngcat connects anew for each page, so an answer outlives its connection. But
     * most that are left were cut short by `| head`, so few are kept. */
    LEFT_CURSORS_A_USER = 2,
};

struct cursor {
    struct answer *answer; /* NULL: the slot is free */
    char name[CURSOR_SIZE];
    struct peer peer; /* its connection is 0 once that has ended */
    int64_t kept_ns;
    size_t bytes;
    bool claimed; /* its next page has been asked for */
};

/* A zeroed one is empty. */
struct cursors {
    struct cursor slots[CURSORS_MAX];
};

/* A name that nobody can guess, for an answer's first cursor. */
int cursor_make_name(char name[CURSOR_SIZE]);

/* The name of the cursor that the page for `name` will give. */
void cursor_name_after(const char *name, char after[CURSOR_SIZE]);

/* Takes ownership of the answer, or returns -EBUSY if its user has too many. */
int cursors_keep(struct cursors *cursors, struct answer *answer, const char *name,
                 const struct peer *peer, int64_t now_ns);

/* NULL if that user has no such cursor, or has used it. A claimed answer does not expire, but may
 * still be dropped for room. */
const struct answer *cursors_claim(struct cursors *cursors, const char *name,
                                   const struct peer *peer);

/* Gives ownership back, or NULL if that user has no such cursor. */
struct answer *cursors_take(struct cursors *cursors, const char *name, int64_t uid);

/* Remote connections are numbered apart from local ones. */
void cursors_leave(struct cursors *cursors, uint32_t connection, bool remote);

/* Frees the answers that have waited since `kept_ns` or longer. */
void cursors_expire(struct cursors *cursors, int64_t kept_ns);

#endif
