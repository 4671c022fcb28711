/* Orders to pause and resume. They are kept in the database, so that they outlast the daemon and
 * reach processes that start later; a process learns of them in each acknowledgement. */
#ifndef DAEMON_STORE_ORDERS_H
#define DAEMON_STORE_ORDERS_H

#include "daemon/store/db.h"

/* UNKNOWN or NULL matches every process. */
struct order {
    bool pause;
    bool by_admin; /* if not, `uid` is that of the user who gave it */
    int64_t uid;
    const char *job;
    int64_t rank;
    int64_t process_id;
};

/* For the writer. Returns -EBADMSG for a user who already has too many. */
int orders_add(struct db *db, const struct order *order);

/* For the writer: removes the orders for single processes that have ended. */
int orders_remove_orphans(struct db *db);

/* Whether an administrator's pause holds for any rank that a user's resume is for. One of a job
 * counts only if the resume names it, since the job may be another user's. */
int orders_overrule(struct db *db, const struct order *resume, bool *overruled);

/* Never for an import. */
int orders_say_pause(struct db *db, int64_t process_id, bool *paused);

#endif
