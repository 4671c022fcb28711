#include "daemon/query/answer.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/array.h"
#include "daemon/query/coverage.h"

/* clang-format off */
static const struct operation *const operations[] = {
    &backup_operation,
    &collectives_operation,
    &export_operation,
    &extents_operation,
    &gaps_operation,
    &gpus_operation,
    &history_operation,
    &jobs_operation,
    &kernels_operation,
    &last_operation,
    &launches_operation,
    &packed_kernels_operation,
    &pause_operation,
    &processes_operation,
    &purge_operation,
    &ranks_operation,
    &resume_operation,
    &sql_operation,
    &status_operation,
    &swarms_operation,
};
/* clang-format on */

static bool takes_key(const struct operation *operation, const char *key)
{
    for (const char *const *own = operation->keys; own && *own; own++)
        if (strcmp(*own, key) == 0)
            return true;
    return strcmp(key, "op") == 0 || strcmp(key, "version") == 0 ||
           (operation->about_launches && strcmp(key, "filter") == 0);
}

static int find_operation(json_t *request, const struct operation **out, struct error *error)
{
    const char *name = json_string_value(json_object_get(request, "op"));
    if (!name)
        return error_set(error, -EINVAL, "a request needs \"op\", such as \"status\"");

    *out = NULL;
    for (size_t i = 0; i < ARRAY_LEN(operations); i++)
        if (strcmp(operations[i]->name, name) == 0)
            *out = operations[i];
    if (!*out)
        return error_set(error, -ENOTSUP, "kstatd " KSTAT_VERSION " has no request \"%s\"", name);

    for (void *at = json_object_iter(request); at; at = json_object_iter_next(request, at))
        if (!takes_key(*out, json_object_iter_key(at)))
            return error_set(error, -EINVAL, "the request \"%s\" has no key \"%s\"", name,
                             json_object_iter_key(at));
    return 0;
}

/* What another machine may ask. */
static bool only_reads(const struct operation *operation)
{
    return operation->about_launches || operation == &status_operation;
}

/* Everything that is answered is reached through the selected processes, so this is the one place
 * that decides who sees what. */
static void confine(struct answer *answer, bool by_admin)
{
    int64_t asked = answer->asked_uid;
    int64_t own = answer->asker.uid;

    answer->by_admin = by_admin;
    if (asked == FILTER_ANY)
        answer->filter.uid = by_admin ? FILTER_ANY : own;
    else
        answer->filter.uid = asked == own || (by_admin && asked >= 0) ? asked : NO_SUCH_UID;
}

/* On a worker, before each page's transaction. */
static int admit(struct answer *answer)
{
    struct admins *admins = answer->node->admins;
    uint64_t edition = admins ? admins_edition(admins) : 0;

    if (answer->admins_edition && answer->admins_edition != edition)
        return error_set(&answer->error, -ESTALE,
                         "admin-group was changed during this answer: ask again");
    if (admins && !answer->head && !answer->by_admin && answer->asker.kind == PEER_LOCAL &&
        admins_group_includes(admins, &answer->asker)) {
        answer->admins_edition = edition;
        confine(answer, true);
    }
    return 0;
}

int answer_open(const struct node *node, json_t *request, const struct peer *asker,
                struct answer **out, struct error *error)
{
    struct answer *answer = calloc(1, sizeof(*answer));
    if (!answer) {
        json_decref(request);
        return error_set(error, -ENOMEM, "out of memory");
    }
    answer->node = node;
    answer->request = request;
    answer->asker = *asker;

    int rc = find_operation(request, &answer->operation, error);
    if (rc == 0 && asker->kind != PEER_LOCAL && !only_reads(answer->operation))
        rc = error_set(error, -EPERM, "the request \"%s\" is only taken on the node itself",
                       answer->operation->name);
    if (rc == 0)
        rc = filter_from_json(json_object_get(request, "filter"), &answer->filter, error);
    if (rc < 0) {
        answer_free(answer);
        return rc;
    }
    answer->asked_uid = answer->filter.uid;
    confine(answer, asker->kind == PEER_LOCAL ? admins_always_include(asker->uid)
                                              : asker->kind == PEER_REMOTE_ADMIN);
    answer->reader.catalog.wanted = answer->filter.kernel;
    *out = answer;
    return 0;
}

void answer_free(struct answer *answer)
{
    if (!answer)
        return;
    if (answer->state)
        answer->operation->free_state(answer->state);
    buf_free(&answer->rows);
    json_decref(answer->head);
    selection_free(&answer->selection);
    reader_free(&answer->reader);
    json_decref(answer->request);
    free(answer);
}

void page_parts_free(struct page_parts *page)
{
    buf_free(&page->head);
    buf_free(&page->body);
}

size_t answer_bytes(const struct answer *answer)
{
    const struct selection *selection = &answer->selection;
    size_t (*weigh_state)(const void *) = answer->operation->weigh_state;
    return answer->rows.len + answer->reader.catalog.bytes +
           selection->process_count * sizeof(*selection->processes) +
           selection->track_count * sizeof(*selection->tracks) +
           (answer->state && weigh_state ? weigh_state(answer->state) : 0);
}

int answer_get_count(struct answer *answer, const char *key, int64_t least, int64_t most,
                     int64_t *count)
{
    const json_t *value = json_object_get(answer->request, key);
    if (!value)
        return 0;
    *count = json_integer_value(value);
    if (json_is_integer(value) && *count >= least && *count <= most)
        return 0;

    error_format(&answer->error, "\"%s\" is a count from %" PRId64, key, least);
    if (most < INT64_MAX)
        error_format(&answer->error, "%s to %" PRId64, answer->error.text, most);
    return -EINVAL;
}

const char *answer_lift_kernel(struct answer *answer)
{
    answer->reader.catalog.wanted = NULL;
    return answer->filter.kernel;
}

int answer_set(struct answer *answer, const char *key, json_t *value)
{
    return json_object_set_new(answer->head, key, value) == 0 ? 0 : -ENOMEM;
}

int answer_add_row(struct answer *answer, json_t *row)
{
    int rc = query_put_json(&answer->rows, row);
    json_decref(row);
    buf_putc(&answer->rows, '\n');
    return rc < 0 ? rc : buf_status(&answer->rows);
}

int answer_set_losses(struct answer *answer)
{
    json_int_t damaged = (json_int_t)answer->reader.damaged.count;
    int rc = answer->reader.overtaken ? answer_set(answer, "overtaken", json_true()) : 0;
    return rc == 0 && damaged ? answer_set(answer, "damaged_chunks", json_integer(damaged)) : rc;
}

static int begin(struct answer *answer)
{
    if (!answer->operation->about_launches)
        return answer->operation->begin(answer);

    struct vantage vantage = {clock_wall_ns(), store_is_live(answer->node->store),
                              probe_survey(answer->node->probe)};
    answer->lists_launches = answer->operation->lists_launches;
    answer->reader.stored_only = answer->operation->lists_launches;
    int rc = reach_select(&answer->selection, &answer->reach, &answer->reader, &answer->filter,
                          &vantage, !answer->operation->lists_launches);
    if (rc == 0)
        rc = db_value_of(answer->reader.db, "SELECT max(until_ns) FROM losses", NULL,
                         &answer->lost_until_ns);
    if (rc == 0)
        rc = answer->operation->begin(answer);
    if (rc == 0)
        rc = answer_set(answer, "node", json_string(answer->node->name));
    return rc < 0 ? rc : answer_set(answer, "coverage", coverage_of(answer));
}

/* Appends the next rows with commas between them. Returns 1 if there are more. */
static int take_rows(struct answer *answer, struct buf *list)
{
    struct buf *rows = &answer->rows;
    if (answer->rows_sent == rows->len) {
        buf_free(rows);
        answer->rows_sent = 0;
    }
    while (answer->more_rows && rows->len < PAGE_BYTES) {
        int rc = answer->operation->add_row(answer);
        if (rc < 0)
            return rc;
        answer->more_rows = rc > 0;
        if (rc == ANSWER_END_PAGE)
            break;
    }
    if (answer_set_losses(answer) < 0)
        return -ENOMEM;

    while (answer->rows_sent < rows->len && list->len < PAGE_BYTES && !list->failed) {
        const char *row = rows->data + answer->rows_sent;
        size_t len = (size_t)((const char *)memchr(row, '\n', rows->len - answer->rows_sent) - row);
        if (list->len)
            buf_putc(list, ',');
        buf_put(list, row, len);
        answer->rows_sent += len + 1;
    }
    return answer->more_rows || answer->rows_sent < rows->len;
}

/* Rows become the last key of the head's object, and a text follows its line. */
static int put_head(struct answer *answer, struct page_parts *page)
{
    int rc = query_put_json(&page->head, answer->head);
    if (rc < 0)
        return rc;

    if (answer->operation->write) {
        buf_putc(&page->head, '\n');
    } else {
        page->head.len -= strlen("}");
        buf_puts(&page->head, json_object_size(answer->head) ? ",\"rows\":[" : "\"rows\":[");
        buf_puts(&page->body, "]}\n");
    }
    return page->body.failed ? -ENOMEM : buf_status(&page->head);
}

static int make_page(struct answer *answer, const char *cursor, struct page_parts *page)
{
    bool first = !answer->head;
    json_decref(answer->head);
    answer->head = json_object();
    int rc = !answer->head ? -ENOMEM : first ? begin(answer) : 0;
    if (rc < 0)
        return rc;

    int more =
        (answer->operation->write ? answer->operation->write : take_rows)(answer, &page->body);
    rc = more > 0 ? answer_set(answer, "next", json_string(cursor)) : more;
    if (rc == 0)
        rc = put_head(answer, page);
    return rc < 0 ? rc : more;
}

int answer_page(struct answer *answer, struct db *db, const char *cursor, struct page_parts *page)
{
    int rc = admit(answer);
    if (rc == 0)
        rc = reader_begin(&answer->reader, db);
    if (rc == 0)
        rc = make_page(answer, cursor, page);
    db_rollback(db);
    answer->reader.db = NULL;
    reader_rest(&answer->reader);

    if (rc == -ENOMEM)
        error_format(&answer->error, "kstatd is out of memory: ask about less at a time");
    else if (rc == -EINTR)
        error_format(&answer->error, "kstatd is stopping");
    else if (rc == -EUCLEAN)
        error_format(&answer->error, "the database %s is damaged", store_path(answer->node->store));
    else if (rc < 0 && !answer->error.text[0])
        error_format(&answer->error, "cannot read the database %s: %s",
                     store_path(answer->node->store), db_message(db));
    return rc;
}
