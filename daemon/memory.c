#include "daemon/memory.h"

#include <malloc.h>
#include <sys/prctl.h>

#include "base/arenas.h"

enum {
    ARENAS = 2,
};

void memory_prepare(void)
{
    /* nng starts a thread for each core, and a huge page would make 2 MiB of each one's stack. */
    (void)prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    arenas_limit(ARENAS);
}

void memory_give_back(void)
{
#ifdef __GLIBC__
    (void)malloc_trim(0);
#endif
}
