/* What the encoder and the decoder of chunks share: the columns, and the guesses. */
#ifndef DAEMON_STORE_CHUNK_MODEL_H
#define DAEMON_STORE_CHUNK_MODEL_H

#include "base/array.h"
#include "daemon/store/chunk.h"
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

static inline void model_init(struct model *model, struct shape_history *shapes, int64_t origin_ns,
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

static inline int reserve_shapes(struct chunk_codec *codec, size_t launches)
{
    return array_reserve(&codec->shapes, &codec->shape_capacity, launches + 1,
                         sizeof(*codec->shapes));
}

#endif
