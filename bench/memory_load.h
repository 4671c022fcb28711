/* The loads of the memory benchmark. Every launch lasts LOAD_DURATION_NS. */
#ifndef BENCH_MEMORY_LOAD_H
#define BENCH_MEMORY_LOAD_H

#include <stdbool.h>
#include <stdint.h>

enum {
    CROWD_LAUNCHES_EACH = 4000,
    LOAD_DURATION_NS = 5000,
};

/* Starts processes that record through libkstat, all at once, and returns when that is stored. They
 * stay connected until the descriptor that is returned is closed. */
int load_crowd(int processes);

/* Sends one launch each of so many distinct names, or shapes of 100 names, shared out among
 * `processes` producers. They speak the wire format, so nothing is folded before kstatd. */
void load_distinct(int64_t count, bool names, int processes);

#endif
