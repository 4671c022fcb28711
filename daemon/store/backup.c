#include "daemon/store/backup.h"

#include <stdlib.h>

#include "daemon/faults.h"
#include "daemon/store/page_sink.h"

enum {
    STEP_PAGES = 1024,
    HELD_MAX = 16 * 1024 * 1024, /* of one step and of the changes since the step before */
    PASSES_MAX = 20,
};

/* One try at copying from the first page to the last. It is broken off if the changes outrun the
 * reader, if the writer rolls back, or if any connection other than the source writes. */
struct pass {
    struct writer *writer; /* whose thread and connection it uses; or NULL, and it has `own` */
    struct db *own;
    struct write_job farewell;

    sqlite3 *sink;
    sqlite3_backup *copy;
    int pages_copied;

    /* Of the last step. */
    int code;
    struct buf records;
    int64_t file_bytes;
};

struct backup {
    struct store *store;
    struct writer *writer;
    struct pass *pass;
    int passes;
    size_t records_sent; /* in bytes, of the last step's */
};

static void free_pass(struct task *task)
{
    struct pass *pass = CONTAINER_OF(task, struct pass, farewell.done);
    sqlite3_backup_finish(pass->copy);
    sqlite3_close(pass->sink);
    db_close(pass->own);
    buf_free(&pass->records);
    free(pass);
}

static void end_pass(struct backup *backup)
{
    struct pass *pass = backup->pass;
    backup->pass = NULL;
    if (!pass)
        return;
    pass->farewell = (struct write_job){.done.run = free_pass};
    if (pass->writer)
        writer_submit(pass->writer, &pass->farewell);
    else
        free_pass(&pass->farewell.done);
}

static int begin_pass(struct backup *backup, struct error *error)
{
    if (backup->passes++ == PASSES_MAX)
        return error_set(error, -EBUSY, "the database changes faster than it is copied: %s",
                         backup->writer ? "try again later, or with a faster disk"
                                        : "ask the kstatd that writes it, without --db");
    struct pass *pass = backup->pass = calloc(1, sizeof(*pass));
    if (!pass)
        return -ENOMEM;

    /* A writer that keeps failing keeps rolling back, and changes nothing for other connections. */
    pass->writer = fault_get(FAULT_WRITE, NULL) ? NULL : backup->writer;
    int rc = pass->writer ? 0 : store_connect(backup->store, &pass->own, error);
    return rc < 0 ? rc : page_sink_open(HELD_MAX, &pass->sink);
}

static int step(void *argument, struct db *source)
{
    struct pass *pass = argument;
    if (!pass->copy)
        pass->copy = sqlite3_backup_init(pass->sink, "main", db_sqlite(source), "main");
    if (!pass->copy)
        return -ENOMEM;

    pass->code = sqlite3_backup_step(pass->copy, STEP_PAGES);
    pass->records = page_sink_take(pass->sink);
    pass->file_bytes = page_sink_file_bytes(pass->sink);

    /* SQLite starts again without a word. */
    int copied = sqlite3_backup_pagecount(pass->copy) - sqlite3_backup_remaining(pass->copy);
    if (pass->code == SQLITE_OK && copied <= pass->pages_copied)
        pass->code = SQLITE_BUSY;
    pass->pages_copied = copied;
    return 0;
}

static int take_step(struct backup *backup, struct error *error)
{
    int rc = backup->pass ? 0 : begin_pass(backup, error);
    if (rc < 0)
        return rc;

    struct pass *pass = backup->pass;
    buf_free(&pass->records);
    backup->records_sent = 0;
    rc = pass->writer ? writer_call_outside(pass->writer, step, pass) : step(pass, pass->own);
    if (rc < 0 || pass->code == SQLITE_OK || pass->code == SQLITE_DONE)
        return rc;
    if (pass->code != SQLITE_BUSY && pass->code != SQLITE_FULL)
        return error_set(error, -EIO, "cannot copy %s: %s", store_path(backup->store),
                         sqlite3_errstr(pass->code));
    end_pass(backup);
    return 0;
}

int backup_open(struct store *store, struct writer *writer, struct backup **out)
{
    *out = malloc(sizeof(**out));
    if (!*out)
        return -ENOMEM;
    **out = (struct backup){.store = store, .writer = writer};
    return 0;
}

int backup_read(struct backup *backup, struct buf *out, size_t size, struct error *error)
{
    while (!backup->pass || backup->records_sent == backup->pass->records.len) {
        int rc = take_step(backup, error);
        if (rc < 0)
            return rc;
    }

    const struct pass *pass = backup->pass;
    while (backup->records_sent < pass->records.len && out->len < size) {
        const char *record = pass->records.data + backup->records_sent;
        buf_put(out, record, page_sink_record_size(record));
        backup->records_sent += page_sink_record_size(record);
    }
    return backup->records_sent < pass->records.len || pass->code != SQLITE_DONE;
}

int64_t backup_file_bytes(const struct backup *backup)
{
    return backup->pass->file_bytes;
}

void backup_close(struct backup *backup)
{
    end_pass(backup);
    free(backup);
}
