/* Damaged databases that have been set aside. Each lies beside the live one as NAME.damaged-TIME,
 * with its WAL under the name that SQLite looks for. Nothing here deletes or replaces one. */
#ifndef DAEMON_STORE_ASIDE_H
#define DAEMON_STORE_ASIDE_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct aside {
    char path[PATH_MAX + sizeof(".damaged-20250630T031200Z")];
    int64_t when_ns; /* the time in its name, which is no earlier than its last write */
};

/* `db` is an absolute path, here and below. The caller holds its lock and has no connection. */
int aside_move(const char *db, int64_t now_ns, struct aside *out, struct error *error);

/* Completes a move that a crash cut short. Call it before SQLite sees `db`: it would discard the
 * WAL that was left behind. */
int aside_finish(const char *db, struct error *error);

/* Finds the latest. Returns false if there is none. */
bool aside_find(const char *db, struct aside *out);

#endif
