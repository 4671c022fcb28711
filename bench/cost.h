/* What a program costs the one who runs it. */
#ifndef BENCH_COST_H
#define BENCH_COST_H

#include <stdint.h>
#include <sys/types.h>

struct cost {
    int64_t wall_ns;
    int64_t cpu_ns;
    int64_t peak_bytes; /* resident */
};

/* Runs it to its end with its output in the file `out`, and fails unless it succeeds. */
struct cost cost_of_running(const char *const *argv, const char *out);

/* What a process that is still running has used so far. It has no `wall_ns`. */
struct cost cost_so_far(pid_t process);

#endif
