/* The parts of the query protocol that both ends handle. docs/protocol.md has the messages. */
#ifndef PROTO_QUERY_H
#define PROTO_QUERY_H

#include <jansson.h>

#include "base/buf.h"
#include "base/error.h"
#include "proto/stats.h"

enum {
    QUERY_VERSION = 1,
    QUERY_REQUEST_MAX = 128 * 1024,
    QUERY_REPLY_MAX = 16 * 1024 * 1024,
    REMOTE_PORT = 15783,
};

enum {
    LAST_DEPTH_DEFAULT = 3, /* launches of a stream */
    LAST_DEPTH_MAX = 100,
    GAPS_LISTED_MAX = 1000,
    GAP_DECADES = 9,
};

/* Gaps are counted by length: under 1 us, from there by powers of ten, and from 10 s on. */
static inline int64_t gap_decade_start_ns(size_t decade)
{
    int64_t start_ns = decade ? NS_PER_US : 0;
    while (decade-- > 1)
        start_ns *= 10;
    return start_ns;
}

/* The finest unit of time in which launches can still be counted. */
enum resolution {
    RESOLUTION_LAUNCH,
    RESOLUTION_MINUTE,
    RESOLUTION_HOUR,
};

static inline const char *resolution_name(enum resolution resolution)
{
    static const char *const names[] = {"launch", "minute", "hour"};
    return names[resolution];
}

/* A number in a filter that selects everything. */
#define FILTER_ANY INT64_MIN

/* Which launches a question is about. */
struct filter {
    int64_t since_ns; /* launches that start in [since_ns, until_ns) */
    int64_t until_ns;
    int64_t window_ns; /* the last so long, by the daemon's clock */
    int64_t rank;      /* UNKNOWN selects the processes that have none */
    int64_t pid;
    int64_t uid;
    const char *job;    /* NULL selects everything. The texts are borrowed */
    const char *gpu;    /* an index, the start of a UUID or a part of the name */
    const char *kernel; /* a part of the raw or the demangled name */
};

#define FILTER_ALL                                                                                 \
    ((struct filter){FILTER_ANY, FILTER_ANY, FILTER_ANY, FILTER_ANY, FILTER_ANY, FILTER_ANY, NULL, \
                     NULL, NULL})

bool filter_is_all(const struct filter *filter);

/* Any bytes as a string, spelled as the store spells its texts; null for NULL. NULL when out of
 * memory. */
json_t *query_string(const char *text);

/* Appends any value, with no white space. Returns 0 or -ENOMEM. */
int query_put_json(struct buf *out, const json_t *value);

/* NULL when out of memory. */
json_t *filter_to_json(const struct filter *filter);

/* Whether `text`, as a filter's `gpu`, means this GPU. `name` may be NULL. */
bool filter_names_gpu(const char *text, int64_t index, const char *uuid, const char *name);

/* `object` may be NULL. A key that is not known is refused: to ignore it would answer another
 * question. The filter borrows its texts from the object. */
int filter_from_json(json_t *object, struct filter *filter, struct error *error);

/* NULL when out of memory. */
json_t *stats_to_json(const struct stats *stats);

/* Merges what stats_to_json() wrote. Returns 0, -EBADMSG or -ENOMEM. */
int stats_merge_json(struct stats *into, const json_t *object);

#endif
