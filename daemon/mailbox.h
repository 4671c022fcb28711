/* Runs other threads' tasks on the event loop, in the order in which they were posted. */
#ifndef DAEMON_MAILBOX_H
#define DAEMON_MAILBOX_H

#include <uv.h>

#include "daemon/task.h"

struct mailbox {
    uv_async_t wake;
    struct task_queue queue;
};

int mailbox_open(struct mailbox *mailbox, uv_loop_t *loop);

/* Nobody posts any more. The mailbox must stay in place until the loop has run once more. */
void mailbox_close(struct mailbox *mailbox);

/* Any thread. */
void mailbox_post(struct mailbox *mailbox, struct task *task);

#endif
