/* The request "backup": the whole database, for the asker to write where kstatd cannot. */
#include "daemon/store/backup.h"
#include "daemon/query/answer.h"

static void free_backup(void *backup)
{
    backup_close(backup);
}

static int begin(struct answer *answer)
{
    if (!answer->by_admin)
        return error_set(&answer->error, -EINVAL,
                         "a backup holds every user's launches, so only an administrator may take "
                         "one; 'kstatctl export' gives you your own");

    struct backup *backup;
    int rc = backup_open(answer->node->store, answer->node->writer, &backup);
    if (rc == 0)
        answer->state = backup;
    return rc;
}

static int write_page(struct answer *answer, struct buf *records)
{
    int more = backup_read(answer->state, records, PAGE_BYTES, &answer->error);
    if (more != 0)
        return more;
    return answer_set(answer, "bytes", json_integer(backup_file_bytes(answer->state)));
}

const struct operation backup_operation = {
    .name = "backup",
    .begin = begin,
    .write = write_page,
    .free_state = free_backup,
};
