#include "daemon/store/chunk.h"

#include <assert.h>
#include <stdlib.h>

#include "base/array.h"
#include "daemon/store/chunk_column.h"

enum {
    CHUNK_FORMAT = 1,
    LANES = 16,
    RUN_MAX = 128,
};

enum column {
    COLUMN_SHAPE,
    COLUMN_NEW_SHAPE,
    COLUMN_STREAM,
    COLUMN_START,
    COLUMN_DURATION,
    COLUMN_CORRELATION,
    COLUMN_GRAPH,
    COLUMN_ACHIEVED,
    COLUMN_FLAGS,
    COLUMNS,
};

/* A value in COLUMN_SHAPE. */
enum {
    SHAPE_AS_GUESSED,
    SHAPE_NEW,
    SHAPE_BY_NUMBER, /* plus the shape's number, in order of first appearance */
};

/* The values of the next few launches, between the guesses and the columns' bytes. */
struct run {
    uint64_t values[COLUMNS][RUN_MAX];
    size_t new_shapes; /* the values of COLUMN_NEW_SHAPE that have been put or taken */
};

/* What a shape did the last time, and so is guessed to do again. */
struct shape_history {
    uint64_t stream;
    uint64_t duration; /* in units, plus 1; 0 if it was not timed */
    uint32_t id;
    uint32_t successor;
    int32_t achieved;
};

/* The guesses. Encoder and decoder update them alike. Times count in units, the greatest common
 * divisor of the chunk's times: many sources know only microseconds. */
struct model {
    int64_t origin_ns;
    uint64_t unit_ns;
    struct shape_history *shapes;
    uint32_t shape_count;
    uint32_t shape; /* the number of the last launch's */
    uint64_t start;
    uint64_t lane_end[LANES]; /* where the last launch ended, by a hash of its stream */
    struct launch last;       /* only the fields that are guessed from it */
};

static void model_init(struct model *model, struct shape_history *shapes, int64_t origin_ns,
                       uint64_t unit_ns)
{
    *model = (struct model){.origin_ns = origin_ns, .unit_ns = unit_ns, .shapes = shapes};
    model->last.correlation_id = UNKNOWN;
    shapes[0] = (struct shape_history){.achieved = UNKNOWN};
}

static inline uint32_t newest_shape_id(const struct model *model)
{
    return model->shapes[model->shape_count].id;
}

/* Shapes are numbered from 1; number 0 stands before the first launch. */
static inline uint32_t add_shape(struct model *model, uint32_t id)
{
    model->shapes[++model->shape_count] = (struct shape_history){
        .stream = model->last.stream,
        .id = id,
        .achieved = UNKNOWN,
    };
    return model->shape_count;
}

static inline uint64_t *lane_of(struct model *model, uint64_t stream)
{
    return &model->lane_end[stream * UINT64_C(0x9e3779b97f4a7c15) >> 60];
}

/* A launch tends to start as the one before it on its stream ends. */
static inline uint64_t guess_start(struct model *model, uint64_t stream)
{
    uint64_t end = *lane_of(model, stream);
    return end > model->start ? end : model->start;
}

static inline void learn(struct model *model, uint32_t shape, const struct launch *launch,
                         uint64_t start, uint64_t duration)
{
    model->shapes[model->shape].successor = shape;
    model->shapes[shape].stream = launch->stream;
    model->shapes[shape].duration = duration;
    model->shapes[shape].achieved = launch->achieved;
    model->shape = shape;
    model->start = start;
    *lane_of(model, launch->stream) = start + duration - (duration > 0);

    /* Field by field: copying a struct that was just written in parts stalls the processor. */
    model->last.start_ns = launch->start_ns;
    model->last.stream = launch->stream;
    model->last.correlation_id = launch->correlation_id;
    model->last.graph_id = launch->graph_id;
    model->last.flags = launch->flags;
}

static int reserve_shapes(struct chunk_codec *codec, size_t launches)
{
    return array_reserve(&codec->shapes, &codec->shape_capacity, launches + 1,
                         sizeof(*codec->shapes));
}

void chunk_codec_free(struct chunk_codec *codec)
{
    packer_free(&codec->packer);
    buf_free(&codec->columns);
    idmap_free(&codec->shape_numbers);
    free(codec->shapes);
    *codec = (struct chunk_codec){0};
}

static inline uint64_t miss(uint64_t value, uint64_t guess)
{
    return zigzag_encode(value - guess);
}

static uint64_t gcd(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static uint64_t find_unit(const struct entry *entries, size_t count)
{
    uint64_t unit = 0;
    for (size_t i = 0; i < count && unit != 1; i++) {
        const struct launch *launch = &entries[i].launch;
        unit = gcd((uint64_t)(launch->start_ns - entries[0].launch.start_ns), unit);
        unit = gcd((uint64_t)max_i64(launch->duration_ns, 0), unit);
    }
    return unit ? unit : 1;
}

/* Returns the shape's number, or 0 when out of memory. */
static inline uint32_t put_shape(struct model *model, struct idmap *numbers, uint32_t id,
                                 struct run *run, size_t at)
{
    uint32_t number = model->shapes[model->shape].successor;
    if (number && model->shapes[number].id == id) {
        run->values[COLUMN_SHAPE][at] = SHAPE_AS_GUESSED;
        return number;
    }

    number = (uint32_t)idmap_get(numbers, id);
    run->values[COLUMN_SHAPE][at] = number ? SHAPE_BY_NUMBER + number - 1 : SHAPE_NEW;
    if (number)
        return number;
    run->values[COLUMN_NEW_SHAPE][run->new_shapes++] = miss(id, newest_shape_id(model));
    number = add_shape(model, id);
    return idmap_put(numbers, id, number) == 0 ? number : 0;
}

static inline uint64_t in_units(const struct model *model, int64_t ns)
{
    return model->unit_ns == 1 ? (uint64_t)ns : (uint64_t)ns / model->unit_ns;
}

static inline void put_launch(struct model *model, uint32_t shape, const struct launch *launch,
                              struct run *run, size_t at)
{
    const struct shape_history *history = &model->shapes[shape];
    uint64_t start = in_units(model, launch->start_ns - model->origin_ns);
    uint64_t duration = launch->duration_ns < 0 ? 0 : in_units(model, launch->duration_ns) + 1;

    run->values[COLUMN_STREAM][at] = miss(launch->stream, history->stream);
    run->values[COLUMN_START][at] = miss(start, guess_start(model, launch->stream));
    run->values[COLUMN_DURATION][at] = miss(duration, history->duration);
    run->values[COLUMN_CORRELATION][at] =
        miss((uint64_t)launch->correlation_id, (uint64_t)model->last.correlation_id);
    run->values[COLUMN_GRAPH][at] = miss(launch->graph_id, model->last.graph_id);
    run->values[COLUMN_ACHIEVED][at] =
        miss((uint64_t)launch->achieved, (uint64_t)history->achieved);
    run->values[COLUMN_FLAGS][at] = miss(launch->flags, model->last.flags);
    learn(model, shape, launch, start, duration);
}

static bool put_run(struct model *model, struct idmap *numbers, const struct entry *entries,
                    size_t count, struct column_writer *columns)
{
    struct run run;
    run.new_shapes = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t shape = put_shape(model, numbers, entries[i].launch.shape, &run, i);
        if (!shape)
            return false;
        put_launch(model, shape, &entries[i].launch, &run, i);
    }
    for (size_t i = 0; i < COLUMNS; i++)
        column_put(&columns[i], run.values[i], i == COLUMN_NEW_SHAPE ? run.new_shapes : count);
    return true;
}

static int pack_columns(struct chunk_codec *codec, const struct model *model, size_t count,
                        const struct column_writer *columns, struct buf *out)
{
    uint8_t header[(4 + 2 * COLUMNS) * VARINT_MAX_SIZE];
    struct bytes parts[1 + 2 * COLUMNS];

    uint8_t *at = varint_write(header, CHUNK_FORMAT);
    at = varint_write(at, count);
    at = varint_write(at, (uint64_t)model->origin_ns);
    at = varint_write(at, model->unit_ns);
    for (size_t i = 0; i < COLUMNS; i++) {
        parts[1 + 2 * i] = bytes_over(columns[i].heads, columns[i].any ? columns[i].head_len : 0);
        parts[2 + 2 * i] = bytes_over(columns[i].tails, columns[i].tail_len);
        at = varint_write(at, parts[1 + 2 * i].left);
        at = varint_write(at, parts[2 + 2 * i].left);
    }
    parts[0] = bytes_over(header, (size_t)(at - header));
    return pack(&codec->packer, parts, ARRAY_LEN(parts), out);
}

int chunk_encode(struct chunk_codec *codec, const struct entry *entries, size_t count,
                 struct buf *out)
{
    struct column_writer columns[COLUMNS];
    struct model model;

    assert(count >= 1 && count <= CHUNK_LAUNCHES_MAX);
    buf_clear(&codec->columns);
    uint8_t *room = (uint8_t *)buf_room(&codec->columns, count * VARINT_MAX_SIZE * COLUMNS);
    if (!room || reserve_shapes(codec, count) < 0)
        return -ENOMEM;
    for (size_t i = 0; i < COLUMNS; i++, room += count * VARINT_MAX_SIZE)
        columns[i] = (struct column_writer){.heads = room, .tails = room + count};

    idmap_clear(&codec->shape_numbers);
    model_init(&model, codec->shapes, entries[0].launch.start_ns, find_unit(entries, count));
    for (size_t at = 0; at < count; at += RUN_MAX)
        if (!put_run(&model, &codec->shape_numbers, entries + at, min_size(count - at, RUN_MAX),
                     columns))
            return -ENOMEM;
    return pack_columns(codec, &model, count, columns, out);
}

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
                 struct entries *out)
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
    struct entry *entries = out->items + out->count;
    for (size_t at = 0; at < count; at += RUN_MAX)
        if (!get_run(&model, columns, entries + at, min_size(count - at, RUN_MAX), track_id))
            return -EBADMSG;
    for (size_t i = 0; i < COLUMNS; i++)
        if (columns[i].heads.left || columns[i].tails.left || columns[i].tails.failed)
            return -EBADMSG;
    out->count += count;
    return 0;
}
