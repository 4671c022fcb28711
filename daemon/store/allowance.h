/* How much a process and its user have defined, of what is stored now, and how much they may. */
#ifndef DAEMON_STORE_ALLOWANCE_H
#define DAEMON_STORE_ALLOWANCE_H

#include "daemon/store/db.h"

struct usage {
    int64_t names;
    int64_t shapes;
    int64_t bytes; /* on disk */
};

/* One process's is above what libkstat lets a running program define. */
#define PROCESS_USAGE_MAX ((struct usage){1 << 18, 1 << 18, 256 << 20})
#define USER_USAGE_MAX ((struct usage){1 << 19, 1 << 20, 1 << 30})

/* How many eighths of a limit each kind of definition may fill. So the grid is the first to fold,
 * and the name the last. */
enum share {
    SHARE_WHOLE_SHAPES = 6,
    SHARE_GRIDLESS_SHAPES = 7,
    SHARE_NAMES = 8,
};

/* Good for one batch, on the writer's thread. A zeroed one is not loaded. */
struct allowance {
    bool loaded;
    int64_t uid;
    struct usage process; /* the names and shapes that it holds, and the bytes that it added */
    struct usage user;
    struct usage process_max;
    struct usage user_max;
    int64_t nameless_id; /* of the user's FOLDED_NAME: -1 if there is none, 0 until looked up */
};

/* Any thread. They hold for the whole daemon, from the next batch on. */
void allowance_set_limits(struct usage process_max, struct usage user_max);

/* The same with the usual limits, of which a user's bytes are at most a quarter of the cap. */
void allowance_fit_cap(int64_t max_size);

/* How many bytes of demangled names one batch may bring, and still fit the WAL. Any thread. */
size_t allowance_demangled_bytes(void);

/* Does nothing if it is loaded. */
int allowance_load(struct allowance *allowance, struct db *db, int64_t process_id);

/* Does nothing if it is not loaded, and leaves it so. */
int allowance_save(struct allowance *allowance, struct db *db, int64_t process_id);

/* Only what `more` adds to is held against its limit. */
bool usage_has_room(const struct usage *used, struct usage more, const struct usage *max,
                    enum share share);

static inline void usage_add(struct usage *used, struct usage more)
{
    used->names += more.names;
    used->shapes += more.shapes;
    used->bytes += more.bytes;
}

#endif
