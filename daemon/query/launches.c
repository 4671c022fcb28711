/* The requests "launches" and "export": single launches as text, a page at a time. */
#include <stdlib.h>

#include "daemon/export/export.h"
#include "daemon/query/coverage.h"
#include "daemon/store/aggregate.h"
#include "daemon/store/playback.h"

enum {
    PARTS_MAX = 65536,

    /* Whoever joins the parts holds a page of each, so with many the pages are smaller. */
    PARTS_WITH_FULL_PAGES = 32,
    PAGE_BYTES_MIN = 32 * 1024,
};

struct listing {
    struct playback playback;
    struct export *export;
    int64_t left; /* until the limit */
    int64_t owed; /* of the total that was announced */
    size_t page_bytes;
    bool begun;
};

static void free_listing(void *state)
{
    struct listing *listing = state;
    playback_free(&listing->playback);
    if (listing->export)
        export_close(listing->export);
    free(listing);
}

static size_t weigh_listing(const void *state)
{
    const struct listing *listing = state;
    return listing->playback.scan.slice.count * sizeof(struct entry) +
           export_bytes(listing->export);
}

/* Also finds the one rank of all those launches, or UNKNOWN. */
static int count_launches(struct answer *answer, struct stats *all, int64_t *rank)
{
    const struct selection *selection = &answer->selection;
    int rc = 0;

    *rank = UNKNOWN;
    for (size_t i = 0; rc == 0 && i < selection->track_count; i++) {
        const struct track *track = &selection->tracks[i];
        int64_t before = all->launches;
        rc = aggregate_count(&answer->reader, track, selection->window, all);
        if (all->launches > before)
            *rank = before == 0 || *rank == track->process->rank ? track->process->rank : UNKNOWN;
    }
    return rc;
}

static int open_export(struct answer *answer, struct listing *listing,
                       struct export_options *options)
{
    json_t *coverage = coverage_of(answer);
    char *text = json_dumps(coverage, JSON_COMPACT);
    json_decref(coverage);
    if (!text)
        return -ENOMEM;

    options->coverage = text;
    int rc = export_open(options, &listing->export);
    free(text);
    return rc == -EINVAL
               ? error_set(&answer->error, rc, "there is no format \"%s\"", options->format)
               : rc;
}

/* Processes that declared no host get the node's name, which keeps them apart in one file. */
static int become_part(struct answer *answer, struct listing *listing,
                       struct export_options *options)
{
    json_t *part = json_object_get(answer->request, "part");
    const char *node = answer->node->name;
    int index;
    int count;
    if (!part)
        return 0;
    if (json_unpack(part, "{s:i, s:i, s?s !}", "index", &index, "count", &count, "node", &node) <
            0 ||
        index < 0 || index >= count || count > PARTS_MAX || strlen(node) > 2 * (size_t)LABEL_MAX)
        return error_set(
            &answer->error, -EINVAL,
            "\"part\" has an \"index\" below its \"count\", and may name the \"node\"");

    options->part = (uint32_t)index;
    options->parts = (uint32_t)count;
    options->rank = answer->filter.rank < 0 ? UNKNOWN : answer->filter.rank;
    listing->page_bytes =
        max_size(PAGE_BYTES / (options->parts / PARTS_WITH_FULL_PAGES + 1), PAGE_BYTES_MIN);
    for (size_t i = 0; i < answer->selection.process_count; i++) {
        struct process *process = &answer->selection.processes[i].process;
        process->node = node;
        process->host = process->host ? process->host : node;
    }
    return 0;
}

static int begin_as(struct answer *answer, const char *format)
{
    json_int_t limit = INT64_MAX;
    json_int_t base_ns = UNKNOWN;
    if (json_unpack(answer->request, "{s?s, s?I, s?I}", "format", &format, "limit", &limit,
                    "base_ns", &base_ns) < 0 ||
        limit < 0)
        return error_set(&answer->error, -EINVAL,
                         "\"format\" is a string, \"limit\" a count and \"base_ns\" a time");

    struct listing *listing = answer->state = calloc(1, sizeof(*listing));
    if (!listing)
        return -ENOMEM;
    listing->left = limit;
    listing->page_bytes = PAGE_BYTES;

    struct export_options options = {.format = format};
    struct stats all = {0};
    int rc = count_launches(answer, &all, &options.rank);
    listing->owed = all.launches;
    options.base_ns = base_ns < 0 ? all.first_ns : base_ns;

    /* The window closes on what is there now, or a busy job could keep an export going for ever. */
    struct window window = {all.first_ns, min_i64(answer->selection.window.until_ns,
                                                  all.launches ? all.end_ns + 1 : 0)};
    if (rc == 0)
        rc = answer_set(answer, "total", json_integer(all.launches));
    if (rc == 0)
        rc = playback_open(&listing->playback, &answer->selection, window);
    stats_free(&all);
    if (rc == 0)
        rc = become_part(answer, listing, &options);
    if (rc == 0)
        rc = open_export(answer, listing, &options);
    return rc == 0 && options.parts ? answer_set(answer, "frame", export_frame(listing->export))
                                    : rc;
}

static int begin_launches(struct answer *answer)
{
    return begin_as(answer, "rows");
}

static int begin_export(struct answer *answer)
{
    return begin_as(answer, "chrome");
}

/* Returns 1 if it wrote a launch, and 0 at the end. */
static int write_launch(struct answer *answer, struct listing *listing, struct buf *text)
{
    struct launch_view view;
    int rc = listing->left ? playback_next(&listing->playback, &answer->reader, &view) : 0;
    if (rc <= 0)
        return rc < 0 ? rc : export_end(listing->export, text);
    listing->left--;
    listing->owed--;
    rc = export_put(listing->export, &view, text);
    return rc < 0 ? rc : 1;
}

static int write_page(struct answer *answer, struct buf *text)
{
    struct listing *listing = answer->state;
    int64_t left_before = listing->left;
    int rc = listing->begun ? 0 : export_begin(listing->export, text);
    if (rc < 0)
        return rc;
    listing->begun = true;

    /* Growing by doubling would copy the page on the way, and end at twice its size. */
    if (listing->left > 0 && listing->owed > 0)
        (void)buf_room(text, listing->page_bytes + listing->page_bytes / 8);

    int more;
    do {
        more = write_launch(answer, listing, text);
    } while (more > 0 && text->len < listing->page_bytes);

    rc =
        more < 0 ? more : answer_set(answer, "launches", json_integer(left_before - listing->left));
    if (rc == 0)
        rc = answer_set(answer, "damaged_chunks",
                        json_integer((json_int_t)answer->reader.damaged.count));

    /* Retention deletes the oldest launches first, which is also the order of a listing. */
    bool cut_short = !more && listing->left && listing->owed > 0 && !answer->reader.damaged.count;
    if (rc == 0)
        rc = answer_set(answer, "overtaken",
                        json_boolean(cut_short || answer->reader.overtaken ||
                                     listing->playback.shed_until_ns >=
                                         max_i64(answer->reach.exportable_from_ns, 0)));
    return rc < 0 ? rc : more;
}

const struct operation launches_operation = {
    .name = "launches",
    .keys = (const char *const[]){"limit", "part", NULL},
    .begin = begin_launches,
    .write = write_page,
    .free_state = free_listing,
    .weigh_state = weigh_listing,
    .about_launches = true,
    .lists_launches = true,
};

const struct operation export_operation = {
    .name = "export",
    .keys = (const char *const[]){"format", "limit", "base_ns", "part", NULL},
    .begin = begin_export,
    .write = write_page,
    .free_state = free_listing,
    .weigh_state = weigh_listing,
    .about_launches = true,
    .lists_launches = true,
};
