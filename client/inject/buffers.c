#include "client/inject/buffers.h"

#include <errno.h>
#include <sys/mman.h>

#include "base/arith.h"
#include "base/clock.h"

/* A buffer should take about this long to fill, and its kernels at most that long to run. */
#define FILL_NS (50 * NS_PER_MS)
#define RUN_NS (500 * NS_PER_MS)

/* CUPTI zeroes all of a loan inside the launch call, so it is no longer than its limit needs. */
enum {
    RECORD_BYTES = BUFFER_BYTES / BUFFER_RECORDS_MAX,
    LOAN_BYTES_MIN = 8 << 10,
};

#define ALL_BYTES ((size_t)BUFFER_COUNT * BUFFER_BYTES)

int buffers_open(struct buffers *buffers)
{
    void *memory = mmap(NULL, ALL_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return -ENOMEM;
    buffers->memory = memory;
    return 0;
}

/* Threads that race here only blur the estimate. */
static int64_t next_limit(struct buffers *buffers, int64_t now_ns)
{
    int64_t filled_in_ns = now_ns - atomic_exchange(&buffers->last_lent_ns, now_ns);
    int64_t limit = buffers->last_limit * FILL_NS / max_i64(filled_in_ns, FILL_NS / 2);
    limit = min_i64(limit, RUN_NS / max_i64(buffers->launch_ns, 1));
    limit = max_i64(1, min_i64(limit, BUFFER_RECORDS_MAX));
    buffers->last_limit = limit;
    return buffers_are_scarce(buffers) ? BUFFER_RECORDS_MAX : limit;
}

struct loan buffers_lend(struct buffers *buffers, int64_t now_ns)
{
    size_t limit = (size_t)next_limit(buffers, now_ns);
    size_t size = (size_t)max_i64((int64_t)limit * RECORD_BYTES, LOAN_BYTES_MIN);
    for (size_t i = 0; i < BUFFER_COUNT; i++) {
        int64_t none = 0;
        if (!buffers->lent_ns[i] &&
            atomic_compare_exchange_strong(&buffers->lent_ns[i], &none, max_i64(now_ns, 1))) {
            buffers->lent++;
            return (struct loan){buffers->memory + i * BUFFER_BYTES, size, limit};
        }
    }
    return (struct loan){(uint8_t *)&buffers->token, sizeof(buffers->token), limit};
}

static size_t index_of(const struct buffers *buffers, const uint8_t *data)
{
    return ((uintptr_t)data - (uintptr_t)buffers->memory) / BUFFER_BYTES;
}

int64_t buffers_lent_ns(struct buffers *buffers, const uint8_t *data)
{
    size_t index = index_of(buffers, data);
    return index < BUFFER_COUNT ? buffers->lent_ns[index] : 0;
}

void buffers_take_back(struct buffers *buffers, const uint8_t *data, int64_t launch_ns)
{
    if (launch_ns)
        buffers->launch_ns = launch_ns;
    buffers->lent--;
    buffers->lent_ns[index_of(buffers, data)] = 0;
}

int64_t buffers_oldest_ns(struct buffers *buffers)
{
    int64_t oldest_ns = INT64_MAX;
    for (size_t i = 0; i < BUFFER_COUNT; i++) {
        int64_t lent_ns = buffers->lent_ns[i];
        if (lent_ns)
            oldest_ns = min_i64(oldest_ns, lent_ns);
    }
    return oldest_ns;
}
