#include "daemon/store/room.h"

#include "base/arith.h"

#define KIB INT64_C(1024)
#define MIB (1024 * KIB)

#define UNLIMITED (INT64_MAX / 4)
#define DEFAULT_FLOOR_MAX (256 * MIB)
#define WAL_MIN (384 * KIB)
#define WAL_MAX (256 * MIB)
#define RESERVE_MIN (64 * KIB)
#define RESERVE_MAX (64 * MIB)
#define STEP_MAX (4 * MIB)

static int64_t clamp(int64_t value, int64_t low, int64_t high)
{
    return min_i64(max_i64(value, low), high);
}

static void share_out(struct room *room, int64_t budget)
{
    room->budget = budget;
    room->wal = clamp(budget / 8, WAL_MIN, WAL_MAX);

    /* The -shm file takes 32 KiB for every 4,096 pages of the WAL. */
    room->file = max_i64(budget - room->wal - room->wal / 512 - 32 * KIB, 0);

    int64_t reserve = clamp(room->file / 16, RESERVE_MIN, RESERVE_MAX);
    room->admit = max_i64(room->file - reserve, 0);
    room->aim = max_i64(room->admit - reserve, 0);
    room->step = min_i64(reserve / 2, STEP_MAX);
}

struct room room_plan(const struct room_limits *limits, const struct room_readings *now)
{
    struct room room = {*now, .max_size = limits->max_size};
    int64_t cap = limits->max_size ? min_i64(limits->max_size, UNLIMITED) : UNLIMITED;
    int64_t budget = cap;
    if (limits->max_size && now->disk_size) {
        room.min_free = limits->min_free;
        if (room.min_free < 0)
            room.min_free = min_i64(now->disk_size / 20, DEFAULT_FLOOR_MAX);
        budget = clamp(now->on_disk + now->disk_free - room.min_free, 0, cap);
    }

    share_out(&room, clamp(now->disk_size / 4, budget, cap));
    room.rollups_aim = room.aim;
    share_out(&room, budget);
    return room;
}

/* A file that is still above a lowered cap can be written to where retention has freed pages. */
bool room_admits(const struct room *room)
{
    bool has_free_pages = room->now.file - room->now.used >= 4 * room->step;
    return room->now.used < room->admit ||
           (has_free_pages && room->now.disk_free >= room->min_free);
}
