#include "daemon/store/scan.h"

#include <stdlib.h>

/* The making of one slice. */
struct gathering {
    struct scan *scan;
    struct reader *reader;
    size_t size;      /* of a whole slice */
    int64_t until_ns; /* the end of the window, or of the stride */
    size_t repeats_to_skip;
    bool full; /* a whole slice is known to come no later than `cutoff` */
    struct entry cutoff;
    bool unsorted; /* a chunk has begun before the end of the slice */
};

void scan_free(struct scan *scan)
{
    entries_free(&scan->slice);
}

static int by_first_start(const void *a, const void *b)
{
    return COMPARE(((const struct chunk_ref *)a)->first_ns,
                   ((const struct chunk_ref *)b)->first_ns);
}

/* Returns 1, 0, or a failure. */
static int belongs(struct gathering *gathering, const struct entry *entry)
{
    const struct scan *scan = gathering->scan;
    struct reader *reader = gathering->reader;

    if (entry->launch.start_ns < scan->window.since_ns ||
        entry->launch.start_ns >= gathering->until_ns ||
        (gathering->full && entry_compare(entry, &gathering->cutoff) >= 0))
        return 0;

    int order = scan->last_count ? entry_compare(entry, &scan->last) : 1;
    if (order < 0)
        return 0;
    if (order == 0 && gathering->repeats_to_skip) {
        gathering->repeats_to_skip--;
        return 0;
    }
    if (!reader->catalog.wanted || scan->every_kernel)
        return 1;

    const struct kernel_shape *shape;
    int rc = reader_shape(reader, entry->launch.shape, &shape);
    return rc < 0 ? rc : shape && catalog_wants(shape);
}

/* Of a chunk's launches, which are in order of start. */
static bool all_belong(const struct gathering *gathering, const struct entries *launches)
{
    const struct scan *scan = gathering->scan;
    int64_t first_ns = launches->items[0].launch.start_ns;
    return !gathering->full && (!gathering->reader->catalog.wanted || scan->every_kernel) &&
           first_ns >= scan->window.since_ns && first_ns > scan->last.launch.start_ns &&
           launches->items[launches->count - 1].launch.start_ns < gathering->until_ns;
}

/* The starts that can still get into the slice. */
static struct window open_starts(const struct gathering *gathering)
{
    const struct scan *scan = gathering->scan;
    return (struct window){max_i64(scan->window.since_ns, scan->last.launch.start_ns),
                           gathering->full ? gathering->cutoff.launch.start_ns + 1
                                           : gathering->until_ns};
}

static int gather_chunk(struct gathering *gathering, const struct chunk_ref *chunk)
{
    struct scan *scan = gathering->scan;
    struct entries *slice = &scan->slice;
    size_t kept = slice->count;
    int rc = reader_read_chunk(gathering->reader, chunk->id, chunk->track_id,
                               scan->watcher ? WINDOW_ALL : open_starts(gathering), slice);
    if (rc == 0 && slice->count > kept) {
        struct entries launches = {.items = slice->items + kept, .count = slice->count - kept};
        rc = scan->watcher ? scan->watcher(scan->context, chunk->id, &launches) : 0;
        if (all_belong(gathering, &launches))
            return rc;
    }

    for (size_t i = kept; rc >= 0 && i < slice->count; i++) {
        rc = belongs(gathering, &slice->items[i]);
        if (rc > 0 && kept++ != i)
            slice->items[kept - 1] = slice->items[i];
    }
    slice->count = kept;
    return rc < 0 ? rc : 0;
}

static bool is_in_order_at(const struct entries *slice, size_t seam)
{
    return seam == 0 || seam == slice->count ||
           entry_compare(&slice->items[seam - 1], &slice->items[seam]) <= 0;
}

static int sort_and_trim(struct gathering *gathering)
{
    struct entries *slice = &gathering->scan->slice;
    int rc = gathering->unsorted ? entries_sort(slice, &gathering->reader->scratch) : 0;
    gathering->unsorted = false;
    if (rc == 0 && slice->count >= gathering->size) {
        slice->count = gathering->size;
        gathering->cutoff = slice->items[gathering->size - 1];
        gathering->full = true;
    }
    return rc;
}

static void move_past_slice(struct scan *scan)
{
    const struct entries *slice = &scan->slice;
    if (slice->count == 0)
        return;

    const struct entry *last = &slice->items[slice->count - 1];
    if (entry_compare(last, &scan->last) != 0)
        scan->last_count = 0;
    scan->last = *last;
    for (size_t i = slice->count; i > 0 && entry_compare(&slice->items[i - 1], last) == 0; i--)
        scan->last_count++;
}

static int64_t end_of_stride(const struct scan *scan)
{
    return scan->stride_ns ? min_i64(add_saturated(scan->last.launch.start_ns, scan->stride_ns),
                                     scan->window.until_ns)
                           : scan->window.until_ns;
}

/* Without a stride, whole chunks are decoded and sorted until a slice is full, and most of that is
 * thrown away. It is kept for as long as it fills half a slice. */
static void learn_stride(const struct gathering *gathering)
{
    struct scan *scan = gathering->scan;
    const struct entries *slice = &scan->slice;
    if (gathering->full && scan->may_stop_short)
        scan->stride_ns =
            (gathering->cutoff.launch.start_ns - slice->items[0].launch.start_ns) / 8 * 7;
    else if (slice->count < gathering->size / 2)
        scan->stride_ns = 0;
}

static bool stopped_short(const struct gathering *gathering, const struct chunk_refs *chunks)
{
    for (size_t i = 0; i < chunks->count; i++)
        if (chunks->items[i].last_ns >= gathering->until_ns)
            return gathering->until_ns < gathering->scan->window.until_ns;
    return false;
}

int scan_next(struct scan *scan, struct reader *reader, struct chunk_refs *chunks)
{
    struct gathering gathering = {scan, reader, scan->slice_max ? scan->slice_max : SCAN_SLICE,
                                  end_of_stride(scan), .repeats_to_skip = scan->last_count};
    int rc = 0;

    scan->slice.count = 0;
    if (chunks->count > 1)
        qsort(chunks->items, chunks->count, sizeof(*chunks->items), by_first_start);

    for (size_t i = 0; rc == 0 && i < chunks->count; i++) {
        const struct chunk_ref *chunk = &chunks->items[i];
        struct window open = open_starts(&gathering);
        if (chunk->first_ns >= open.until_ns)
            break;
        if (chunk->last_ns < open.since_ns)
            continue;
        size_t seam = scan->slice.count;
        rc = gather_chunk(&gathering, chunk);
        gathering.unsorted |= !is_in_order_at(&scan->slice, seam);
        if (rc == 0 &&
            scan->slice.count >= gathering.size + (gathering.full ? gathering.size / 2 : 0))
            rc = sort_and_trim(&gathering);
    }
    if (rc == 0)
        rc = sort_and_trim(&gathering);
    if (rc == 0)
        move_past_slice(scan);
    learn_stride(&gathering);
    scan->goes_on = gathering.full || stopped_short(&gathering, chunks);
    return rc;
}
