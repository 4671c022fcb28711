/* A producer's row in the table `processes`, and its holes. Writer thread only, inside a
 * transaction. */
#ifndef DAEMON_STORE_PROCESS_ROW_H
#define DAEMON_STORE_PROCESS_ROW_H

#include "base/buf.h"
#include "daemon/store/entity.h"
#include "daemon/store/producers.h"

struct process_row {
    int64_t id;       /* 0: the producer is not known */
    int64_t position; /* launches stored */
    enum process_state state;
    bool imported;
    int64_t running_on; /* the stored connection; UNKNOWN unless it was found running */
};

/* What one batch tells of its process. */
struct process_news {
    int64_t connection; /* as it is stored */
    int64_t now_ns;
    bool has_records;
    int64_t end_ns;    /* the latest end of the new launches; UNKNOWN if there are none */
    int64_t behind_ns; /* their earliest start if more may wait, or else UNKNOWN */
    int64_t longest_ns;
    int64_t final_ns; /* the start of the last of them */
    int64_t age_ns;
};

/* The uid is half of the key, which is what keeps a user from writing into another's process. */
int process_row_find(struct db *db, int64_t uid, const struct wire_header *header,
                     struct process_row *row);

/* A producer's first batch, and what it says of itself. */
struct newcomer {
    const struct batch *batch;
    const struct wire_header *header;
    const struct wire_process *declared;
    const char *node;
    int64_t now_ns;
};

int process_row_add(struct db *db, const struct newcomer *newcomer, struct buf *scratch,
                    struct process_row *row);

int process_row_save(struct db *db, const struct process_row *row, const struct process_news *news);

/* A hole may be sent many times, and `receipt`, unless it is NULL, gets only what it grew by. */
int process_row_save_hole(struct db *db, int64_t id, int64_t number, const struct hole *hole,
                          struct receipt *receipt);
int process_row_save_note(struct db *db, int64_t id, const struct wire_text *note,
                          struct buf *scratch);

/* The producer was told of `lost` launches that this database does not have. It goes on under a new
 * id, so this process ends here, with a hole for them. */
int process_row_end_rolled_back(struct db *db, int64_t id, int64_t lost, int64_t now_ns,
                                struct receipt *receipt);

#endif
