#include "daemon/store/idle.h"

#include <errno.h>
#include <stdlib.h>

#include "base/array.h"

void idle_free(struct idle_sweep *sweep)
{
    free(sweep->blinds);
    sweep->blinds = NULL;
}

static int by_beginning(const void *a, const void *b)
{
    return COMPARE(((const struct blind *)a)->from_ns, ((const struct blind *)b)->from_ns);
}

static void sort_blinds(struct idle_sweep *sweep)
{
    if (sweep->unsorted)
        qsort(sweep->blinds + sweep->next_blind, sweep->blind_count - sweep->next_blind,
              sizeof(*sweep->blinds), by_beginning);
    sweep->unsorted = false;
}

static void extend(struct blind *blind, const struct blind *other)
{
    blind->until_ns = max_i64(blind->until_ns, other->until_ns);
    blind->lingers_ns = max_i64(blind->lingers_ns, other->lingers_ns);
}

static void halve_blinds(struct idle_sweep *sweep)
{
    size_t kept = 0;
    sort_blinds(sweep);
    for (size_t i = sweep->next_blind; i < sweep->blind_count; i += 2, kept++) {
        sweep->blinds[kept] = sweep->blinds[i];
        if (i + 1 < sweep->blind_count)
            extend(&sweep->blinds[kept], &sweep->blinds[i + 1]);
    }
    sweep->next_blind = 0;
    sweep->blind_count = kept;
}

int idle_add_blind(struct idle_sweep *sweep, struct blind blind)
{
    if (max_i64(blind.until_ns, blind.lingers_ns) <= blind.from_ns)
        return 0;
    if (sweep->blind_count == BLINDS_MAX)
        halve_blinds(sweep);
    if (array_reserve(&sweep->blinds, &sweep->blind_capacity, sweep->blind_count + 1,
                      sizeof(blind)) < 0)
        return -ENOMEM;
    sweep->blinds[sweep->blind_count++] = blind;
    sweep->unsorted = true;
    return 0;
}

/* Takes in those that have begun by then, and returns when the next begins. */
static int64_t meet_blinds(struct idle_sweep *sweep, int64_t time_ns)
{
    sort_blinds(sweep);
    for (; sweep->next_blind < sweep->blind_count; sweep->next_blind++) {
        const struct blind *blind = &sweep->blinds[sweep->next_blind];
        if (blind->from_ns > time_ns)
            return blind->from_ns;
        sweep->blind_until_ns = max_i64(sweep->blind_until_ns, blind->until_ns);
        if (blind->lingers_ns && blind->until_ns > sweep->started_ns)
            extend(&sweep->lingering, blind);
    }
    return INT64_MAX;
}

static int64_t unknown_until(const struct idle_sweep *sweep)
{
    int64_t until_ns = max_i64(sweep->blind_until_ns, sweep->lingering.lingers_ns);
    for (size_t i = 0; i < sweep->untimed_count; i++)
        until_ns = max_i64(until_ns, sweep->untimed[i].until_ns);
    return until_ns;
}

/* No recorded launch runs from the latest end until `next` starts, or the span ends. */
static int pass_to(struct idle_sweep *sweep, const struct entry *next)
{
    int64_t to_ns = min_i64(next ? next->launch.start_ns : INT64_MAX, sweep->span.until_ns);
    int64_t at_ns = max_i64(sweep->covered_ns, sweep->span.since_ns);
    int rc = 0;

    while (rc == 0 && at_ns < to_ns) {
        int64_t clear_ns = meet_blinds(sweep, at_ns);
        int64_t unknown_ns = unknown_until(sweep);
        int64_t end_ns = min_i64(unknown_ns > at_ns ? unknown_ns : clear_ns, to_ns);
        if (unknown_ns > at_ns) {
            sweep->unknown_ns += end_ns - at_ns;
        } else {
            struct gap gap = {.start_ns = at_ns, .length_ns = end_ns - at_ns};
            if (at_ns == sweep->covered_ns)
                gap.before = sweep->before;
            if (next && end_ns == next->launch.start_ns)
                gap.after = *next;
            sweep->idle_ns += gap.length_ns;
            rc = sweep->on_gap(sweep->context, &gap);
        }
        at_ns = end_ns;
    }
    return rc;
}

static void follow_untimed(struct idle_sweep *sweep, const struct entry *entry, int64_t over_ns)
{
    const struct launch *launch = &entry->launch;
    for (size_t i = sweep->untimed_count; i-- > 0;) {
        struct untimed *open = &sweep->untimed[i];
        if (open->until_ns <= launch->start_ns ||
            (open->track_id == entry->track_id && open->stream == launch->stream))
            *open = sweep->untimed[--sweep->untimed_count];
    }
    if (launch->duration_ns != UNKNOWN)
        return;
    if (sweep->untimed_count == UNTIMED_STREAMS_MAX)
        sweep->blind_until_ns = max_i64(sweep->blind_until_ns, over_ns);
    else
        sweep->untimed[sweep->untimed_count++] =
            (struct untimed){entry->track_id, launch->stream, over_ns};
}

int idle_add_launch(struct idle_sweep *sweep, const struct entry *entry, int64_t over_ns)
{
    int64_t start_ns = entry->launch.start_ns;
    int64_t end_ns = launch_end_ns(&entry->launch);
    int rc = pass_to(sweep, entry);

    sweep->started_ns = start_ns;
    if (start_ns >= sweep->lingering.until_ns)
        sweep->lingering.lingers_ns = 0;
    follow_untimed(sweep, entry, over_ns);

    sweep->busy_ns += length_within(sweep->span, max_i64(start_ns, sweep->covered_ns), end_ns);
    if (end_ns >= sweep->covered_ns) {
        sweep->covered_ns = end_ns;
        sweep->before = *entry;
    }
    return rc;
}

int idle_finish(struct idle_sweep *sweep)
{
    return pass_to(sweep, NULL);
}
