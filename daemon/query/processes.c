/* The request "processes". */
#include <stdlib.h>

#include "daemon/query/identity.h"
#include "daemon/query/measure.h"
#include "daemon/store/aggregate.h"

struct findings {
    struct stats stats;
    int64_t busy_ns;
    json_t *gpus;
    json_t *holes;
};

static int add_text(json_t *array, const char *text)
{
    return json_array_append_new(array, json_string(text)) == 0 ? 0 : -ENOMEM;
}

static int examine(struct answer *answer, const struct selected_process *owner,
                   struct findings *found)
{
    const struct selection *selection = &answer->selection;
    int rc = measure_tracks(answer, owner->first_track, owner->track_count, &found->busy_ns);

    for (size_t i = 0; rc == 0 && i < owner->track_count; i++) {
        const struct track *track = &selection->tracks[owner->first_track + i];
        int64_t before = found->stats.launches;
        rc = aggregate_into(&answer->reader, track, selection->window, &found->stats);
        if (rc == 0 && track->gpu_uuid && found->stats.launches > before)
            rc = add_text(found->gpus, track->gpu_uuid);
    }
    for (uint32_t cause = 0; rc == 0 && cause < HOLE_CAUSES; cause++)
        if (owner->holes[cause].processes)
            rc = add_text(found->holes, hole_cause_name(cause));
    return rc;
}

static json_t *process_to_json(const struct selected_process *owner, const struct findings *found)
{
    const struct process *process = &owner->process;

    /* clang-format off */
    return identity_row(process, json_pack(
        "{s:s?, s:s?, s:s?, s:b, s:s, s:b, s:I, s:I, s:O, s:o, s:o, s:I, s:O}",
        "host", process->host,
        "source", process->source,
        "note", process->note,
        "imported", process->imported,
        "state", process_state_name(process->state),
        "paused", owner->paused,
        "connected_ns", (json_int_t)process->connected_ns,
        "seen_ns", (json_int_t)process->seen_ns,
        "gpu_uuids", found->gpus,
        "stats", stats_to_json(&found->stats),
        "busy_ns", busy_to_json(found->busy_ns, &found->stats),
        "dropped", (json_int_t)selection_dropped(owner),
        "holes", found->holes));
    /* clang-format on */
}

static int add_process(struct answer *answer, size_t index, bool with_row)
{
    const struct selected_process *owner = &answer->selection.processes[index];
    struct findings found = {.gpus = json_array(), .holes = json_array()};
    int rc = examine(answer, owner, &found);
    if (rc == 0 && with_row &&
        (found.stats.launches || found.busy_ns > 0 || selection_lists_idle(owner, &answer->filter)))
        rc = answer_add_row(answer, process_to_json(owner, &found));

    stats_free(&found.stats);
    json_decref(found.gpus);
    json_decref(found.holes);
    return rc;
}

static int begin(struct answer *answer)
{
    size_t *next = answer->state = calloc(1, sizeof(*next));
    int rc = next ? 0 : -ENOMEM;
    for (size_t i = 0; rc == 0 && i < answer->selection.process_count; i++) {
        answer->more_rows = answer->rows.len >= FIRST_ROWS_BYTES;
        *next += !answer->more_rows;
        rc = add_process(answer, i, !answer->more_rows);
    }
    return rc;
}

static int add_row(struct answer *answer)
{
    size_t *next = answer->state;
    int rc = add_process(answer, (*next)++, true);
    return rc < 0 ? rc : *next < answer->selection.process_count;
}

const struct operation processes_operation = {
    .name = "processes",
    .begin = begin,
    .add_row = add_row,
    .free_state = free,
    .about_launches = true,
};
