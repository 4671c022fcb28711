/* `import`: reads each file whole, and only then sends its launches. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "ctl/command.h"
#include "ctl/import/paths.h"
#include "ctl/import/ranks.h"
#include "ctl/import/reading.h"
#include "ctl/import/replay.h"
#include "ctl/input/folder.h"
#include "ctl/output/stream.h"

static const struct column columns[] = {
    {"file", "FILE", UNIT_TEXT, 0},
    {"format", "FORMAT", UNIT_TEXT, 2},
    {"job", "JOB", UNIT_TEXT, 0},
    {"rank", "RANK", UNIT_ID, 1},
    {"processes", NULL, UNIT_COUNT, 0},
    {"launches", "LAUNCHES", UNIT_COUNT, 0},
    {"already_stored", "ALREADY STORED", UNIT_COUNT, 0},
};

static const struct table_layout layout = {columns, ARRAY_LEN(columns), "files", NULL, false};

struct import {
    struct invocation *invocation;
    json_t *rows;
    struct buf default_job; /* of the present operand */
    struct rank_plan rank_plan;
    enum rank_origin rank_origin; /* of the present file */
    uint64_t ranked_by_path;      /* files */
    uint64_t traces;              /* files that were not skipped */
    bool failed;                  /* some file could not be read */
};

/* What one file held of one job. */
struct tally {
    uint64_t processes;
    uint64_t launches;
    uint64_t already_stored;
    int32_t rank; /* if the processes have the same one */
};

static int add_row(struct import *import, const char *name, const char *format, const char *job,
                   const struct tally *tally)
{
    json_t *row = json_object();
    row_set_text(&row, "file", name);
    row_set_text(&row, "format", format);
    row_set_text(&row, "job", job);
    row_set_number(&row, "rank", tally->rank);
    row_set_number(&row, "processes", (int64_t)tally->processes);
    row_set_number(&row, "launches", (int64_t)tally->launches);
    row_set_number(&row, "already_stored", (int64_t)tally->already_stored);
    if (json_array_append_new(import->rows, row) < 0)
        return error_set(&import->invocation->error, -ENOMEM, "out of memory");

    if (tally->launches == 0)
        stream_say(stderr, "%s: there are no kernels in it, so nothing was stored", name);
    else if (tally->already_stored == tally->launches)
        stream_say(stderr, "%s: already imported as job %s; nothing was stored again", name, job);
    else if (tally->already_stored)
        stream_say(stderr, "%s: finished an earlier import, which had stored %" PRIu64 " %s", name,
                   tally->already_stored, tally->already_stored == 1 ? "launch" : "launches");
    if (tally->already_stored && import->rank_origin == RANK_FROM_OPTIONS)
        stream_say(stderr,
                   "%s: what was stored keeps the rank that it had: to change that, use another "
                   "--job, or purge this one first",
                   name);
    return 0;
}

static const char *choose_job(struct import *import, const char *recorded)
{
    const char *given = import->invocation->options.filter.job;
    return given ? given : recorded ? recorded : buf_text(&import->default_job);
}

static int send_process(struct import *import, struct replay *replay,
                        struct recorded_process process, struct dict *tallies)
{
    struct error *error = &import->invocation->error;
    uint64_t already_stored;
    bool is_first;

    process.job = choose_job(import, process.job);
    struct tally *tally = dict_add(tallies, process.job, strlen(process.job), &is_first);
    if (!tally)
        return error_set(error, -ENOMEM, "out of memory");
    int rc = replay_process(replay, &process, &already_stored, error);
    if (rc < 0)
        return rc;

    /* kstatd keeps the rank of the first import, which may have had other options. */
    if (already_stored && import->rank_origin != RANK_FROM_CONTENT)
        process.rank = UNKNOWN;
    import->ranked_by_path += import->rank_origin == RANK_FROM_PATH && !already_stored;
    tally->rank = is_first || tally->rank == process.rank ? process.rank : UNKNOWN;
    tally->processes++;
    tally->launches += process.launches;
    tally->already_stored += already_stored;
    return 0;
}

static int send_recording(struct import *import, const char *name, const char *path,
                          struct recording *recording)
{
    struct error *error = &import->invocation->error;
    struct progress progress = progress_start(name);
    struct replay replay = {
        .recording = recording,
        .socket_dir = service_socket_dir(import->invocation->service),
        .progress = &progress,
    };
    struct dict tallies = DICT_OF(struct tally);

    int rc = ranks_assign(&import->rank_plan, recording, path, error);
    if (rc < 0)
        return rc;
    import->rank_origin = (enum rank_origin)rc;
    rc = 0;

    if (recording->launches == 0)
        return add_row(import, name, recording->format, choose_job(import, NULL),
                       &(struct tally){.rank = UNKNOWN});
    for (size_t i = 0; rc == 0 && i < recording->processes.count; i++) {
        const struct recorded_process *process = dict_value(&recording->processes, i);
        if (process->launches)
            rc = send_process(import, &replay, *process, &tallies);
    }
    progress_clear(&progress);
    if (rc < 0)
        error_format(error, "%s: %s; run the same import again to store the rest", name,
                     error->text);
    for (size_t i = 0; rc == 0 && i < tallies.count; i++)
        rc = add_row(import, name, recording->format, dict_key(&tallies, i, NULL),
                     dict_value(&tallies, i));
    dict_free(&tallies);
    return rc;
}

static int read_file(const char *name, struct reading *reading)
{
    const char *path = reading->path;
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (fd < 0)
        return error_set(reading->error, -EIO, "cannot open: %s", strerror(errno));

    struct progress progress = progress_start(name);
    int rc = reading_run(reading, fd, &progress);
    progress_clear(&progress);
    return rc;
}

static void say_notes(const char *name, struct buf *notes)
{
    const char *line = buf_text(notes);
    for (const char *end; (end = strchr(line, '\n')); line = end + 1)
        stream_say(stderr, "%s: warning: %.*s", name, (int)(end - line), line);
}

static bool is_operand(const struct options *options, const char *path)
{
    for (size_t i = 0; i < options->operand_count; i++)
        if (strcmp(options->operands[i], path) == 0)
            return true;
    return false;
}

/* A NULL path is standard input. A file that cannot be read is reported here; a negative result
 * means that no other file could be stored either. */
static int import_file(struct import *import, const char *path, bool may_skip)
{
    const struct options *options = &import->invocation->options;
    const char *name = path ? path : "standard input";
    struct recording recording;
    struct error error;
    struct reading reading = {
        .recording = &recording,
        .path = path,
        .model = options->import_model,
        .salvage = options->salvage,
        .error = &error,
    };

    int rc = recording_open(&recording, &import->invocation->error);
    if (rc < 0)
        return rc;

    int outcome = read_file(name, &reading);
    const char *twin = buf_text(&reading.twin);
    if (*twin && (may_skip || is_operand(options, twin))) {
        stream_say(stderr, "%s: skipped: it goes with %s, which is read", name, twin);
    } else if (*twin) {
        stream_say(stderr, "%s: %s; %s is there already: import that", name, error.text, twin);
        import->failed = true;
    } else if (outcome == -ENOMSG && may_skip) {
        stream_say(stderr, "%s: skipped: %s", name, error.text);
    } else if (outcome < 0) {
        stream_say(stderr, "%s: %s. Nothing of it was stored", name, error.text);
        import->traces++;
        import->failed = true;
    } else {
        say_notes(name, &reading.notes);
        import->traces++;
        rc = send_recording(import, name, path, &recording);
    }
    reading_free(&reading);
    recording_close(&recording);
    return rc;
}

static int import_from_folder(void *context, const char *path, int problem)
{
    struct import *import = context;

    if (problem == 0)
        return import_file(import, path, true);
    if (problem == -ENOMSG) {
        stream_say(stderr, "%s: skipped: not a regular file", path);
        return 0;
    }
    stream_say(stderr, "%s: cannot open: %s", path, strerror(-problem));
    import->failed = true;
    return 0;
}

static int import_operand(struct import *import, const char *path)
{
    struct stat status;
    bool is_stdin = strcmp(path, "-") == 0;
    bool is_folder = !is_stdin && stat(path, &status) == 0 && S_ISDIR(status.st_mode);

    buf_clear(&import->default_job);
    paths_put_job(&import->default_job, is_stdin ? "stdin" : path, is_folder);
    if (import->default_job.failed)
        return error_set(&import->invocation->error, -ENOMEM, "out of memory");
    if (!is_folder)
        return import_file(import, is_stdin ? NULL : path, false);

    uint64_t before = import->traces;
    int rc = folder_walk(path, import_from_folder, import);
    if (rc == 0 && import->traces == before) {
        stream_say(stderr, "%s: there is no trace in this folder", path);
        import->failed = true;
    }
    return rc;
}

static struct rank_plan plan_ranks(const struct options *options)
{
    int64_t otherwise = options->number_ranks ? 0 : UNKNOWN;
    return (struct rank_plan){options->filter.rank == FILTER_ANY ? otherwise : options->filter.rank,
                              options->number_ranks};
}

int command_import(struct invocation *invocation)
{
    const struct options *options = &invocation->options;
    struct import import = {.invocation = invocation};
    struct error print_error;

    int rc = invocation_connect(invocation, SERVICE_WRITE);
    if (rc < 0)
        return rc;

    import.rows = json_array();
    for (size_t i = 0; rc == 0 && i < options->operand_count; i++) {
        /* Without --job, each operand is a job of its own. */
        if (i == 0 || !options->filter.job)
            import.rank_plan = plan_ranks(options);
        rc = import_operand(&import, options->operands[i]);
    }
    if (import.ranked_by_path)
        stream_say(stderr, "%" PRIu64 " %s", import.ranked_by_path,
                   import.ranked_by_path == 1 ? "file holds no rank, and got the one in its path"
                                              : "files hold no rank, and got those in their paths");

    /* What was stored is shown even when the rest failed. */
    int printed = table_print(&options->output, &layout, import.rows, NULL,
                              rc < 0 ? &print_error : &invocation->error);
    json_decref(import.rows);
    buf_free(&import.default_job);
    if (rc < 0 || printed < 0)
        return rc < 0 ? rc : printed;
    return import.failed ? STATUS_FAILED : STATUS_DONE;
}
