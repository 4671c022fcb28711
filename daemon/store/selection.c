#include "daemon/store/selection.h"

#include <stdlib.h>
#include <strings.h>

#include "base/array.h"

/* A rolling window reaches a little past now, for a GPU whose clock runs ahead of the host's. */
#define CLOCK_SLACK_NS NS_PER_SECOND

/* How much earlier than the last launch that arrived one that did not may have started. */
#define DISORDER_NS (5 * NS_PER_SECOND)

struct loading {
    struct selection *selection;
    struct db *db;
    const struct filter *filter;
    const struct vantage *vantage;
    bool out_of_memory;
};

void selection_free(struct selection *selection)
{
    free(selection->processes);
    free(selection->tracks);
    dict_free(&selection->texts);
}

void hole_sum_merge(struct hole_sum *into, const struct hole_sum *from)
{
    if (!from->processes)
        return;
    into->first_ns = into->processes ? min_i64(into->first_ns, from->first_ns) : from->first_ns;
    into->last_ns = max_i64(into->last_ns, from->last_ns);
    into->dropped = add_saturated(into->dropped, from->dropped);
    into->processes += from->processes;
}

static struct window window_of(const struct filter *filter, int64_t now_ns)
{
    struct window window = {max_i64(filter->since_ns, 0), INT64_MAX};
    if (filter->until_ns != FILTER_ANY)
        window.until_ns = filter->until_ns;
    if (filter->window_ns != FILTER_ANY) {
        window.since_ns = max_i64(window.since_ns, now_ns - max_i64(filter->window_ns, 0));
        window.until_ns = min_i64(window.until_ns, now_ns + CLOCK_SLACK_NS);
    }
    window.until_ns = max_i64(window.until_ns, window.since_ns);
    return window;
}

/* Thousands of processes share a few jobs, commands and GPUs, so each text is kept once. */
static const char *keep_text(struct loading *loading, struct db_rows *rows, int column)
{
    const char *text = db_text_at(rows, column);
    if (!text)
        return NULL;

    struct dict *texts = &loading->selection->texts;
    bool added;
    const char **kept = dict_add(texts, text, strlen(text), &added);
    if (!kept) {
        loading->out_of_memory = true;
        return NULL;
    }
    if (added)
        *kept = dict_key(texts, texts->count - 1, NULL);
    return *kept;
}

int64_t selection_gpu_index(const struct track *track, const struct survey *survey)
{
    int64_t on_node = survey_find(survey, track->gpu_uuid);
    return on_node == UNKNOWN ? track->gpu_index : on_node;
}

bool selection_gpu_matches(const struct track *track, const struct survey *survey, const char *text)
{
    if (!text)
        return true;
    if (!track->gpu_uuid)
        return false;

    return filter_names_gpu(text, selection_gpu_index(track, survey), track->gpu_uuid,
                            track->gpu_name);
}

static struct track read_track(struct loading *loading, struct db_rows *rows)
{
    struct track track = {
        .id = db_integer_at(rows, 0),
        .gpu_id = db_integer_at(rows, 1),
        .gpu_uuid = keep_text(loading, rows, 2),
        .gpu_name = keep_text(loading, rows, 3),
        .gpu_arch = keep_text(loading, rows, 4),
        .gpu_index = db_integer_at(rows, 5),
        .limits.sm_count = (int32_t)db_integer_at(rows, 6),
        .limits.warp_size = (int32_t)db_integer_at(rows, 7),
        .limits.threads_per_sm = (int32_t)db_integer_at(rows, 8),
        .limits.blocks_per_sm = (int32_t)db_integer_at(rows, 9),
        .limits.registers_per_sm = (int32_t)db_integer_at(rows, 10),
        .limits.registers_per_block = (int32_t)db_integer_at(rows, 11),
        .limits.shared_bytes_per_sm = (int32_t)db_integer_at(rows, 12),
        .limits.shared_bytes_per_block = (int32_t)db_integer_at(rows, 13),
    };
    track.arch = gpu_arch_find(track.gpu_arch);
    return track;
}

static int load_tracks(struct loading *loading, struct selected_process *owner)
{
    struct selection *selection = loading->selection;
    struct db_rows rows = db_query(
        loading->db,
        "SELECT tracks.id, gpu_id, uuid, gpu_name, gpu_arch, gpu_index, sm_count, warp_size,"
        " threads_per_sm, blocks_per_sm, registers_per_sm, registers_per_block,"
        " shared_bytes_per_sm, shared_bytes_per_block"
        " FROM tracks LEFT JOIN gpus ON gpus.id = gpu_id WHERE process_id = ? ORDER BY tracks.id",
        DB_ARGS(db_integer(owner->process.id)));

    owner->first_track = selection->track_count;
    while (db_next(&rows)) {
        struct track track = read_track(loading, &rows);
        owner->has_tracks = true;
        if (!selection_gpu_matches(&track, loading->vantage->survey, loading->filter->gpu))
            continue;
        if (array_reserve(&selection->tracks, &selection->track_capacity,
                          selection->track_count + 1, sizeof(track)) < 0)
            return db_done(&rows, -ENOMEM);
        selection->tracks[selection->track_count++] = track;
        owner->track_count++;
    }
    return db_done(&rows, 0);
}

static void add_hole(struct selected_process *owner, struct window window, const struct hole *hole)
{
    if (!window_touches(window, hole->first_ns, hole->last_ns))
        return;
    struct hole_sum *sum = &owner->holes[hole->cause < HOLE_CAUSES ? hole->cause : HOLE_OTHER];
    hole_sum_merge(sum, &(struct hole_sum){1, hole->dropped, hole->first_ns, hole->last_ns});
    sum->processes = 1;
}

bool selection_has_holes(const struct selected_process *owner)
{
    for (size_t cause = 0; cause < HOLE_CAUSES; cause++)
        if (owner->holes[cause].processes)
            return true;
    return false;
}

bool selection_lists_idle(const struct selected_process *owner, const struct filter *filter)
{
    return selection_has_holes(owner) || (owner->lived_in_window && !filter->kernel);
}

int64_t selection_dropped(const struct selected_process *owner)
{
    int64_t dropped = 0;
    for (size_t cause = 0; cause < HOLE_CAUSES; cause++)
        dropped = add_saturated(dropped, owner->holes[cause].dropped);
    return dropped;
}

struct hole selection_hole_at(struct db_rows *rows, const struct selected_process *owner)
{
    struct hole hole = {db_integer_at(rows, 0), db_integer_at(rows, 1), db_integer_at(rows, 2),
                        (uint32_t)db_integer_at(rows, 3)};
    if (hole.last_ns == HOLE_OPEN)
        hole.last_ns = max_i64(owner->ended_ns, hole.first_ns);
    return hole;
}

static int load_holes(struct loading *loading, struct selected_process *owner)
{
    struct db_rows rows = db_query(
        loading->db, "SELECT first_ns, last_ns, dropped, cause FROM holes WHERE process_id = ?",
        DB_ARGS(db_integer(owner->process.id)));
    while (db_next(&rows)) {
        struct hole hole = selection_hole_at(&rows, owner);
        owner->paused |= hole.cause == HOLE_PAUSE && hole.last_ns == HOLE_OPEN;
        add_hole(owner, loading->selection->window, &hole);
    }
    return db_done(&rows, 0);
}

/* What a process that vanished may have taken with it. An import is sent in no order of time. */
static struct hole goodbye_hole(const struct process *process, int64_t behind_ns, int64_t end_ns,
                                int64_t ended_ns)
{
    int64_t heard_ns = min_i64(end_ns < 0 ? process->connected_ns : end_ns, process->seen_ns);
    if (behind_ns >= 0)
        heard_ns = min_i64(heard_ns, behind_ns);
    return (struct hole){
        .first_ns = process->imported ? 0 : max_i64(heard_ns - DISORDER_NS, 0),
        .last_ns = max_i64(end_ns, ended_ns),
        .cause = HOLE_NO_GOODBYE,
    };
}

static struct process read_process(struct loading *loading, struct db_rows *rows)
{
    struct process process = {
        .id = db_integer_at(rows, 0),
        .number = db_integer_at(rows, 17),
        .uid = db_integer_at(rows, 1),
        .pid = db_integer_at(rows, 2),
        .rank = db_integer_at(rows, 3),
        .job = keep_text(loading, rows, 4),
        .slurm_job = keep_text(loading, rows, 18),
        .pod = keep_text(loading, rows, 19),
        .container = keep_text(loading, rows, 20),
        .command = keep_text(loading, rows, 5),
        .host = keep_text(loading, rows, 6),
        .source = keep_text(loading, rows, 7),
        .note = keep_text(loading, rows, 16),
        .imported = db_integer_at(rows, 8) > 0,
        .state = (enum process_state)db_integer_at(rows, 9),
        .connected_ns = db_integer_at(rows, 10),
        .seen_ns = db_integer_at(rows, 11),
    };
    if (process.state == PROCESS_RUNNING && !loading->vantage->live)
        process.state = PROCESS_NO_GOODBYE;
    return process;
}

/* After the clock has stepped back, a process has been there since before it connected. */
static int64_t began_ns(const struct process *process, const struct vantage *vantage)
{
    int64_t heard_ns = min_i64(process->connected_ns, process->seen_ns);
    return process->state == PROCESS_RUNNING ? min_i64(heard_ns, vantage->now_ns) : heard_ns;
}

static int load_process(struct loading *loading, struct db_rows *rows)
{
    struct selection *selection = loading->selection;
    struct selected_process found = {
        .process = read_process(loading, rows),
        .longest_ns = db_integer_at(rows, 12),
        .end_ns = db_integer_at(rows, 13),
    };
    const struct process *process = &found.process;

    int64_t ended_ns = max_i64(process->seen_ns, db_integer_at(rows, 14));
    if (process->state == PROCESS_RUNNING)
        ended_ns = HOLE_OPEN;
    found.ended_ns = ended_ns;
    found.lived_in_window =
        !process->imported && window_touches(selection->window, began_ns(process, loading->vantage),
                                             max_i64(ended_ns, process->connected_ns));
    if (process->state == PROCESS_NO_GOODBYE) {
        struct hole hole =
            goodbye_hole(process, db_integer_at(rows, 15), db_integer_at(rows, 13), ended_ns);
        add_hole(&found, selection->window, &hole);
    }

    int rc = load_tracks(loading, &found);
    bool off_gpu = loading->filter->gpu && found.track_count == 0;
    if (rc < 0 || (off_gpu && found.has_tracks))
        return rc;

    /* A process that named no GPU may have used the wanted one during a hole. */
    rc = load_holes(loading, &found);
    if (rc < 0 || (off_gpu && !selection_has_holes(&found)))
        return rc;
    rc = array_reserve(&selection->processes, &selection->process_capacity,
                       selection->process_count + 1, sizeof(found));
    if (rc == 0)
        selection->processes[selection->process_count++] = found;
    return rc;
}

static struct db_value wanted(int64_t number)
{
    return number == FILTER_ANY ? db_optional(UNKNOWN) : db_integer(number);
}

int selection_load(struct selection *selection, struct db *db, const struct filter *filter,
                   const struct vantage *vantage)
{
    *selection = (struct selection){
        .window = window_of(filter, vantage->now_ns),
        .texts = DICT_OF(const char *),
    };
    struct loading loading = {selection, db, filter, vantage, false};
    const char *job = filter->job ? filter->job : "";

    struct db_rows rows = db_query(
        db,
        "SELECT id, uid, pid, rank, job, command, host, source, imported, state, connected_ns,"
        " seen_ns, longest_ns, end_ns, gone_ns, behind_ns, note, number, slurm_job, pod,"
        " container FROM processes"
        " WHERE (?1 IS NULL OR uid = ?1) AND (?2 IS NULL OR pid = ?2)"
        " AND (?3 IS NULL OR ifnull(rank, -1) = ?3) AND (NOT ?4 OR job IS ?5)"
        " AND (state = 0 OR end_ns >= ?6 OR seen_ns >= ?6 OR gone_ns >= ?6"
        "  OR EXISTS (SELECT 1 FROM holes WHERE process_id = processes.id AND last_ns >= ?6))"
        " ORDER BY id",
        DB_ARGS(wanted(filter->uid), wanted(filter->pid), wanted(filter->rank),
                db_integer(filter->job != NULL), db_optional_text(job, strlen(job)),
                db_integer(selection->window.since_ns)));
    int rc = 0;
    while (rc == 0 && db_next(&rows))
        rc = load_process(&loading, &rows);
    rc = db_done(&rows, loading.out_of_memory ? -ENOMEM : rc);

    /* Only now have the processes stopped moving. */
    for (size_t i = 0; i < selection->process_count; i++) {
        const struct selected_process *owner = &selection->processes[i];
        for (size_t j = 0; j < owner->track_count; j++)
            selection->tracks[owner->first_track + j].process = &owner->process;
    }
    return rc;
}
