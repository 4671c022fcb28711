#include "daemon/export/chrome_tracks.h"

#include <inttypes.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/text.h"
#include "daemon/export/layout.h"

/* These keep a sort index within 32 bits. */
enum {
    SORTED_GPUS = 1024,
    SORTED_RANKS = 1 << 20,
    SORTED_STREAMS = 8388593, /* a prime, since handles are aligned addresses */
};

static void begin_event(struct buf *out, const char *name, uint32_t pid, uint32_t tid)
{
    buf_printf(out,
               "{\"ph\":\"M\",\"name\":\"%s\",\"ts\":0,\"pid\":%" PRIu32 ",\"tid\":%" PRIu32
               ",\"args\":{",
               name, pid, tid);
}

static void end_event(struct buf *out)
{
    buf_puts(out, "}},\n");
}

static void put_sort_index(struct buf *out, const char *name, uint32_t pid, uint32_t tid,
                           int64_t index)
{
    begin_event(out, name, pid, tid);
    buf_printf(out, "\"sort_index\":%" PRId64, index);
    end_event(out);
}

/* "rank 3, gpu017, train (pid 4242), GPU 0 (NVIDIA H100)", less what is not known. */
static void put_title(struct buf *title, const struct track *track)
{
    const struct process *process = track->process;
    if (process->rank != UNKNOWN)
        buf_printf(title, "rank %" PRId64 ", ", process->rank);
    if (process->node)
        buf_printf(title, "%s, ", process->node);
    buf_puts(title, process->command ? process->command : "process");
    if (process->pid != UNKNOWN)
        buf_printf(title, " (pid %" PRId64 ")", process->pid);
    if (track->gpu_id != UNKNOWN)
        buf_puts(title, ", GPU");
    if (track->gpu_index != UNKNOWN)
        buf_printf(title, " %" PRId64, track->gpu_index);
    if (track->gpu_name)
        buf_printf(title, " (%s)", track->gpu_name);
}

static int put_process_name(struct buf *out, const struct track *track, uint32_t pid)
{
    struct buf title = {0};
    put_title(&title, track);
    begin_event(out, "process_name", pid, 0);
    buf_puts(out, "\"name\":");
    text_put_json(out, title.data, title.len);
    end_event(out);

    int status = buf_status(&title);
    buf_free(&title);
    return status;
}

/* By rank and then GPU. Processes with no rank follow, in the order of their numbers. */
static int64_t process_sort_index(const struct track *track)
{
    const struct process *process = track->process;
    int64_t place = process->rank != UNKNOWN ? min_i64(process->rank, SORTED_RANKS - 1)
                                             : SORTED_RANKS + process->number % SORTED_RANKS;
    return place * SORTED_GPUS + min_i64(max_i64(track->gpu_index, 0), SORTED_GPUS - 1);
}

static void put_limits(struct buf *out, const struct gpu_limits *limits)
{
    const struct {
        const char *key;
        int32_t value;
    } fields[] = {
        {"gpu_warp_size", limits->warp_size},
        {"gpu_threads_per_sm", limits->threads_per_sm},
        {"gpu_blocks_per_sm", limits->blocks_per_sm},
        {"gpu_registers_per_sm", limits->registers_per_sm},
        {"gpu_registers_per_block", limits->registers_per_block},
        {"gpu_shared_bytes_per_sm", limits->shared_bytes_per_sm},
        {"gpu_shared_bytes_per_block", limits->shared_bytes_per_block},
    };
    for (size_t i = 0; i < ARRAY_LEN(fields); i++)
        if (fields[i].value != UNKNOWN)
            buf_printf(out, ",\"%s\":%" PRId32, fields[i].key, fields[i].value);
}

static void put_details(struct buf *out, const struct launch_view *view, uint32_t pid)
{
    struct row row = layout_row(view);
    const char *separator = "";

    begin_event(out, "kstat_track", pid, 0);
    for (size_t i = 0; i < column_count; i++) {
        if (columns[i].scope != SCOPE_TRACK)
            continue;
        struct value value = columns[i].get(&row);
        if (value.type == VALUE_UNKNOWN)
            continue;
        buf_printf(out, "%s\"%s\":", separator, columns[i].key);
        value_put_json(out, value);
        separator = ",";
    }
    put_limits(out, &view->track->limits);
    end_event(out);
}

static void put_lane(struct buf *out, const struct launch *launch,
                     const struct placement *placement)
{
    bool known = !(launch->flags & LAUNCH_STREAM_UNKNOWN);

    begin_event(out, "thread_name", placement->pid, placement->tid);
    if (known)
        buf_printf(out, "\"name\":\"stream %" PRIu64, launch->stream);
    else
        buf_puts(out, "\"name\":\"unknown stream");
    if (placement->lane)
        buf_printf(out, ", overlap %" PRIu32, placement->lane);
    buf_putc(out, '"');
    end_event(out);

    int64_t place = known ? (int64_t)(launch->stream % SORTED_STREAMS) : SORTED_STREAMS;
    put_sort_index(out, "thread_sort_index", placement->pid, placement->tid,
                   place * TIMELINE_STREAM_LANES + placement->lane);
}

int chrome_tracks_put(struct buf *out, const struct launch_view *view,
                      const struct placement *placement)
{
    if (placement->new_pid) {
        if (put_process_name(out, view->track, placement->pid) < 0)
            return -ENOMEM;
        put_sort_index(out, "process_sort_index", placement->pid, 0,
                       process_sort_index(view->track));
        put_details(out, view, placement->pid);
    }
    if (placement->new_tid)
        put_lane(out, view->launch, placement);
    return 0;
}
