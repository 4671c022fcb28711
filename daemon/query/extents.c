/* The request "extents": when each selected process launched on each GPU. It reads two cells of a
 * track and no more, so it is cheap however much is stored. */
#include <stdlib.h>

#include "daemon/query/answer.h"
#include "daemon/query/identity.h"

#define CELLS_IN_WINDOW                                                                            \
    " FROM cells WHERE track_id = ?1 AND minute BETWEEN ?2 AND ?3 AND launches > 0"                \
    " AND last_ns >= ?4 AND first_ns < ?5"

static int add_track(struct answer *answer, const struct track *track)
{
    struct window window = answer->selection.window;
    const struct db_value *args =
        DB_ARGS(db_integer(track->id), db_integer(minute_of(window.since_ns)),
                db_integer(minute_of(window.until_ns)), db_integer(window.since_ns),
                db_integer(window.until_ns));
    int64_t first_ns = UNKNOWN;
    int64_t last_ns = UNKNOWN;
    int rc =
        db_value_of(answer->reader.db, "SELECT first_ns" CELLS_IN_WINDOW " ORDER BY minute LIMIT 1",
                    args, &first_ns);
    if (rc == 0 && first_ns != UNKNOWN)
        rc = db_value_of(answer->reader.db,
                         "SELECT last_ns" CELLS_IN_WINDOW " ORDER BY minute DESC LIMIT 1", args,
                         &last_ns);
    if (rc < 0 || last_ns == UNKNOWN)
        return rc;

    json_t *more = json_pack("{s:o, s:s?, s:I, s:I}", "gpu_index", json_optional(track->gpu_index),
                             "gpu_name", track->gpu_name, "first_ns", (json_int_t)first_ns,
                             "last_ns", (json_int_t)last_ns);
    return answer_add_row(answer, identity_row(track->process, more));
}

static int add_row(struct answer *answer)
{
    size_t *next = answer->state;
    int rc = reader_renew(&answer->reader);
    if (rc == 0)
        rc = add_track(answer, &answer->selection.tracks[(*next)++]);
    return rc < 0 ? rc : *next < answer->selection.track_count;
}

static int begin(struct answer *answer)
{
    answer->state = calloc(1, sizeof(size_t));
    answer->more_rows = answer->selection.track_count > 0;
    return answer->state ? 0 : -ENOMEM;
}

const struct operation extents_operation = {
    .name = "extents",
    .begin = begin,
    .add_row = add_row,
    .free_state = free,
    .about_launches = true,
};
