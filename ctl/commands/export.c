#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/array.h"
#include "ctl/listing.h"
#include "ctl/nearby.h"
#include "ctl/output/destination.h"
#include "ctl/output/order.h"
#include "ctl/output/outfile.h"
#include "ctl/output/stream.h"
#include "ctl/output/units.h"

/* Browsers fail near 2 GB. */
#define LARGE_TRACE_BYTES 1.5e9

/* One file of an export. */
struct part {
    int64_t rank; /* as in struct filter */
    struct outfile *file;
    int64_t expected;
    int64_t launches;
    int64_t bytes; /* before compression */
};

struct export_run {
    struct invocation *invocation;
    const char *format;
    int64_t base_ns; /* UNKNOWN: the daemon chooses */
    struct part *parts;
    size_t count;
    size_t capacity;
    struct part *current;
    struct coverage coverage;
    bool warned;
    bool made_folder;
};

static bool is_named(const char *path, const char *pattern)
{
    return path && fnmatch(pattern, path, FNM_CASEFOLD) == 0;
}

/* A Chrome trace is also named *.json, so that name cannot choose the JSON export. */
static const char *choose_format(const struct options *options)
{
    if (options->export_format)
        return options->export_format;
    const char *path = options->export_path;
    return is_named(path, "*.csv") || is_named(path, "*.csv.gz") ? "csv" : "chrome";
}

/* The size is foretold from the pages so far, so that the warning comes in time to stop. */
static void warn_if_large(struct export_run *run, const struct part *part)
{
    if (run->warned || part->launches == 0 || strcmp(run->format, "chrome") != 0)
        return;
    double size = (double)part->bytes / (double)part->launches * (double)part->expected;
    run->warned = size >= LARGE_TRACE_BYTES;
    if (run->warned)
        stream_say(stderr,
                   "this trace will be about %.1f GB before compression, and browsers fail near "
                   "2 GB: narrow it with --since and --until, or with --rank, --gpu or --kernel",
                   size / 1e9);
}

static int write_page(void *context, const struct page *page, struct error *error)
{
    struct export_run *run = context;
    struct part *part = run->current;
    int64_t limit = run->invocation->options.output.limit;
    if (page->first)
        part->expected =
            min_i64(row_number(page->head, "total"), limit == LIMIT_DEFAULT ? LIMIT_NONE : limit);
    part->launches += max_i64(row_number(page->head, "launches"), 0);
    part->bytes += (int64_t)page->text_len;
    warn_if_large(run, part);
    return outfile_write(part->file, page->text, page->text_len, error);
}

static int write_part(struct export_run *run, struct part *part, const char *path)
{
    struct options *options = &run->invocation->options;
    struct error *error = &run->invocation->error;
    int rc = destination_check(path, error);
    if (rc == 0)
        rc = outfile_open(path, &part->file, error);
    if (rc < 0)
        return rc;

    json_t *request = json_pack("{s:s, s:s}", "op", "export", "format", run->format);
    if (run->base_ns != UNKNOWN)
        row_set_number(&request, "base_ns", run->base_ns);
    if (options->output.limit != LIMIT_DEFAULT && options->output.limit != LIMIT_NONE)
        row_set_number(&request, "limit", options->output.limit);
    options->filter.rank = part->rank;
    run->current = part;
    rc = listing_ask(run->invocation, request, write_page, run, &run->coverage);
    return rc < 0 ? rc : outfile_finish(part->file, error);
}

static int add_part(struct export_run *run, int64_t rank)
{
    if (run->count > 0 && run->parts[run->count - 1].rank == rank)
        return 0;
    if (array_reserve(&run->parts, &run->capacity, run->count + 1, sizeof(*run->parts)) < 0)
        return -ENOMEM;
    run->parts[run->count++] = (struct part){.rank = rank};
    return 0;
}

/* A part for each rank that has launches, and the one time that all their traces count from. */
static int find_ranks(struct export_run *run, struct coverage *coverage)
{
    static const char *const keys[] = {"rank", NULL};
    json_t *rows = json_array();
    int rc = question_list(run->invocation, "processes", rows, coverage);
    json_t *sorted = order_rows(rows, keys);
    json_decref(rows);
    if (rc < 0) {
        json_decref(sorted);
        return rc;
    }

    rc = sorted ? 0 : -ENOMEM;
    for (size_t i = 0; rc == 0 && i < json_array_size(sorted); i++) {
        const json_t *process = json_array_get(sorted, i);
        int64_t first_ns = row_number(process, "first_ns");
        if (first_ns == UNKNOWN)
            continue;
        run->base_ns = run->base_ns == UNKNOWN ? first_ns : min_i64(run->base_ns, first_ns);
        rc = add_part(run, row_number(process, "rank"));
    }
    json_decref(sorted);
    return question_explain(rc, &run->invocation->error);
}

/* Where ".json" or ".json.gz" starts, or NULL if the path is or should be a folder. */
static const char *find_extension(const char *path)
{
    struct stat existing;
    if (stat(path, &existing) == 0 && S_ISDIR(existing.st_mode))
        return NULL;
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    const char *dot = strrchr(name, '.');
    const char *inner = is_named(dot, ".gz") ? memrchr(name, '.', (size_t)(dot - name)) : NULL;
    return inner ? inner : dot;
}

static void put_part_path(struct buf *out, const struct export_run *run, int64_t rank)
{
    const char *path = run->invocation->options.export_path;
    const char *extension = find_extension(path);
    if (extension)
        buf_printf(out, "%.*s-rank-", (int)(extension - path), path);
    else
        buf_printf(out, "%s%srank-", path, is_named(path, "*/") ? "" : "/");
    if (rank == UNKNOWN)
        buf_puts(out, "none");
    else
        buf_put_i64(out, rank);
    buf_puts(out, extension ? extension : strcmp(run->format, "csv") == 0 ? ".csv" : ".json");
}

static int write_ranks(struct export_run *run)
{
    const char *path = run->invocation->options.export_path;
    struct error *error = &run->invocation->error;
    struct coverage coverage = {0};
    int rc = find_ranks(run, &coverage);
    if (rc == 0 && run->count > 0 && !find_extension(path)) {
        run->made_folder = mkdir(path, 0777) == 0;
        if (!run->made_folder && errno != EEXIST)
            rc = error_set(error, -EIO, "cannot create %s: %s", path, strerror(errno));
    }

    struct buf name = {0};
    for (size_t i = 0; rc == 0 && i < run->count; i++) {
        buf_clear(&name);
        put_part_path(&name, run, run->parts[i].rank);
        const char *text = buf_text(&name);
        rc = name.failed ? question_explain(-ENOMEM, error) : write_part(run, &run->parts[i], text);
    }
    buf_free(&name);

    /* The list of processes also covers a rank that lost every launch, and so has no file. */
    coverage_add_losses(&coverage, &run->coverage);
    coverage.only_totals_left |= run->coverage.only_totals_left;
    coverage.widened = false;
    coverage.incomplete |= run->coverage.incomplete;
    run->coverage = coverage;
    return rc;
}

static int write_whole(struct export_run *run)
{
    const struct options *options = &run->invocation->options;
    if (add_part(run, options->filter.rank) < 0)
        return error_set(&run->invocation->error, -ENOMEM, "out of memory");

    /* Before the file: opening a FIFO waits for a reader, which would delay this error. */
    int rc = invocation_connect(run->invocation, SERVICE_READ);
    return rc < 0 ? rc : write_part(run, run->parts, options->export_path);
}

static void confirm(const struct export_run *run, int64_t launches)
{
    if (run->count == 0) {
        stream_say(stderr, "no launches match, so no file was written");
        return;
    }
    if (launches > 0 && !run->invocation->options.export_path)
        return;

    struct buf words = {0};
    buf_puts(&words, launches ? "wrote " : "no launches match: wrote ");
    units_put_counted(&words, launches, "launch", "launches");
    buf_puts(&words, " to ");
    if (run->count > 1)
        buf_printf(&words, "%zu files, %s ... ", run->count, outfile_name(run->parts[0].file));
    buf_puts(&words, outfile_name(run->parts[run->count - 1].file));
    if (launches && strcmp(run->format, "chrome") == 0)
        buf_puts(&words, ", for Perfetto or chrome://tracing");
    stream_say(stderr, "%s", buf_text(&words));
    buf_free(&words);
}

int command_export(struct invocation *invocation)
{
    const struct options *options = &invocation->options;
    struct export_run run = {
        .invocation = invocation,
        .format = choose_format(options),
        .base_ns = UNKNOWN,
    };

    /* No file gets its name until all are whole, so that old and new ranks are never mixed. */
    int rc = options->split ? write_ranks(&run) : write_whole(&run);
    int64_t launches = 0;
    for (size_t i = 0; rc == 0 && i < run.count; i++) {
        launches += run.parts[i].launches;
        rc = outfile_publish(run.parts[i].file, &invocation->error);
    }
    if (rc == 0) {
        confirm(&run, launches);
        coverage_warn(&run.coverage, stderr);
        listing_warn_of_clocks(invocation);
    }
    if (rc == 0 && launches == 0 && !run.coverage.only_totals_left)
        nearby_warn(invocation, &options->filter);

    for (size_t i = 0; i < run.count; i++)
        outfile_free(run.parts[i].file);
    free(run.parts);
    if (rc < 0 && run.made_folder)
        (void)rmdir(options->export_path);
    return rc;
}
