/* One request's answer, from its first page to its last. It is used by one worker at a time, and
 * holds no transaction between pages, so a reader that is slow or gone costs the store nothing. */
#ifndef DAEMON_QUERY_ANSWER_H
#define DAEMON_QUERY_ANSWER_H

#include "daemon/endpoint.h"
#include "daemon/probe/probe.h"
#include "daemon/query/admins.h"
#include "daemon/query/values.h"
#include "daemon/store/reach.h"
#include "daemon/store/store.h"
#include "daemon/store/writer.h"

enum {
    /* A page ends with the row that passes this size. */
    PAGE_BYTES = 1024 * 1024,

    /* Past this, begin() only reads on for the coverage's sake, and leaves the rows for later. */
    FIRST_ROWS_BYTES = 8 * PAGE_BYTES,

    ANSWER_END_PAGE = 2,
};

/* The filter's uid when someone asks about processes that they may not see. No process has it, and
 * unlike UNKNOWN it cannot turn into "any" on the way to a statement. */
#define NO_SUCH_UID (INT64_C(1) << 32)

/* The daemon, as questions see it. It does not change while they are being answered. */
struct node {
    const char *name;
    int64_t started_ns;
    const struct probe *probe;
    struct store *store;
    struct writer *writer;   /* NULL when read-only */
    struct endpoint *ingest; /* the same */
    struct endpoint *query;
    struct admins *admins; /* NULL: there is no group */
};

struct answer {
    const struct node *node;
    const struct operation *operation;
    json_t *request;
    struct filter filter;
    bool by_admin; /* otherwise the filter is confined to the asker's own processes */
    struct peer asker;
    int64_t asked_uid;       /* the filter's, before it was confined */
    uint64_t admins_edition; /* if the asker is an administrator by the group, or else 0 */
    struct reader reader;
    struct selection selection;
    int64_t lost_until_ns; /* earlier launches may have gone with a damaged database; or -1 */
    struct reach reach;
    bool lists_launches; /* as the operation does, unless its begin() knows better */
    struct error error;

    json_t *head;     /* the keys of the page being made */
    struct buf rows;  /* those that have been added, a line each */
    size_t rows_sent; /* in bytes */
    bool more_rows;   /* the operation has left some for its add_row() */
    void *state;      /* the operation's own */
};

/* A kind of request. Its calls run inside a read transaction. They return -EINVAL, with the
 * answer's error set, for a request that makes no sense. */
struct operation {
    const char *name;
    const char *const *keys; /* those that it takes beyond the common ones; ends with NULL */

    /* Sets the first page's keys, and adds the rows. */
    int (*begin)(struct answer *answer);

    /* For rows that are too many to add at once: adds the next, if there is one. Returns 1 if there
     * may be more, or ANSWER_END_PAGE to give other answers a turn before it goes on. */
    int (*add_row)(struct answer *answer);

    /* For an answer that is text and not rows: appends the next piece. Returns 1 if there is more.
     */
    int (*write)(struct answer *answer, struct buf *text);
    void (*free_state)(void *state);
    size_t (*weigh_state)(const void *state); /* in bytes; NULL if it is small */

    bool about_launches; /* it takes a filter, has a selection, and its answer has coverage */
    bool lists_launches; /* rollups are of no use to it, so its window is never widened */
};

extern const struct operation status_operation;
extern const struct operation kernels_operation;
extern const struct operation packed_kernels_operation;
extern const struct operation swarms_operation;
extern const struct operation processes_operation;
extern const struct operation ranks_operation;
extern const struct operation collectives_operation;
extern const struct operation gaps_operation;
extern const struct operation last_operation;
extern const struct operation jobs_operation;
extern const struct operation gpus_operation;
extern const struct operation history_operation;
extern const struct operation extents_operation;
extern const struct operation launches_operation;
extern const struct operation export_operation;
extern const struct operation backup_operation;
extern const struct operation pause_operation;
extern const struct operation purge_operation;
extern const struct operation resume_operation;
extern const struct operation sql_operation;

/* Takes ownership of the request, and confines it to what the asker may see; a member of the
 * administrators' group is recognised only with the first page. Returns 0, -ENOMEM, -EINVAL,
 * -EPERM, or -ENOTSUP for an operation that is not known. */
int answer_open(const struct node *node, json_t *request, const struct peer *asker,
                struct answer **out, struct error *error);
void answer_free(struct answer *answer);

/* A reply is the one and then the other. The head is written last, and the body is never moved. */
struct page_parts {
    struct buf head;
    struct buf body;
};

void page_parts_free(struct page_parts *page);

/* Makes the next page in a zeroed one. Returns 1 if the page names `cursor` as the way to more, 0
 * if it is the last, or a failure with the answer's error set. */
int answer_page(struct answer *answer, struct db *db, const char *cursor, struct page_parts *page);

/* About how much memory it holds between pages. */
size_t answer_bytes(const struct answer *answer);

/* For operations. Reads a whole number of the request, and leaves `count` alone if the key is
 * absent. Returns 0, or -EINVAL with the answer's error set. */
int answer_get_count(struct answer *answer, const char *key, int64_t least, int64_t most,
                     int64_t *count);

/* For one that needs every kernel: makes the reader want them all, and returns the filter's
 * `kernel`. Call it before any shape is read. */
const char *answer_lift_kernel(struct answer *answer);

/* These take ownership of the value, and return -ENOMEM if it is NULL. */
int answer_set(struct answer *answer, const char *key, json_t *value);
int answer_add_row(struct answer *answer, json_t *row);

/* Puts what the reader has missed so far in the page. A page of rows gets that by itself. */
int answer_set_losses(struct answer *answer);

#endif
