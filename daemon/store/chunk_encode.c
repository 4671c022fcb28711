#include <assert.h>

#include "daemon/store/chunk_model.h"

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
                        const struct column_writer *columns, enum pack_effort effort,
                        struct buf *out)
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
    return pack(&codec->packer, parts, ARRAY_LEN(parts), effort, out);
}

int chunk_encode(struct chunk_codec *codec, const struct entry *entries, size_t count,
                 enum pack_effort effort, struct buf *out)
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
    return pack_columns(codec, &model, count, columns, effort, out);
}
