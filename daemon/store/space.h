/* The writer's hold on the disk: it measures the room, makes SQLite keep to it, and gives back what
 * is not needed. Writer thread only, between transactions. */
#ifndef DAEMON_STORE_SPACE_H
#define DAEMON_STORE_SPACE_H

#include "daemon/store/room.h"
#include "daemon/store/store.h"
#include "daemon/store/wal.h"

struct space {
    struct store *store;
    struct db *db;
    struct wal *wal;
    struct room room;
    int64_t page_size;
    int64_t ceiling; /* what SQLite has been told that the file may grow to */
    bool oversized;
};

int space_open(struct space *space, struct store *store);
void space_close(struct space *space);

/* Renews `room`. */
void space_measure(struct space *space, const struct room_limits *limits);

/* Whether the files are larger than they may be, and giving back would help now. */
bool space_owes(const struct space *space);

/* Gives some free pages, or the WAL, back to the file system. Returns whether there is more to
 * give. A failure only leaves the room for later. */
bool space_give_back(struct space *space);

#endif
