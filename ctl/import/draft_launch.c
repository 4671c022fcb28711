/* From a draft to a launch and its shape. */
#include <stdlib.h>

#include "base/array.h"
#include "ctl/import/decimal.h"
#include "ctl/import/draft.h"

enum {
    STREAM_HEX_DIGITS = 16
};

static int convert_dimensions(const struct draft *draft, enum field first, uint32_t size[3],
                              struct error *error)
{
    int64_t values[3];
    bool any = false;

    for (unsigned i = 0; i < 3; i++) {
        int rc = draft_integer(draft, first + i, UINT32_MAX, &values[i], error);
        if (rc < 0)
            return rc;
        any |= values[i] > 0;
    }
    for (unsigned i = 0; i < 3; i++) {
        if (any && values[i] <= 0)
            return draft_refuse(draft, first + i,
                                "x, y and z must all be 1 or more, or all unknown", error);
        size[i] = any ? (uint32_t)values[i] : 0;
    }
    return 0;
}

static int convert_fraction(const struct draft *draft, enum field field, int32_t *millionths,
                            struct error *error)
{
    const struct buf *text = &draft->text[field];
    int64_t value = UNKNOWN;

    if (draft_has(draft, field) && (decimal_parse_i64(text->data, text->len, 6, &value) < 0 ||
                                    value < 0 || value > OCCUPANCY_ONE))
        return draft_refuse(draft, field, "it must be a fraction from 0 to 1", error);
    *millionths = (int32_t)value;
    return 0;
}

static int convert_sizes(const struct draft *draft, struct shape *shape, struct error *error)
{
    int32_t *const sizes[] = {&shape->shared_bytes, &shape->static_shared_bytes,
                              &shape->dynamic_shared_bytes, &shape->registers, &shape->local_bytes};

    for (unsigned i = 0; i < ARRAY_LEN(sizes); i++) {
        int64_t value;
        int rc = draft_integer(draft, FIELD_SHARED + i, INT32_MAX, &value, error);
        if (rc < 0)
            return rc;
        *sizes[i] = (int32_t)value;
    }
    if (shape->static_shared_bytes < 0 || shape->dynamic_shared_bytes < 0)
        return 0;

    int64_t sum = (int64_t)shape->static_shared_bytes + shape->dynamic_shared_bytes;
    if (sum > INT32_MAX || (shape->shared_bytes >= 0 && shape->shared_bytes != sum))
        return draft_refuse(draft, FIELD_SHARED,
                            "it must be the sum of the static and dynamic parts, below 2 GiB",
                            error);
    shape->shared_bytes = (int32_t)sum;
    return 0;
}

static int convert_shape(const struct draft *draft, struct shape *shape, struct error *error)
{
    int32_t millionths = UNKNOWN;

    *shape = (struct shape){.occupancy = UNKNOWN};
    if (convert_dimensions(draft, FIELD_GRID, shape->grid, error) < 0 ||
        convert_dimensions(draft, FIELD_BLOCK, shape->block, error) < 0 ||
        convert_dimensions(draft, FIELD_CLUSTER, shape->cluster, error) < 0 ||
        convert_sizes(draft, shape, error) < 0 ||
        convert_fraction(draft, FIELD_THEORETICAL, &millionths, error) < 0)
        return -EINVAL;

    /* This one is a double, and gets back all its digits. It may be a hair outside the range. */
    if (millionths != UNKNOWN) {
        double exact = strtod(draft->text[FIELD_THEORETICAL].data, NULL);
        shape->occupancy = exact <= 0 ? 0 : exact >= 1 ? 1 : exact;
    }
    return shape_is_valid(shape) ? 0 : error_set(error, -EINVAL, "its shape is impossible");
}

static int convert_duration(const struct draft *draft, int64_t *duration_ns, struct error *error)
{
    static const struct {
        enum field field;
        int scale;
    } spellings[] = {{FIELD_DURATION_NS, 0}, {FIELD_DURATION_US, 3}, {FIELD_DURATION_MS, 6}};

    *duration_ns = UNKNOWN;
    if (draft_is(draft, FIELD_UNTIMED, "true"))
        return 0;
    for (size_t i = 0; i < ARRAY_LEN(spellings); i++) {
        enum field field = spellings[i].field;
        const struct buf *text = &draft->text[field];
        if (!draft_has(draft, field))
            continue;
        if (decimal_parse_i64(text->data, text->len, spellings[i].scale, duration_ns) < 0 ||
            *duration_ns < 0 || *duration_ns > DURATION_MAX_NS)
            return draft_refuse(draft, field, "it must be a number, from 0 to 366 days", error);
        break;
    }
    return 0;
}

static int convert_start(const struct draft *draft, struct launch *launch, struct error *error)
{
    const struct buf *text = &draft->text[FIELD_START_US];
    int64_t latest = INT64_MAX - 1 - (launch->duration_ns > 0 ? launch->duration_ns : 0);

    if (draft_has(draft, FIELD_START_NS))
        return draft_integer(draft, FIELD_START_NS, latest, &launch->start_ns, error);
    if (draft_has(draft, FIELD_START_US) &&
        (decimal_parse_i64(text->data, text->len, 3, &launch->start_ns) < 0 ||
         launch->start_ns > latest))
        return draft_refuse(draft, FIELD_START_US,
                            "it must be a number of microseconds, before the year 2262", error);
    return 0;
}

/* Traces from ROCm may give a stream as its address. */
static bool parse_address(const struct buf *text, uint64_t *value)
{
    if (text->len <= 2 || text->len > 2 + STREAM_HEX_DIGITS || strncmp(text->data, "0x", 2) != 0 ||
        strspn(text->data + 2, "0123456789abcdefABCDEF") != text->len - 2)
        return false;
    *value = strtoull(text->data, NULL, 16);
    return true;
}

static int convert_stream(const struct draft *draft, struct launch *launch, struct error *error)
{
    bool stands_in = draft->mentioned >> FIELD_RECORDED_STREAM & 1;
    enum field field = stands_in ? FIELD_RECORDED_STREAM : FIELD_STREAM;
    const struct buf *text = &draft->text[field];
    struct decimal number;

    if (!draft_has(draft, field)) {
        launch->flags |= LAUNCH_STREAM_UNKNOWN;
        return 0;
    }
    if (parse_address(text, &launch->stream))
        return 0;
    if (decimal_parse(text->data, text->len, 0, &number) < 0 || number.negative || number.rounded)
        return draft_refuse(draft, field, "it must be a whole number from 0 to 2^64 - 1", error);
    launch->stream = number.magnitude;
    return 0;
}

int draft_launch(const struct draft *draft, struct launch *launch, struct shape *shape,
                 const struct buf **name, struct error *error)
{
    enum field name_field = draft_has(draft, FIELD_RAW_NAME) ? FIELD_RAW_NAME : FIELD_NAME;
    int64_t graph_id;

    if (draft->failed)
        return error_set(error, -ENOMEM, "out of memory");
    if (!draft_has(draft, name_field))
        return error_set(error, -EINVAL, "the kernel has no name");
    *name = &draft->text[name_field];

    *launch = (struct launch){0};
    if (convert_shape(draft, shape, error) < 0 ||
        convert_duration(draft, &launch->duration_ns, error) < 0 ||
        convert_start(draft, launch, error) < 0 || convert_stream(draft, launch, error) < 0 ||
        convert_fraction(draft, FIELD_ACHIEVED, &launch->achieved, error) < 0 ||
        draft_integer(draft, FIELD_CORRELATION, INT64_MAX, &launch->correlation_id, error) < 0 ||
        draft_integer(draft, FIELD_GRAPH, UINT32_MAX, &graph_id, error) < 0)
        return -EINVAL;
    launch->graph_id = graph_id > 0 ? (uint32_t)graph_id : 0;
    return 0;
}
