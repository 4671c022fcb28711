/* What is wrong with one member: as a word for programs, and as a sentence. */
#ifndef CTL_STRAGGLERS_FINDING_H
#define CTL_STRAGGLERS_FINDING_H

#include "base/buf.h"
#include "ctl/stragglers/member.h"

/* "slow_gpu", "slow_host", "more_work", "slow_gpu_or_more_work", or NULL. */
const char *finding_cause(const struct member *member);

/* The speed that goes with that: in the stretch examined for a straggler, or else overall. */
const struct speed *finding_speed(const struct member *member);

/* Writes nothing unless it is a straggler or has a slow GPU. */
void finding_put(struct buf *out, const struct member *member);

/* For a member whose collectives were not matched: a word, and what follows "Rank 3: ". */
const char *finding_mismatch_word(enum mismatch mismatch);
const char *finding_mismatch_text(enum mismatch mismatch);

#endif
