#include "daemon/query/mention.h"

#include <inttypes.h>

int mention_is_wanted(struct reader *reader, struct catalog *sieve, uint32_t shape)
{
    const struct kernel_shape *known;
    if (!sieve->wanted)
        return 1;

    /* Only the reader can tell a shape that was deleted meanwhile from damage. */
    int rc = catalog_shape(sieve, reader->db, shape, &known);
    if (rc == -EUCLEAN)
        return reader_shape(reader, shape, &known);
    return rc < 0 ? rc : catalog_wants(known);
}

static json_t *stream_to_json(const struct launch *launch)
{
    if (launch->flags & LAUNCH_STREAM_UNKNOWN)
        return json_null();
    return launch->stream <= INT64_MAX ? json_integer((json_int_t)launch->stream)
                                       : json_sprintf("%" PRIu64, launch->stream);
}

int mention_launch(struct reader *reader, const struct launch *launch, json_t **out)
{
    const struct kernel_shape *shape;
    int rc = reader_shape(reader, launch->shape, &shape);
    if (rc < 0)
        return rc;

    /* clang-format off */
    *out = json_pack("{s:s?, s:s?, s:I, s:o, s:o}",
        "name", shape ? shape->kernel->name : NULL,
        "raw_name", shape ? shape->kernel->raw_name : NULL,
        "start_ns", (json_int_t)launch->start_ns,
        "duration_ns", json_optional(launch->duration_ns),
        "stream", stream_to_json(launch));
    /* clang-format on */
    return *out ? 0 : -ENOMEM;
}

int64_t mention_gpu_index(const struct answer *answer, const struct track *track)
{
    return selection_gpu_index(track, probe_survey(answer->node->probe));
}
