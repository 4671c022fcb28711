#include "tests/fuzz/node.h"

#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "daemon/query/answer.h"
#include "tests/unit/unit.h"

static struct rig *rig;
static struct node node;
static struct probe probe;
static struct mailbox mailbox;
static char socket_path[64];

static sqlite3 *saved;
static int64_t changes_when_saved;

static void remove_store(void)
{
    void *state = rig;
    unlink(socket_path);
    rig_teardown(&state);
}

struct rig *node_open(void)
{
    struct endpoint_options options = {.path = socket_path, .message_max = QUERY_REQUEST_MAX};
    struct error error;
    void *state;

    assert_int_equal(rig_setup(&state), 0);
    rig = state;
    node = (struct node){.name = "node", .probe = &probe, .store = rig->store};
    node.writer = rig->writer;

    /* Nothing connects to it: "status" reads its counters. */
    snprintf(socket_path, sizeof(socket_path), "%s/" QUERY_SOCKET_NAME, rig->dir);
    assert_int_equal(mailbox_open(&mailbox, uv_default_loop()), 0);
    assert_int_equal(endpoint_open(&mailbox, &options, &node.query, &error), 0);
    atexit(remove_store);
    return rig;
}

/* The writer's thread is idle between calls, so its connection may be borrowed. */
static void copy(sqlite3 *to, sqlite3 *from)
{
    sqlite3_backup *backup = sqlite3_backup_init(to, "main", from, "main");
    assert_non_null(backup);
    assert_int_equal(sqlite3_backup_step(backup, -1), SQLITE_DONE);
    assert_int_equal(sqlite3_backup_finish(backup), SQLITE_OK);
    changes_when_saved = db_changes(store_writing(rig->store));
}

void node_save(void)
{
    assert_int_equal(sqlite3_open("", &saved), SQLITE_OK);
    copy(saved, db_sqlite(store_writing(rig->store)));
}

void node_restore(void)
{
    struct db *writing = store_writing(rig->store);
    if (db_changes(writing) == changes_when_saved)
        return;
    copy(db_sqlite(writing), saved);
    producers_forget(rig->producers);
    rig->upkeep_place = 0;
}

static void check_page(const struct buf *page, bool more)
{
    if (!page->data)
        abort();
    const char *line_end = memchr(page->data, '\n', page->len);
    assert_non_null(line_end);
    assert_true(page->len <= QUERY_REPLY_MAX);

    json_t *head = json_loadb(page->data, (size_t)(line_end - page->data), 0, NULL);
    assert_true(json_is_object(head));
    assert_int_equal(json_object_get(head, "next") != NULL, more);
    json_decref(head);
}

int node_ask(json_t *request, int64_t uid, struct buf *pages)
{
    struct answer *answer = NULL;
    struct error error = {0};
    struct buf page = {0};

    int rc = answer_open(&node, request, &(struct peer){.uid = uid}, &answer, &error);
    for (bool more = rc == 0; more; buf_clear(&page)) {
        struct page_parts parts = {0};
        rc = answer_page(answer, rig->db, "cursor", &parts);
        buf_put(&page, parts.head.data, parts.head.len);
        buf_put(&page, parts.body.data, parts.body.len);
        page_parts_free(&parts);
        more = rc > 0;
        error = answer->error;
        if (rc >= 0)
            check_page(&page, more);
        buf_put(pages, page.data, page.len);
    }
    answer_free(answer);
    buf_free(&page);

    if (rc < 0 && !((rc == -EINVAL || rc == -ENOTSUP) && error.text[0]))
        fail_msg("%s: %s", strerror(-rc), error.text);
    return rc;
}
