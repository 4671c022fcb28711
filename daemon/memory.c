#include "daemon/memory.h"

#include <malloc.h>
#include <sys/prctl.h>

enum {
    ARENAS = 2,
    MAPPED_FROM_BYTES = 2 * 1024 * 1024,
    SPARE_BYTES = 4 * 1024 * 1024,
};

void memory_prepare(void)
{
    /* nng starts a thread for each core, and a huge page would make 2 MiB of each one's stack. */
    (void)prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);

#ifdef __GLIBC__
    /* Left alone, glibc has eight arenas a core, each of which keeps the most that it ever held,
     * and raises both thresholds to follow the largest block that was freed. */
    (void)mallopt(M_ARENA_MAX, ARENAS);
    (void)mallopt(M_MMAP_THRESHOLD, MAPPED_FROM_BYTES);
    (void)mallopt(M_TRIM_THRESHOLD, SPARE_BYTES);
#endif
}

void memory_give_back(void)
{
#ifdef __GLIBC__
    (void)malloc_trim(0);
#endif
}
