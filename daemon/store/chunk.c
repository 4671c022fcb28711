#include "daemon/store/chunk.h"

#include <assert.h>
#include <stdlib.h>

#include "base/array.h"

enum {
    CHUNK_FORMAT = 1,
    LANES = 16,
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

/* A column is a list of varints whose first bytes stand apart from the rest, since the two are
 * spread quite differently. One that is all zero is left out. */
struct column_writer {
    uint8_t *heads;
    uint8_t *tails;
    size_t head_len;
    size_t tail_len;
    uint64_t any;
};

static inline void put_value(struct column_writer *column, uint64_t value)
{
    column->any |= value;
    column->heads[column->head_len++] = (uint8_t)(value < 0x80 ? value : value | 0x80);
    if (value >= 0x80) {
        uint8_t *end = varint_write(column->tails + column->tail_len, value >> 7);
        column->tail_len = (size_t)(end - column->tails);
    }
}

static inline void put_miss(struct column_writer *column, uint64_t value, uint64_t guess)
{
    put_value(column, zigzag_encode(value - guess));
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
                                 struct column_writer *columns)
{
    uint32_t number = model->shapes[model->shape].successor;
    if (number && model->shapes[number].id == id) {
        put_value(&columns[COLUMN_SHAPE], SHAPE_AS_GUESSED);
        return number;
    }

    number = (uint32_t)idmap_get(numbers, id);
    put_value(&columns[COLUMN_SHAPE], number ? SHAPE_BY_NUMBER + number - 1 : SHAPE_NEW);
    if (number)
        return number;
    put_miss(&columns[COLUMN_NEW_SHAPE], id, newest_shape_id(model));
    number = add_shape(model, id);
    return idmap_put(numbers, id, number) == 0 ? number : 0;
}

static inline uint64_t in_units(const struct model *model, int64_t ns)
{
    return model->unit_ns == 1 ? (uint64_t)ns : (uint64_t)ns / model->unit_ns;
}

static inline void put_launch(struct model *model, uint32_t shape, const struct launch *launch,
                              struct column_writer *columns)
{
    const struct shape_history *history = &model->shapes[shape];
    uint64_t start = in_units(model, launch->start_ns - model->origin_ns);
    uint64_t duration = launch->duration_ns < 0 ? 0 : in_units(model, launch->duration_ns) + 1;

    put_miss(&columns[COLUMN_STREAM], launch->stream, history->stream);
    put_miss(&columns[COLUMN_START], start, guess_start(model, launch->stream));
    put_miss(&columns[COLUMN_DURATION], duration, history->duration);
    put_miss(&columns[COLUMN_CORRELATION], (uint64_t)launch->correlation_id,
             (uint64_t)model->last.correlation_id);
    put_miss(&columns[COLUMN_GRAPH], launch->graph_id, model->last.graph_id);
    put_miss(&columns[COLUMN_ACHIEVED], (uint64_t)launch->achieved, (uint64_t)history->achieved);
    put_miss(&columns[COLUMN_FLAGS], launch->flags, model->last.flags);
    learn(model, shape, launch, start, duration);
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
    for (size_t i = 0; i < count; i++) {
        uint32_t shape = put_shape(&model, &codec->shape_numbers, entries[i].launch.shape, columns);
        if (!shape)
            return -ENOMEM;
        put_launch(&model, shape, &entries[i].launch, columns);
    }
    return pack_columns(codec, &model, count, columns, out);
}

struct column_reader {
    struct bytes heads;
    struct bytes tails;
};

/* A column that was left out reads as zeros. */
static inline uint64_t get_value(struct column_reader *column)
{
    if (!column->heads.left)
        return 0;
    column->heads.left--;
    uint64_t head = *column->heads.at++;
    return head < 0x80 ? head : (head & 0x7f) | bytes_varint(&column->tails) << 7;
}

static inline uint64_t get_miss(struct column_reader *column, uint64_t guess)
{
    return guess + zigzag_decode(get_value(column));
}

/* Returns the shape's number, or 0 if there is no such shape. */
static inline uint32_t get_shape(struct model *model, struct column_reader *columns)
{
    uint64_t value = get_value(&columns[COLUMN_SHAPE]);
    if (value == SHAPE_AS_GUESSED)
        return model->shapes[model->shape].successor;
    if (value == SHAPE_NEW)
        return add_shape(model,
                         (uint32_t)get_miss(&columns[COLUMN_NEW_SHAPE], newest_shape_id(model)));
    value -= SHAPE_BY_NUMBER;
    return value < model->shape_count ? (uint32_t)value + 1 : 0;
}

static inline bool get_launch(struct model *model, struct column_reader *columns,
                              struct launch *out)
{
    uint32_t shape = get_shape(model, columns);
    const struct shape_history *history = &model->shapes[shape];
    uint64_t stream = get_miss(&columns[COLUMN_STREAM], history->stream);
    uint64_t start = get_miss(&columns[COLUMN_START], guess_start(model, stream));
    uint64_t duration = get_miss(&columns[COLUMN_DURATION], history->duration);

    *out = (struct launch){
        .start_ns = (int64_t)((uint64_t)model->origin_ns + start * model->unit_ns),
        .duration_ns = duration ? (int64_t)((duration - 1) * model->unit_ns) : UNKNOWN,
        .stream = stream,
        .correlation_id =
            (int64_t)get_miss(&columns[COLUMN_CORRELATION], (uint64_t)model->last.correlation_id),
        .shape = history->id,
        .graph_id = (uint32_t)get_miss(&columns[COLUMN_GRAPH], model->last.graph_id),
        .achieved = (int32_t)get_miss(&columns[COLUMN_ACHIEVED], (uint64_t)history->achieved),
        .flags = (uint16_t)get_miss(&columns[COLUMN_FLAGS], model->last.flags),
    };
    bool valid = out->shape && launch_is_valid(out) && out->start_ns >= model->last.start_ns;
    learn(model, shape, out, start, duration);
    return valid;
}

static bool split_columns(struct bytes *in, struct column_reader *columns)
{
    for (size_t i = 0; i < COLUMNS; i++) {
        columns[i].heads = bytes_over(NULL, bytes_varint(in));
        columns[i].tails = bytes_over(NULL, bytes_varint(in));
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
    for (size_t i = 0; i < count; i++) {
        entries[i].track_id = track_id;
        if (!get_launch(&model, columns, &entries[i].launch))
            return -EBADMSG;
    }
    for (size_t i = 0; i < COLUMNS; i++)
        if (columns[i].heads.left || columns[i].tails.left || columns[i].tails.failed)
            return -EBADMSG;
    out->count += count;
    return 0;
}
