#include "daemon/store/space.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/statvfs.h>

#include "base/arith.h"

enum {
    /* Below these, giving back would cost more writes than it saves room. */
    TIDY_WAL_BYTES = 256 * 1024,
    TIDY_FREE_PAGES = 16,

    VACUUM_PAGES_MAX = 1024,
    PAGE_COUNT_MAX = INT32_MAX,
};

int space_open(struct space *space, struct store *store)
{
    *space = (struct space){.store = store, .db = store_writing(store)};
    int rc = db_value_of(space->db, "PRAGMA page_size", NULL, &space->page_size);
    return rc < 0 ? rc : wal_guard(space->db, &space->wal);
}

void space_close(struct space *space)
{
    wal_release(space->wal);
}

static int run_pragma(struct space *space, const char *name, int64_t value)
{
    char sql[64];
    (void)snprintf(sql, sizeof(sql), "PRAGMA %s(%" PRId64 ")", name, value);
    return db_script(space->db, sql);
}

/* What cannot be read stays as it was. */
static void read_sizes(struct space *space, struct room_readings *now)
{
    struct statvfs disk;
    if (statvfs(store_path(space->store), &disk) == 0) {
        now->disk_size = (int64_t)(disk.f_blocks * disk.f_frsize);
        now->disk_free = (int64_t)(disk.f_bavail * disk.f_frsize);
    }
    now->on_disk = store_file_bytes(space->store) + store_wal_bytes(space->store);

    int64_t pages;
    int64_t free_pages;
    if (db_value_of(space->db, "PRAGMA page_count", NULL, &pages) == 0 &&
        db_value_of(space->db, "PRAGMA freelist_count", NULL, &free_pages) == 0) {
        now->file = pages * space->page_size;
        now->used = now->file - free_pages * space->page_size;
    }
}

/* A file that is found too large, as after the cap was lowered, gets room for one transaction. */
static void set_ceiling(struct space *space)
{
    const struct room *room = &space->room;
    bool was_oversized = space->oversized;
    space->oversized = room->now.file > room->file;

    int64_t ceiling = room->file;
    if (space->oversized)
        ceiling = was_oversized ? space->ceiling : room->now.file + room->wal;
    int64_t pages = min_i64(max_i64(ceiling / space->page_size, 1), PAGE_COUNT_MAX);
    if (ceiling != space->ceiling && run_pragma(space, "max_page_count", pages) == 0)
        space->ceiling = ceiling;
}

void space_measure(struct space *space, const struct room_limits *limits)
{
    struct room_readings now = space->room.now;
    read_sizes(space, &now);
    space->room = room_plan(limits, &now);
    set_ceiling(space);
    wal_set_limit(space->wal, space->room.wal);
}

/* While retention still has much to delete, ingest lives on the free pages. */
bool space_owes(const struct space *space)
{
    const struct room *room = &space->room;
    return room->now.used <= room->admit && room->now.file > room->file;
}

bool space_give_back(struct space *space)
{
    const struct room *room = &space->room;
    int64_t free_pages = (room->now.file - room->now.used) / space->page_size;
    if (store_is_damaged(space->store))
        return false;

    /* Moving a page writes it, the page that points to it, and the map of those pointers. */
    int64_t pages = min_i64(room->wal / space->page_size / 8, VACUUM_PAGES_MAX);
    if (free_pages >= TIDY_FREE_PAGES && run_pragma(space, "incremental_vacuum", pages) == 0) {
        wal_keep_up(space->wal);
        return true;
    }
    if (store_wal_bytes(space->store) >= TIDY_WAL_BYTES || room->now.on_disk > room->budget)
        db_truncate_wal(space->db);
    return false;
}
