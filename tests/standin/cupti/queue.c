/* The buffers that the client has lent, from the request to the delivery. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "tests/standin/cupti/state.h"

struct buffer {
    uint8_t *data;
    size_t size;
    size_t used;
    size_t records_left;
    pthread_t thread;
    bool full;
    int64_t complete_ns;
    struct entry *last;
    struct buffer *older;
};

THREAD_LOCAL bool in_callback;
atomic_size_t dropped;

static pthread_mutex_t delivering = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cupti_buffer_requested *_Atomic on_request;
static cupti_buffer_completed *_Atomic on_completion;
static struct buffer *newest;

cupti_buffer_requested *queue_register(cupti_buffer_requested *requested,
                                       cupti_buffer_completed *completed)
{
    on_completion = completed;
    return atomic_exchange(&on_request, requested);
}

static bool request(size_t needed)
{
    struct buffer lent = {.older = newest, .thread = pthread_self()};
    in_callback = true;
    cupti_buffer_requested *requested = on_request;
    requested(&lent.data, &lent.size, &lent.records_left);
    in_callback = false;
    if (!lent.data || (uintptr_t)lent.data % 8)
        standin_violation("an activity buffer is NULL or not aligned to 8 bytes");
    for (struct buffer *other = newest; other; other = other->older)
        if (lent.data < other->data + other->size && other->data < lent.data + lent.size)
            standin_violation("an activity buffer was lent twice");
    if (lent.size < needed)
        return false;

    memset(lent.data, 0, lent.size);
    lent.records_left = lent.records_left ? lent.records_left : SIZE_MAX;
    newest = malloc(sizeof(*newest));
    if (!newest)
        abort();
    *newest = lent;
    return true;
}

static void deliver(struct buffer *buffer, int64_t now_ns)
{
    uint8_t *at = buffer->data;
    for (struct entry *entry = buffer->last; entry; at += entry->size, entry = entry->earlier)
        entry_write(entry, at, now_ns);

    in_callback = true;
    cupti_buffer_completed *completed = on_completion;
    completed(NULL, 0, buffer->data, buffer->size, buffer->used);
    in_callback = false;

    while (buffer->last) {
        struct entry *entry = buffer->last;
        buffer->last = entry->earlier;
        explicit_bzero(entry->name, sizeof(entry->name));
        free(entry);
    }
    free(buffer);
}

/* The oldest goes first, as it has the GPUs. */
static void deliver_ready(bool only_full, bool forced)
{
    struct buffer *ready = NULL;
    int64_t now_ns = clock_wall_ns();
    pthread_mutex_lock(&lock);
    for (struct buffer **link = &newest; *link;) {
        struct buffer *buffer = *link;
        if (forced || (buffer->complete_ns <= now_ns && (buffer->full || !only_full))) {
            *link = buffer->older;
            buffer->older = ready;
            ready = buffer;
        } else {
            link = &buffer->older;
        }
    }
    pthread_mutex_unlock(&lock);

    while (ready) {
        struct buffer *buffer = ready;
        ready = buffer->older;
        deliver(buffer, now_ns);
    }
}

/* CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER is on by default in CUPTI 13. */
static struct buffer *own_buffer(void)
{
    bool per_thread = release()->api_version >= 130000;
    struct buffer *buffer = newest;
    while (per_thread && buffer && !pthread_equal(buffer->thread, pthread_self()))
        buffer = buffer->older;
    return buffer;
}

/* Full buffers are delivered from here, in place of CUPTI's own thread. */
void queue_add(struct entry *entry)
{
    pthread_mutex_lock(&lock);
    struct buffer *buffer = own_buffer();
    if (buffer && buffer->used + entry->size > buffer->size)
        buffer->full = true;
    bool needs_buffer = !buffer || buffer->full;
    if (needs_buffer)
        buffer = on_request && request(entry->size) ? newest : NULL;
    if (!buffer) {
        dropped++;
        free(entry);
    } else {
        entry->earlier = buffer->last;
        buffer->last = entry;
        buffer->used += entry->size;
        buffer->full = --buffer->records_left == 0;
        if (entry->complete_ns > buffer->complete_ns)
            buffer->complete_ns = entry->complete_ns;
    }
    pthread_mutex_unlock(&lock);

    if (needs_buffer && pthread_mutex_trylock(&delivering) == 0) {
        deliver_ready(true, false);
        pthread_mutex_unlock(&delivering);
    }
}

void queue_flush(bool forced)
{
    pthread_mutex_lock(&delivering);
    deliver_ready(false, forced);
    pthread_mutex_unlock(&delivering);
}
