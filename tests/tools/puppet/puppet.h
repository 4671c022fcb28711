/* A program that uses libkstat as a test tells it to. It reads one command a line from standard
 * input, with up to two numbers, and answers each with one line. */
#ifndef TESTS_TOOLS_PUPPET_PUPPET_H
#define TESTS_TOOLS_PUPPET_PUPPET_H

#include <kstat/kstat.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Launches start a nanosecond apart from here on, and last 1 to 1,000 ns. */
#define FIRST_START_NS INT64_C(1700000000000000000)

/* What the puppet itself saw the library accept and drop. */
struct tally {
    _Atomic int64_t accepted;
    _Atomic int64_t total_ns;
    _Atomic int64_t dropped;
};

extern struct kstat_client *client;
extern struct tally tally;

#define require(condition) ((condition) ? (void)0 : give_up(#condition))
_Noreturn void give_up(const char *condition);

/* Records the next launch, by name or by handle, and returns whether it was accepted. */
bool record_next(void);

pthread_t start_thread(void *(*run)(void *), void *argument);

/* A command returns its answer. A negative one is printed as the name of that errno. */
typedef int64_t command0(void);
typedef int64_t command1(int64_t);
typedef int64_t command2(int64_t, int64_t);

/* workload.c */
command0 stop_background;
command1 record, record_new_shapes, record_long_names, start_background;
command2 record_in_threads, record_in_passing_threads, count_system_calls;

/* process.c */
command0 fork_and_hand_over, fork_and_exec, end_main_thread, reuse_descriptors, count_disturbed;
command0 count_threads, count_sockets, resident_kib, heap_kib;
command2 fork_many;

#endif
