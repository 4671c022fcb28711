#include "daemon/task.h"

#include "base/arith.h"
#include "base/clock.h"

void task_queue_init(struct task_queue *queue)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);

    *queue = (struct task_queue){.end = &queue->first};
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->changed, &attributes);
    pthread_condattr_destroy(&attributes);
}

void task_queue_destroy(struct task_queue *queue)
{
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
}

void task_queue_push(struct task_queue *queue, struct task *task)
{
    task->next = NULL;
    pthread_mutex_lock(&queue->lock);
    *queue->end = task;
    queue->end = &task->next;
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

static void close_queue(struct task_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->closed = true;
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

bool task_queue_take(struct task_queue *queue, int64_t wait_ns, struct task **tasks)
{
    int64_t deadline_ns = add_saturated(clock_steady_ns(), wait_ns);
    struct timespec deadline = {deadline_ns / NS_PER_SECOND, deadline_ns % NS_PER_SECOND};

    pthread_mutex_lock(&queue->lock);
    while (!queue->first && !queue->closed && wait_ns > 0)
        if (pthread_cond_timedwait(&queue->changed, &queue->lock, &deadline) != 0)
            break;
    *tasks = queue->first;
    queue->first = NULL;
    queue->end = &queue->first;
    bool open = *tasks || !queue->closed;
    pthread_mutex_unlock(&queue->lock);
    return open;
}

void task_run_all(struct task *tasks)
{
    while (tasks) {
        struct task *task = tasks;
        tasks = task->next;
        task->run(task);
    }
}

int task_thread_start(struct task_thread *thread, const char *name, void *(*run)(void *argument),
                      void *argument)
{
    task_queue_init(&thread->queue);
    int cause = pthread_create(&thread->id, NULL, run, argument);
    if (cause) {
        task_queue_destroy(&thread->queue);
        return -cause;
    }
    (void)pthread_setname_np(thread->id, name);
    thread->running = true;
    return 0;
}

void task_thread_stop(struct task_thread *thread)
{
    if (!thread->running)
        return;
    close_queue(&thread->queue);
    pthread_join(thread->id, NULL);
    task_queue_destroy(&thread->queue);
    thread->running = false;
}
