/* What every benchmark shares. docs/performance.md tells what each one measures.
 *
 * A benchmark runs in a process of its own, in an empty folder that is removed afterwards. So it
 * gives up with bench_fail() and leaves the cleaning to the end of that process. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

enum {
    BENCH_NODES_MAX = 500,
};

struct bench_options {
    int64_t launches; /* of all producers together */
    int64_t distinct; /* names or shapes; and a thousandth as many connected processes */
    int64_t nodes;
    int64_t stored;  /* launches that the top kernels are found among */
    int64_t cap_mib; /* of the full database */
    int64_t seconds; /* of a load that keeps a pace */
};

/* The benchmarks. A new one also needs its line in main.c. */
void bench_contention(const struct bench_options *options);
void bench_cpu(const struct bench_options *options);
void bench_export(const struct bench_options *options);
void bench_growth(const struct bench_options *options);
void bench_import(const struct bench_options *options);
void bench_ingest(const struct bench_options *options);
void bench_memory(const struct bench_options *options);
void bench_nodes(const struct bench_options *options);
void bench_record(const struct bench_options *options);
void bench_startup(const struct bench_options *options);
void bench_top_kernels(const struct bench_options *options);
void bench_traces(const struct bench_options *options);

_Noreturn void bench_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* As fork(), but it cannot fail and the child dies with its parent. */
pid_t bench_fork(void);

/* Fails unless the child exits with status 0. */
void bench_wait(pid_t child, const char *name);

/* Whether PATH has a program of that name which answers to --version. */
bool bench_has_program(const char *name);

/* Fails unless the two are equal. */
void bench_verify(const char *what, int64_t actual, int64_t expected);

int64_t bench_file_bytes(const char *path);

/* Copies a file, if it is there. */
void bench_show_file(const char *path, FILE *out);

/* On loopback. It stays bound, so that no connection of ours takes it. kstatd can still listen. */
uint16_t bench_reserve_port(void);

/* A line of the report: a figure alone, or with its target and whether that holds. */
void bench_report(const char *label, double value, const char *unit);
void bench_report_at_least(const char *label, double value, const char *unit, double target);
void bench_report_at_most(const char *label, double value, const char *unit, double target);

#endif
