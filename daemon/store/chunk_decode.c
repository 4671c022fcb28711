#include "daemon/store/chunk_model.h"

static inline uint64_t mend(uint64_t missed, uint64_t guess)
{
    return guess + zigzag_decode(missed);
}

/* Returns the shape's number, or 0 if there is no such shape. */
static inline uint32_t get_shape(struct model *model, struct run *run, size_t at)
{
    uint64_t value = run->values[COLUMN_SHAPE][at];
    if (value == SHAPE_AS_GUESSED)
        return model->shapes[model->shape].successor;
    if (value == SHAPE_NEW)
        return add_shape(model, (uint32_t)mend(run->values[COLUMN_NEW_SHAPE][run->new_shapes++],
                                               newest_shape_id(model)));
    value -= SHAPE_BY_NUMBER;
    return value < model->shape_count ? (uint32_t)value + 1 : 0;
}

static inline bool get_launch(struct model *model, struct run *run, size_t at, struct launch *out)
{
    uint32_t shape = get_shape(model, run, at);
    const struct shape_history *history = &model->shapes[shape];
    uint64_t stream = mend(run->values[COLUMN_STREAM][at], history->stream);
    uint64_t start = mend(run->values[COLUMN_START][at], guess_start(model, stream));
    uint64_t duration = mend(run->values[COLUMN_DURATION][at], history->duration);

    *out = (struct launch){
        .start_ns = (int64_t)((uint64_t)model->origin_ns + start * model->unit_ns),
        .duration_ns = duration ? (int64_t)((duration - 1) * model->unit_ns) : UNKNOWN,
        .stream = stream,
        .correlation_id = (int64_t)mend(run->values[COLUMN_CORRELATION][at],
                                        (uint64_t)model->last.correlation_id),
        .shape = history->id,
        .graph_id = (uint32_t)mend(run->values[COLUMN_GRAPH][at], model->last.graph_id),
        .achieved = (int32_t)mend(run->values[COLUMN_ACHIEVED][at], (uint64_t)history->achieved),
        .flags = (uint16_t)mend(run->values[COLUMN_FLAGS][at], model->last.flags),
    };
    bool valid = out->shape && launch_is_valid(out) && out->start_ns >= model->last.start_ns;
    learn(model, shape, out, start, duration);
    return valid;
}

static bool get_run(struct model *model, struct column_reader *columns, struct entry *entries,
                    size_t count, int64_t track_id)
{
    struct run run;
    size_t new_shapes = 0;
    column_get(&columns[COLUMN_SHAPE], run.values[COLUMN_SHAPE], count);
    for (size_t i = 0; i < count; i++)
        new_shapes += run.values[COLUMN_SHAPE][i] == SHAPE_NEW;
    for (size_t i = COLUMN_SHAPE + 1; i < COLUMNS; i++)
        column_get(&columns[i], run.values[i], i == COLUMN_NEW_SHAPE ? new_shapes : count);

    run.new_shapes = 0;
    for (size_t i = 0; i < count; i++) {
        entries[i].track_id = track_id;
        if (!get_launch(model, &run, i, &entries[i].launch))
            return false;
    }
    return true;
}

/* Moves those that start in the window to the front, and returns how many they are. */
static size_t keep_window(struct entry *entries, size_t count, struct window window)
{
    if (entries[count - 1].launch.start_ns < window.since_ns)
        return 0;
    size_t first = 0;
    while (entries[first].launch.start_ns < window.since_ns)
        first++;
    while (count > first && entries[count - 1].launch.start_ns >= window.until_ns)
        count--;
    if (first)
        memmove(entries, entries + first, (count - first) * sizeof(*entries));
    return count - first;
}

static bool were_sound(const struct column_reader *columns, bool read_whole)
{
    for (size_t i = 0; i < COLUMNS; i++)
        if (columns[i].tails.failed ||
            (read_whole && (columns[i].heads.left || columns[i].tails.left)))
            return false;
    return true;
}

/* What comes before the window is needed for the guesses, and what comes after it is not read. */
static int get_window(struct model *model, struct column_reader *columns, size_t count,
                      int64_t track_id, struct window window, struct entries *out)
{
    size_t end = out->count;
    while (count && model->last.start_ns < window.until_ns) {
        size_t run = min_size(count, RUN_MAX);
        if (!get_run(model, columns, out->items + end, run, track_id))
            return -EBADMSG;
        end += keep_window(out->items + end, run, window);
        count -= run;
    }
    if (!were_sound(columns, count == 0))
        return -EBADMSG;
    out->count = end;
    return 0;
}

static bool split_columns(struct bytes *in, struct column_reader *columns)
{
    for (size_t i = 0; i < COLUMNS; i++) {
        columns[i].heads = bytes_over(NULL, bytes_varint(in));
        columns[i].tails = bytes_over(NULL, bytes_varint(in));
        columns[i].left_out = columns[i].heads.left == 0;
    }
    for (size_t i = 0; i < COLUMNS; i++) {
        columns[i].heads.at = bytes_take(in, columns[i].heads.left);
        columns[i].tails.at = bytes_take(in, columns[i].tails.left);
    }
    return !in->failed && in->left == 0;
}

int chunk_decode(struct chunk_codec *codec, const void *data, size_t len, int64_t track_id,
                 struct window window, struct entries *out)
{
    struct column_reader columns[COLUMNS];
    struct model model;
    struct bytes in;

    size_t len_max = (size_t)(CHUNK_LAUNCHES_MAX + 4) * VARINT_MAX_SIZE * COLUMNS;
    int rc = unpack(&codec->packer, data, len, len_max, &in);
    if (rc < 0)
        return rc;
    uint64_t format = bytes_varint(&in);
    uint64_t count = bytes_varint(&in);
    uint64_t origin_ns = bytes_varint(&in);
    uint64_t unit_ns = bytes_varint(&in);
    if (format != CHUNK_FORMAT || count == 0 || count > CHUNK_LAUNCHES_MAX ||
        !split_columns(&in, columns))
        return -EBADMSG;
    if (reserve_shapes(codec, count) < 0 || entries_reserve(out, count) < 0)
        return -ENOMEM;

    model_init(&model, codec->shapes, (int64_t)origin_ns, unit_ns);
    return get_window(&model, columns, count, track_id, window, out);
}
