/* The real recordings in $KSTAT_CORPUS, which docs/testing.md describes. */
#ifndef BENCH_CORPUS_H
#define BENCH_CORPUS_H

#include <glob.h>
#include <stdbool.h>
#include <stdint.h>

/* Its Kineto, Nsight Systems and rocprofv3 files, smallest first. False if it is not set. */
bool corpus_list(glob_t *files);

int64_t corpus_count_launches(const char *path);

/* Gives the workload the corpus's names and shapes. False if it is not set. */
bool corpus_lend_shapes(void);

#endif
