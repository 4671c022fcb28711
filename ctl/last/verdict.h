/* A job's standing, in words. */
#ifndef CTL_LAST_VERDICT_H
#define CTL_LAST_VERDICT_H

#include "ctl/last/standing.h"

/* Adds sentences: which ranks stand out and why, how the rest are, and what was not compared. With
 * `whole`, no filter has left out ranks. */
void verdict_add(json_t **sentences, const struct job_standing *job, bool whole);

/* As JSON has them. DOUBT_NONE has no name. */
const char *oddity_name(enum oddity oddity);
const char *doubt_name(enum doubt doubt);

#endif
