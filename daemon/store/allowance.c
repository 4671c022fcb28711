#include "daemon/store/allowance.h"

#include <errno.h>
#include <pthread.h>

#include "base/arith.h"

enum {
    DEMANGLED_BYTES_LEAST = 64 * 1024,
    DEMANGLED_BYTES_MOST = 8 * 1024 * 1024,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    bool set;
    struct usage process;
    struct usage user;
} limits;

void allowance_set_limits(struct usage process_max, struct usage user_max)
{
    pthread_mutex_lock(&lock);
    limits.set = true;
    limits.process = process_max;
    limits.user = user_max;
    pthread_mutex_unlock(&lock);
}

void allowance_fit_cap(int64_t max_size)
{
    struct usage user_max = USER_USAGE_MAX;
    user_max.bytes = min_i64(user_max.bytes, max_size / 4);
    allowance_set_limits(PROCESS_USAGE_MAX, user_max);
}

size_t allowance_demangled_bytes(void)
{
    pthread_mutex_lock(&lock);
    int64_t user_bytes = (limits.set ? limits.user : USER_USAGE_MAX).bytes;
    pthread_mutex_unlock(&lock);
    return (size_t)min_i64(max_i64(user_bytes / 8, DEMANGLED_BYTES_LEAST), DEMANGLED_BYTES_MOST);
}

static struct usage read_usage(struct db_rows *rows, int column)
{
    return (struct usage){max_i64(db_integer_at(rows, column), 0),
                          max_i64(db_integer_at(rows, column + 1), 0),
                          max_i64(db_integer_at(rows, column + 2), 0)};
}

int allowance_load(struct allowance *allowance, struct db *db, int64_t process_id)
{
    if (allowance->loaded)
        return 0;
    pthread_mutex_lock(&lock);
    allowance->process_max = limits.set ? limits.process : PROCESS_USAGE_MAX;
    allowance->user_max = limits.set ? limits.user : USER_USAGE_MAX;
    pthread_mutex_unlock(&lock);

    struct db_rows rows =
        db_query(db,
                 "SELECT uid, defined_names, defined_shapes, defined_bytes, names, shapes, bytes"
                 " FROM processes LEFT JOIN defined USING (uid) WHERE id = ?",
                 DB_ARGS(db_integer(process_id)));
    allowance->loaded = db_next(&rows);
    if (allowance->loaded) {
        allowance->nameless_id = 0;
        allowance->uid = db_integer_at(&rows, 0);
        allowance->process = read_usage(&rows, 1);
        allowance->user = read_usage(&rows, 4);
    }
    int rc = db_done(&rows, 0);
    return rc == 0 && !allowance->loaded ? -ESTALE : rc;
}

int allowance_save(struct allowance *allowance, struct db *db, int64_t process_id)
{
    const struct usage *process = &allowance->process;
    const struct usage *user = &allowance->user;
    if (!allowance->loaded)
        return 0;
    allowance->loaded = false;

    int rc = db_run(db,
                    "UPDATE processes SET defined_names = ?, defined_shapes = ?, defined_bytes = ?"
                    " WHERE id = ?",
                    DB_ARGS(db_integer(process->names), db_integer(process->shapes),
                            db_integer(process->bytes), db_integer(process_id)));
    if (rc < 0)
        return rc;
    if (user->names <= 0)
        return db_run(db, "DELETE FROM defined WHERE uid = ?", DB_ARGS(db_integer(allowance->uid)));
    return db_run(db, "REPLACE INTO defined (uid, names, shapes, bytes) VALUES (?, ?, ?, ?)",
                  DB_ARGS(db_integer(allowance->uid), db_integer(user->names),
                          db_integer(user->shapes), db_integer(user->bytes)));
}

static bool fits(int64_t used, int64_t more, int64_t max, enum share share)
{
    return more == 0 || used + more <= max * share / SHARE_NAMES;
}

bool usage_has_room(const struct usage *used, struct usage more, const struct usage *max,
                    enum share share)
{
    return fits(used->names, more.names, max->names, share) &&
           fits(used->shapes, more.shapes, max->shapes, share) &&
           fits(used->bytes, more.bytes, max->bytes, share);
}
