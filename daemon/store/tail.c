#include "daemon/store/tail.h"

#include <errno.h>
#include <stdlib.h>

struct search {
    struct tail *tail;
    struct reader *reader;
    const struct tail_order *order;
    size_t recent; /* the stream of the launch before, which is likely to be the next one's */
};

void tail_free(struct tail *tail)
{
    free(tail->launches);
    *tail = (struct tail){0};
}

static bool is_later(const struct launch *a, const struct launch *b)
{
    if (!b->shape || launch_end_ns(a) != launch_end_ns(b))
        return !b->shape || launch_end_ns(a) > launch_end_ns(b);
    return a->start_ns != b->start_ns ? a->start_ns > b->start_ns
                                      : a->correlation_id > b->correlation_id;
}

static bool share_stream(const struct launch *a, const struct launch *b)
{
    return a->stream == b->stream && !((a->flags ^ b->flags) & LAUNCH_STREAM_UNKNOWN);
}

/* The list of the launch's stream; NULL if all the places have streams that went on longer. */
static struct launch *list_of(struct search *search, const struct launch *launch)
{
    struct tail *tail = search->tail;
    size_t depth = search->order->depth;
    struct launch *stalest = tail->launches;

    for (size_t i = 0; i < tail->stream_count; i++) {
        size_t stream = (search->recent + i) % tail->stream_count;
        struct launch *list = &tail->launches[stream * depth];
        if (share_stream(list, launch)) {
            search->recent = stream;
            return list;
        }
        stalest = is_later(stalest, list) ? list : stalest;
    }
    if (tail->stream_count < TAIL_STREAMS_MAX)
        return &tail->launches[tail->stream_count++ * depth];
    return is_later(launch, stalest) ? memset(stalest, 0, depth * sizeof(*stalest)) : NULL;
}

static int offer(struct search *search, const struct launch *launch)
{
    const struct tail_order *order = search->order;
    if (launch_end_ns(launch) <= order->window.until_ns && is_later(launch, &search->tail->last))
        search->tail->last = *launch;

    int wanted = order->wanted(order->context, launch->shape);
    struct launch *list = wanted > 0 ? list_of(search, launch) : NULL;
    size_t at = order->depth - 1;
    if (!list || !is_later(launch, &list[at]))
        return wanted < 0 ? wanted : 0;
    for (; at > 0 && is_later(launch, &list[at - 1]); at--)
        list[at] = list[at - 1];
    list[at] = *launch;
    return 0;
}

/* A launch from before those that are gone would pass for a later one than it is. */
static int read_chunk(struct search *search, const struct chunk_ref *chunk, int64_t floor_ns)
{
    struct entries *decoded = &search->reader->decoded;
    decoded->count = 0;
    search->tail->read += chunk->launches;
    int rc = reader_read_chunk(search->reader, chunk->id, chunk->track_id,
                               (struct window){floor_ns, search->order->window.until_ns}, decoded);
    for (size_t i = decoded->count; rc == 0 && i-- > 0;)
        rc = offer(search, &decoded->items[i].launch);
    return rc;
}

static int latest_first(const void *a, const void *b)
{
    return COMPARE(((const struct chunk_ref *)b)->last_ns, ((const struct chunk_ref *)a)->last_ns);
}

static int read_cell(struct search *search, const struct cell *cell)
{
    struct tail *tail = search->tail;
    struct window window = search->order->window;
    int64_t floor_ns = max_i64(window.since_ns, cell->shed_until_ns + 1);
    struct chunk_refs chunks = {0};
    int rc = chunks_of_cell(search->reader->db, cell, &chunks);
    if (chunks.count > 1)
        qsort(chunks.items, chunks.count, sizeof(*chunks.items), latest_first);

    for (size_t i = 0; rc == 0 && i < chunks.count && tail->searched_from_ns == UNKNOWN; i++) {
        const struct chunk_ref *chunk = &chunks.items[i];
        if (chunk->last_ns < floor_ns || chunk->first_ns >= window.until_ns)
            continue;
        if (tail->read >= search->order->budget)
            tail->searched_from_ns = chunk->last_ns + 1;
        else
            rc = read_chunk(search, chunk, floor_ns);
    }
    if (floor_ns > window.since_ns && tail->searched_from_ns == UNKNOWN) {
        tail->searched_from_ns = floor_ns;
        tail->shed = true;
    }
    tail->read += CELL_COST;
    free(chunks.items);
    return rc;
}

int tail_find(struct tail *tail, struct reader *reader, int64_t track_id,
              const struct tail_order *order)
{
    struct search search = {tail, reader, order, 0};
    struct window window = order->window;
    *tail = (struct tail){.last_end_ns = UNKNOWN, .searched_from_ns = UNKNOWN};
    tail->launches = calloc(TAIL_STREAMS_MAX * order->depth, sizeof(*tail->launches));
    int rc = tail->launches ? 0 : -ENOMEM;

    for (int64_t minute = minute_of(window.until_ns); rc == 0 && tail->searched_from_ns < 0;) {
        struct cell cell = {0};
        rc = reader_renew(reader);
        if (rc == 0)
            rc = cell_find_last(reader->db, track_id, 0, minute, &cell);
        if (rc < 0 || !cell.id)
            break;
        minute = cell.minute - 1;
        if (cell.first_ns >= window.until_ns)
            continue;
        if (cell.end_ns <= window.until_ns)
            tail->last_end_ns = max_i64(tail->last_end_ns, cell.end_ns);
        if (cell.last_ns >= window.since_ns)
            rc = read_cell(&search, &cell);
        if (cell.first_ns < window.since_ns)
            break;
    }
    if (tail->last.shape && launch_end_ns(&tail->last) >= tail->last_end_ns)
        tail->last_end_ns = launch_end_ns(&tail->last);
    else
        tail->last.shape = 0;
    return rc;
}
