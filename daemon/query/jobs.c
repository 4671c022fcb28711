/* The request "jobs": a row for each user's processes of one job. */
#include <stdlib.h>

#include "base/array.h"
#include "daemon/query/measure.h"
#include "daemon/store/aggregate.h"
#include "daemon/store/busy.h"

struct job {
    const struct process *first;
    struct stats stats;
    int64_t processes;
    int64_t running;
    int64_t dropped;
    int64_t seen_ns;
    int64_t busy_ns;

    const struct track **tracks; /* those that ran something in the window */
    size_t track_count;

    json_t *gpus;
    int64_t gpu_count;   /* with the one that has no UUID */
    int64_t occupied_ns; /* on each GPU the union over its processes, added up */
    bool under_way;      /* a launch was running when the window began */
};

struct listing {
    const struct selected_process **sorted; /* by job */
    const struct track **scratch;
    size_t next; /* the first process whose job has no row yet */
};

static int add_track(struct answer *answer, struct job *job, size_t index)
{
    const struct track *track = &answer->selection.tracks[index];
    int64_t before = job->stats.launches;
    int64_t busy_ns = 0;

    int rc = aggregate_into(&answer->reader, track, answer->selection.window, &job->stats);
    if (rc == 0)
        rc = measure_tracks(answer, index, 1, &busy_ns);
    job->busy_ns = add_known(job->busy_ns, busy_ns);
    if (job->stats.launches > before || busy_ns > 0)
        job->tracks[job->track_count++] = track;
    return rc;
}

static int add_process(struct answer *answer, struct job *job, const struct selected_process *owner)
{
    size_t before = job->track_count;
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < owner->track_count; i++)
        rc = add_track(answer, job, owner->first_track + i);

    if (job->track_count > before || selection_lists_idle(owner, &answer->filter)) {
        job->processes++;
        job->running += owner->process.state == PROCESS_RUNNING;
        job->dropped = add_saturated(job->dropped, selection_dropped(owner));
        job->seen_ns = max_i64(job->seen_ns, owner->process.seen_ns);
    }
    return rc;
}

static int add_gpu(struct answer *answer, struct job *job, const struct track **tracks,
                   size_t count)
{
    job->gpu_count++;
    if ((*tracks)->gpu_uuid &&
        json_array_append_new(job->gpus, json_string((*tracks)->gpu_uuid)) < 0)
        return -ENOMEM;

    /* Launches that named no GPU may have run on several, and then a union means nothing. */
    if (!(*tracks)->gpu_uuid && count > 1) {
        job->occupied_ns = UNKNOWN;
        return 0;
    }

    int64_t *ids = calloc(count, sizeof(*ids));
    if (!ids)
        return -ENOMEM;
    struct busy_group group = {.track_ids = ids, .count = count, .gpu_id = (*tracks)->gpu_id};
    for (size_t i = 0; i < count; i++) {
        ids[i] = tracks[i]->id;
        group.longest_ns = max_i64(group.longest_ns, selection_owner(tracks[i])->longest_ns);
    }

    struct window window = answer->selection.window;
    int64_t busy_ns = 0;
    int rc = busy_measure(&answer->reader, &group, window, &busy_ns);
    job->occupied_ns = add_known(job->occupied_ns, busy_ns);
    if (rc == 0 && busy_ns > 0 && window.since_ns > 0) {
        window.until_ns = window.since_ns + 1;
        rc = busy_measure(&answer->reader, &group, window, &busy_ns);
        job->under_way |= busy_ns > 0;
    }
    free(ids);
    return rc;
}

static int by_gpu(const void *left, const void *right)
{
    const struct track *a = *(const struct track *const *)left;
    const struct track *b = *(const struct track *const *)right;
    return COMPARE(a->gpu_id, b->gpu_id);
}

static int add_gpus(struct answer *answer, struct job *job)
{
    int rc = 0;
    qsort(job->tracks, job->track_count, sizeof(const struct track *), by_gpu);
    for (size_t i = 0, end = 0; rc == 0 && i < job->track_count; i = end) {
        while (end < job->track_count && job->tracks[end]->gpu_id == job->tracks[i]->gpu_id)
            end++;
        rc = add_gpu(answer, job, job->tracks + i, end - i);
    }
    return rc;
}

static json_t *job_to_json(const struct job *job, struct window window)
{
    int64_t since_ns = job->stats.launches ? job->stats.first_ns : UNKNOWN;
    int64_t until_ns = job->stats.launches ? min_i64(job->stats.end_ns, window.until_ns) : UNKNOWN;

    /* clang-format off */
    return json_pack("{s:s?, s:I, s:I, s:I, s:O, s:o, s:o, s:o, s:I, s:o, s:o, s:I, s:I}",
        "job", job->first->job,
        "uid", (json_int_t)job->first->uid,
        "processes", (json_int_t)job->processes,
        "running", (json_int_t)job->running,
        "gpu_uuids", job->gpus,
        "stats", stats_to_json(&job->stats),
        "busy_ns", busy_to_json(job->busy_ns, &job->stats),
        "occupied_ns", busy_to_json(job->occupied_ns, &job->stats),
        "active_gpus", (json_int_t)job->gpu_count,
        "since_ns", json_optional(job->under_way ? window.since_ns : since_ns),
        "until_ns", json_optional(until_ns),
        "dropped", (json_int_t)job->dropped,
        "seen_ns", (json_int_t)job->seen_ns);
    /* clang-format on */
}

static int by_job(const void *left, const void *right)
{
    const struct process *a = &(*(const struct selected_process *const *)left)->process;
    const struct process *b = &(*(const struct selected_process *const *)right)->process;
    if (a->uid != b->uid)
        return COMPARE(a->uid, b->uid);
    return strcmp(a->job ? a->job : "", b->job ? b->job : "");
}

/* Takes the job whose first process is at `*next`, and moves that to the job after. */
static int add_job(struct answer *answer, const struct listing *listing, size_t *next,
                   bool with_row)
{
    const struct selected_process **first = &listing->sorted[*next];
    struct job job = {
        .first = &(*first)->process, .tracks = listing->scratch, .gpus = json_array()};
    int rc = 0;
    while (rc == 0 && *next < answer->selection.process_count &&
           by_job(first, &listing->sorted[*next]) == 0)
        rc = add_process(answer, &job, listing->sorted[(*next)++]);
    if (rc == 0)
        rc = add_gpus(answer, &job);
    if (rc == 0 && with_row && job.processes)
        rc = answer_add_row(answer, job_to_json(&job, answer->selection.window));
    stats_free(&job.stats);
    json_decref(job.gpus);
    return rc;
}

static void free_listing(void *state)
{
    struct listing *listing = state;
    free(listing->scratch);
    free(listing->sorted);
    free(listing);
}

static int add_row(struct answer *answer)
{
    struct listing *listing = answer->state;
    int rc = add_job(answer, listing, &listing->next, true);
    return rc < 0 ? rc : listing->next < answer->selection.process_count;
}

/* One job at a time, so that only one histogram is held however many jobs there are. */
static int begin(struct answer *answer)
{
    const struct selection *selection = &answer->selection;
    size_t count = selection->process_count;
    struct listing *listing = answer->state = calloc(1, sizeof(*listing));
    if (!listing)
        return -ENOMEM;
    listing->sorted = calloc(count + 1, sizeof(const struct selected_process *));
    listing->scratch = calloc(selection->track_count + 1, sizeof(const struct track *));
    if (!listing->sorted || !listing->scratch)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++)
        listing->sorted[i] = &selection->processes[i];
    qsort(listing->sorted, count, sizeof(const struct selected_process *), by_job);

    int rc = 0;
    while (rc == 0 && listing->next < count && answer->rows.len < FIRST_ROWS_BYTES)
        rc = add_job(answer, listing, &listing->next, true);
    answer->more_rows = listing->next < count;
    for (size_t rest = listing->next; rc == 0 && rest < count;)
        rc = add_job(answer, listing, &rest, false);
    return rc;
}

const struct operation jobs_operation = {
    .name = "jobs",
    .begin = begin,
    .add_row = add_row,
    .free_state = free_listing,
    .about_launches = true,
};
