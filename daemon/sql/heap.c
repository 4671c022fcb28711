#include "daemon/sql/heap.h"

#include <errno.h>
#include <sqlite3.h>

#include "base/arith.h"

enum {
    BLOCK_OVERHEAD = 16,

    /* SQLite looks for an interruption only in the loops of a running statement. Its allocations
     * also show that time passes while it compiles, sorts, or works through long values. */
    LARGE_BYTES = 32 * 1024,
    CALLS_BETWEEN_CHECKS = 1024,
};

static sqlite3_mem_methods plain;
static bool installed;
static _Thread_local struct sql_heap *current;

static bool admits(struct sql_heap *heap, int64_t more)
{
    if (heap->bytes + more > heap->bytes_max) {
        heap->exhausted = true;
        return false;
    }
    heap->peak_bytes = max_i64(heap->peak_bytes, heap->bytes + more);
    bool due = more >= LARGE_BYTES || ++heap->calls % CALLS_BETWEEN_CHECKS == 0;
    return !due || !db_is_interrupted(heap->watched);
}

static int64_t weigh(void *block)
{
    return block ? plain.xSize(block) + BLOCK_OVERHEAD : 0;
}

static void *counted_malloc(int size)
{
    if (!current)
        return plain.xMalloc(size);
    void *block = admits(current, size) ? plain.xMalloc(size) : NULL;
    current->bytes += weigh(block);
    return block;
}

static void *counted_realloc(void *block, int size)
{
    if (!current)
        return plain.xRealloc(block, size);
    int64_t before = weigh(block);
    void *moved = admits(current, size - before) ? plain.xRealloc(block, size) : NULL;
    if (moved)
        current->bytes += weigh(moved) - before;
    return moved;
}

static void counted_free(void *block)
{
    if (current)
        current->bytes -= weigh(block);
    plain.xFree(block);
}

void sql_heap_install(void)
{
    if (installed || sqlite3_config(SQLITE_CONFIG_GETMALLOC, &plain) != SQLITE_OK)
        return;

    /* SQLite's own count, which nothing reads, takes one lock for all threads at each call. */
    (void)sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    sqlite3_mem_methods counted = plain;
    counted.xMalloc = counted_malloc;
    counted.xRealloc = counted_realloc;
    counted.xFree = counted_free;
    installed = sqlite3_config(SQLITE_CONFIG_MALLOC, &counted) == SQLITE_OK;
}

bool sql_heap_enter(struct sql_heap *heap)
{
    current = installed ? heap : NULL;
    return installed;
}

void sql_heap_leave(void)
{
    current = NULL;
}

int sql_heap_charge(struct sql_heap *heap, int64_t bytes)
{
    heap->bytes += bytes;
    heap->peak_bytes = max_i64(heap->peak_bytes, heap->bytes);
    if (bytes <= 0 || heap->bytes <= heap->bytes_max)
        return 0;
    heap->exhausted = true;
    return -ENOMEM;
}
