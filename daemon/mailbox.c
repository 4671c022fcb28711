#include "daemon/mailbox.h"

static void deliver(uv_async_t *wake)
{
    struct task *tasks;
    task_queue_take(&CONTAINER_OF(wake, struct mailbox, wake)->queue, 0, &tasks);
    task_run_all(tasks);
}

int mailbox_open(struct mailbox *mailbox, uv_loop_t *loop)
{
    int rc = uv_async_init(loop, &mailbox->wake, deliver);
    if (rc == 0)
        task_queue_init(&mailbox->queue);
    return rc;
}

void mailbox_close(struct mailbox *mailbox)
{
    deliver(&mailbox->wake);
    task_queue_destroy(&mailbox->queue);
    uv_close((uv_handle_t *)&mailbox->wake, NULL);
}

void mailbox_post(struct mailbox *mailbox, struct task *task)
{
    task_queue_push(&mailbox->queue, task);
    uv_async_send(&mailbox->wake);
}
