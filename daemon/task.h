/* Handing work from one thread to another. A task lives inside the thing that it is about, so
 * queueing one cannot fail; whoever makes tasks bounds their number. */
#ifndef DAEMON_TASK_H
#define DAEMON_TASK_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

#define WAIT_FOREVER INT64_MAX

struct task {
    struct task *next;
    void (*run)(struct task *task); /* may free the task */
};

struct task_queue {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct task *first;
    struct task **end;
    bool closed;
};

void task_queue_init(struct task_queue *queue);
void task_queue_destroy(struct task_queue *queue);
void task_queue_push(struct task_queue *queue, struct task *task);

/* Takes all the tasks, oldest first, waiting up to `wait_ns` for there to be one; NULL if none
 * came. Returns false once the queue is empty and task_thread_stop() has closed it. */
bool task_queue_take(struct task_queue *queue, int64_t wait_ns, struct task **tasks);

void task_run_all(struct task *tasks);

/* A thread that takes from a queue of its own until that is closed. The queue exists only while it
 * is `running`. A zeroed one is not. */
struct task_thread {
    struct task_queue queue;
    pthread_t id;
    bool running;
};

/* `name` has at most 15 bytes. */
int task_thread_start(struct task_thread *thread, const char *name, void *(*run)(void *argument),
                      void *argument);

/* Closes the queue and waits for the thread to end, if it is running. */
void task_thread_stop(struct task_thread *thread);

#endif
