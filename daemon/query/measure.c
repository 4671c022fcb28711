#include "daemon/query/measure.h"

#include "daemon/store/busy.h"

int measure_tracks(struct answer *answer, size_t first, size_t count, int64_t *busy_ns)
{
    *busy_ns = 0;
    for (size_t i = first; i < first + count && *busy_ns != UNKNOWN; i++) {
        const struct track *track = &answer->selection.tracks[i];
        struct busy_group group = {&track->id, 1, UNKNOWN, selection_owner(track)->longest_ns};
        int64_t own_ns;
        int rc = busy_measure(&answer->reader, &group, answer->selection.window, &own_ns);
        if (rc < 0)
            return rc;
        *busy_ns = add_known(*busy_ns, own_ns);
    }
    return 0;
}

int64_t measure_span(const struct answer *answer, const struct stats *stats)
{
    struct window window = answer->selection.window;
    bool open = window.since_ns == 0 || window.until_ns == INT64_MAX;
    if (open && !stats->launches)
        return UNKNOWN;

    int64_t latest_ns = window.until_ns == INT64_MAX ? 0 : clock_wall_ns();
    int64_t until_ns = min_i64(window.until_ns, max_i64(stats->end_ns, latest_ns));
    return until_ns - (window.since_ns ? window.since_ns : stats->first_ns);
}

json_t *busy_to_json(int64_t busy_ns, const struct stats *stats)
{
    bool untimed = stats->launches && !stats->timed && busy_ns == 0;
    return json_optional(untimed || busy_ns == INT64_MAX ? UNKNOWN : busy_ns);
}
