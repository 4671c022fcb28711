/* What a fuzz target defines. fuzz.c joins it to libFuzzer, and scripts/fuzz runs it.
 *
 * A target states its invariants with cmocka's assertions, which abort here. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "base/buf.h"
#include "tests/unit/unit.h"

/* Called once, first. It may call fuzz_seed(). */
void fuzz_start(void);

/* The outcome may depend on nothing but the input. */
void fuzz_one(const uint8_t *data, size_t len);

/* Writes a generated seed into $KSTAT_FUZZ_SEEDS, if that is set, and empties the buffer. Seeds
 * that are text are files in tests/fuzz/seeds/TARGET instead. */
void fuzz_seed(struct buf *seed);

/* libFuzzer's own change to an input, and one that a target may define in its place. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t len, size_t len_max);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t len, size_t len_max, unsigned seed);

#endif
