#ifndef BASE_ARENAS_H
#define BASE_ARENAS_H

#include <malloc.h>

enum {
    ARENAS_MAPPED_FROM_BYTES = 2 * 1024 * 1024, /* more than a page of an answer takes */
};

/* Left alone, glibc has eight arenas a core, each of which keeps the most that it ever held, and
 * moves its thresholds to follow the largest block that was freed. Call it before there are
 * threads. */
static inline void arenas_limit(int arenas)
{
#ifdef __GLIBC__
    (void)mallopt(M_ARENA_MAX, arenas);
    (void)mallopt(M_MMAP_THRESHOLD, ARENAS_MAPPED_FROM_BYTES);
    (void)mallopt(M_TRIM_THRESHOLD, 2 * ARENAS_MAPPED_FROM_BYTES);
#else
    (void)arenas;
#endif
}

#endif
