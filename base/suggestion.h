/* Finds the word that a mistyped one was probably meant to be. */
#ifndef BASE_SUGGESTION_H
#define BASE_SUGGESTION_H

#include <stddef.h>

struct suggestion {
    const char *word;
    size_t len;
    const char *best; /* NULL while nothing offered is near enough */
    size_t best_len;
    size_t distance; /* what the next offer has to beat */
};

struct suggestion suggestion_for(const char *word, size_t len);
void suggestion_offer(struct suggestion *suggestion, const char *candidate, size_t len);

#endif
