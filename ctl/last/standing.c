#include "ctl/last/standing.h"

#include <stdlib.h>

#include "base/arith.h"
#include "base/array.h"

void standings_free(struct standings *standings)
{
    for (size_t i = 0; i < standings->count; i++)
        json_decref(standings->items[i].row);
    free(standings->items);
}

/* An import's times are by the clock of the machine that made it, which nobody can ask. */
static int64_t local_time(const struct page *page, const json_t *row, const char *key)
{
    int64_t time_ns = row_number(row, key);
    if (time_ns == UNKNOWN || strcmp(row_text(row, "state"), "imported") == 0)
        return time_ns;
    return max_i64(add_saturated(time_ns, -page->clock_ahead_ns), 0);
}

static int add_process(struct standings *standings, json_t *received, const struct page *page)
{
    json_t *row = json_copy(received);
    row_set_text(&row, "node", page->node);
    row_set(&row, "kernels", json_array());
    if (!row || array_reserve(&standings->items, &standings->capacity, standings->count + 1,
                              sizeof(*standings->items)) < 0) {
        json_decref(row);
        return -ENOMEM;
    }
    struct standing *standing = &standings->items[standings->count++];
    *standing = (struct standing){
        .row = row,
        .rank = row_number(row, "rank"),
        .last_end_ns = local_time(page, row, "last_end_ns"),
        .ended_ns = local_time(page, row, "ended_ns"),
        .behind = UNKNOWN,
    };
    if (standing_has(standing, "shed"))
        standings->coverage.incomplete = standings->coverage.only_totals_left = true;
    return 0;
}

/* A launch is of the process before it. */
static int add_launch(struct standings *standings, json_t *received)
{
    int64_t start_ns = row_number(received, "start_ns");
    if (standings->count == 0 || start_ns == UNKNOWN)
        return -EBADMSG;

    json_t *row = json_copy(received);
    json_object_del(row, "kind");
    row_set_number(&row, "end_ns", add_known(start_ns, row_number(row, "duration_ns")));
    json_t *kernels = json_object_get(standings->items[standings->count - 1].row, "kernels");
    return json_array_insert_new(kernels, 0, row) < 0 ? -ENOMEM : 0;
}

static int take_row(void *standings, json_t *row, const struct page *page)
{
    return strcmp(row_text(row, "kind"), "process") == 0 ? add_process(standings, row, page)
                                                         : add_launch(standings, row);
}

static int compare_jobs(const struct standing *a, const struct standing *b)
{
    int order = strcmp(row_text(a->row, "job"), row_text(b->row, "job"));
    return order ? order : COMPARE(row_number(a->row, "uid"), row_number(b->row, "uid"));
}

static int by_job_and_rank(const void *left, const void *right)
{
    const struct standing *a = left;
    const struct standing *b = right;
    int order = compare_jobs(a, b);
    if (order == 0)
        order = COMPARE(a->rank, b->rank);
    return order ? order : COMPARE(a->last_end_ns, b->last_end_ns);
}

int standings_gather(struct standings *standings, struct invocation *invocation)
{
    *standings = (struct standings){0};
    int rc = invocation_connect(invocation, SERVICE_READ);
    if (rc == 0)
        rc = service_read_clocks(invocation->service, &invocation->error);
    if (rc < 0)
        return rc;

    json_t *request =
        json_pack("{s:s, s:I}", "op", "last", "limit", (json_int_t)invocation->options.last_depth);
    rc = question_ask_rows(invocation, &invocation->options.filter, request, take_row, standings,
                           &standings->coverage);
    if (rc == 0 && standings->count > 1)
        qsort(standings->items, standings->count, sizeof(*standings->items), by_job_and_rank);
    return rc;
}

/* A rank's earlier processes had collectives of their own, which its count would lack. */
static void pick_ranks(struct job_standing *job)
{
    bool restarted = false;
    for (size_t i = 0; i < job->process_count; i++) {
        struct standing *process = &job->processes[i];
        if (process->rank == UNKNOWN)
            continue;
        if (i + 1 < job->process_count && process[1].rank == process->rank) {
            restarted |= row_number(process->row, "collectives") > 0;
            continue;
        }
        process->doubt = restarted ? DOUBT_RESTARTED : DOUBT_NONE;
        job->ranks[job->rank_count++] = process;
        restarted = false;
    }
}

int standings_compare(struct standings *standings, size_t first, struct job_standing *job)
{
    *job = (struct job_standing){&standings->items[first], .process_count = 1};
    while (first + job->process_count < standings->count &&
           compare_jobs(job->processes, &job->processes[job->process_count]) == 0)
        job->process_count++;

    job->ranks = (struct standing **)calloc(job->process_count, sizeof(struct standing *));
    if (!job->ranks)
        return -ENOMEM;
    pick_ranks(job);
    int rc = job->rank_count > 1 ? oddities_find(job) : 0;
    return rc < 0 || job->rank_count < 2 ? rc : counts_compare(job);
}
