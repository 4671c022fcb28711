/* Whose page is made next. The loop's thread only.
 *
 * Brief requests, such as "status", have a worker of their own, and long ones share the rest. A
 * user never has all of those, and a free one goes to the user who has waited longest for any. */
#ifndef DAEMON_QUERY_TURNS_H
#define DAEMON_QUERY_TURNS_H

#include <stdbool.h>
#include <stdint.h>

enum lane {
    LANE_BRIEF,
    LANE_LONG,
    LANES,
};

enum {
    /* Together, the threads of libuv's pool. Each long one can take tens of megabytes. */
    BRIEF_WORKERS = 1,
    LONG_WORKERS = 3,
    LONG_WORKERS_A_USER = 2,
};

struct turn {
    int64_t uid;
    enum lane lane;
    bool exclusive; /* no two such run at once */
    bool running;
    struct turn *next;
};

/* A zeroed one is empty. */
struct turns {
    struct turn *first[LANES]; /* running or waiting */
};

/* Returns false, and adds nothing, if the user has `user_max` in that lane. */
bool turns_add(struct turns *turns, struct turn *turn, int64_t user_max);

/* One that may start now, marked as running, or NULL. */
struct turn *turns_start(struct turns *turns);

/* For one that has run, or that need not. */
void turns_remove(struct turns *turns, struct turn *turn);

#endif
