#include "client/pool.h"

#include <errno.h>
#include <sys/mman.h>

/* Each recording thread holds on to one block, so a small pool is cut finer. */
enum {
    BLOCK_BYTES_MIN = 256,
    BLOCK_BYTES_MAX = 4096,
    BLOCKS_WANTED = 1024,
};

static struct block *block_at(const struct pool *pool, uint32_t number)
{
    return number ? (struct block *)(pool->memory + (size_t)(number - 1) * pool->block_bytes)
                  : NULL;
}

static uint32_t next_of(const struct pool *pool, uint32_t number)
{
    return atomic_load_explicit(&block_at(pool, number)->next, memory_order_relaxed);
}

static void set_next(const struct pool *pool, uint32_t of, uint32_t to)
{
    atomic_store_explicit(&block_at(pool, of)->next, to, memory_order_relaxed);
}

static size_t mapped_bytes(const struct pool *pool)
{
    return (size_t)pool->blocks * pool->block_bytes;
}

int pool_open(struct pool *pool, size_t bytes, struct bell *alarm_bell)
{
    uint32_t block_bytes = BLOCK_BYTES_MAX;
    while (block_bytes > BLOCK_BYTES_MIN && bytes / block_bytes < BLOCKS_WANTED)
        block_bytes /= 2;
    *pool = (struct pool){
        .block_bytes = block_bytes,
        .block_launches = (uint32_t)((block_bytes - sizeof(struct block)) / sizeof(struct launch)),
        .blocks = (uint32_t)(bytes / block_bytes),
        .alarm_bell = alarm_bell,
    };

    void *memory = mmap(NULL, mapped_bytes(pool), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return -ENOMEM;
    /* Only savings: a child has no use for these pages, and the parent need not copy them. */
    (void)madvise(memory, mapped_bytes(pool), MADV_WIPEONFORK);
    (void)madvise(memory, mapped_bytes(pool), MADV_NOHUGEPAGE);
    pool->memory = memory;
    return 0;
}

void pool_close(struct pool *pool)
{
    if (pool->memory)
        (void)munmap(pool->memory, mapped_bytes(pool));
}

void pool_reset(struct pool *pool)
{
    pool->free = 0;
    pool->touched = 0;
    pool->arrivals = 0;
    pool->takes = 0;
    pool->alarm = 0;
    pool->oldest = pool->newest = 0;
}

/* The count of changes makes a stale exchange fail even if the same block is on top again. */
static uint64_t with_top(uint64_t stack, uint32_t number)
{
    return ((stack >> 32) + 1) << 32 | number;
}

static uint32_t pop_free(struct pool *pool)
{
    uint64_t stack = atomic_load(&pool->free);
    for (uint32_t top; (top = (uint32_t)stack);)
        if (atomic_compare_exchange_weak(&pool->free, &stack, with_top(stack, next_of(pool, top))))
            return top;

    uint32_t touched = atomic_load(&pool->touched);
    while (touched < pool->blocks)
        if (atomic_compare_exchange_weak(&pool->touched, &touched, touched + 1))
            return touched + 1;
    return 0;
}

static void push_free(struct pool *pool, uint32_t number)
{
    uint64_t stack = atomic_load(&pool->free);
    do
        set_next(pool, number, (uint32_t)stack);
    while (!atomic_compare_exchange_weak(&pool->free, &stack, with_top(stack, number)));
}

struct block *pool_take(struct pool *pool)
{
    uint32_t number = pop_free(pool);
    if (!number)
        return NULL;
    struct block *block = block_at(pool, number);
    atomic_store_explicit(&block->count, 0, memory_order_relaxed);
    block->sent = block->stored = 0;

    uint32_t top = atomic_load(&pool->arrivals);
    do
        set_next(pool, number, top);
    while (!atomic_compare_exchange_weak(&pool->arrivals, &top, number));

    uint64_t take = atomic_fetch_add(&pool->takes, 1) + 1;
    if (take == atomic_load(&pool->alarm))
        bell_ring(pool->alarm_bell);
    return block;
}

void pool_collect(struct pool *pool)
{
    uint32_t newest = atomic_exchange(&pool->arrivals, 0);
    if (!newest)
        return;
    uint32_t reversed = 0;
    for (uint32_t at = newest, older; at; reversed = at, at = older) {
        older = next_of(pool, at);
        set_next(pool, at, reversed);
    }
    if (pool->newest)
        set_next(pool, pool->newest, reversed);
    else
        pool->oldest = reversed;
    pool->newest = newest;
}

struct block *pool_next(const struct pool *pool, struct block *block)
{
    return block_at(pool, block ? atomic_load(&block->next) : pool->oldest);
}

void pool_commit(struct pool *pool, uint64_t launches)
{
    uint32_t kept = 0; /* the last block passed that stays in the backlog */
    for (uint32_t at = pool->oldest, next; launches; at = next) {
        struct block *block = block_at(pool, at);
        next = next_of(pool, at);
        launches -= block->sent - block->stored;
        block->stored = block->sent;
        if (block->stored < pool->block_launches) {
            kept = at;
            continue;
        }
        if (kept)
            set_next(pool, kept, next);
        else
            pool->oldest = next;
        if (!next)
            pool->newest = kept;
        push_free(pool, at);
    }
}

void pool_rewind(struct pool *pool)
{
    for (struct block *block = NULL; (block = pool_next(pool, block));)
        block->sent = block->stored;
}
