#include "base/suggestion.h"

#include <ctype.h>
#include <stdbool.h>
#include <strings.h>

#include "base/arith.h"

enum {
    WORD_MAX = 32
};

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The fewest insertions, deletions, changes and swaps of neighbours that turn `a` into `b`. */
static size_t edit_distance(const char *a, size_t a_len, const char *b, size_t b_len)
{
    size_t cost[WORD_MAX + 1][WORD_MAX + 1];
    for (size_t i = 0; i <= a_len; i++) {
        for (size_t j = 0; j <= b_len; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
            best = min_size(best, min_size(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = min_size(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_len][b_len];
}

struct suggestion suggestion_for(const char *word, size_t len)
{
    return (struct suggestion){.word = word, .len = len, .distance = len < 5 ? 2 : 3};
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate, size_t len)
{
    if (suggestion->len < 2 || suggestion->len > WORD_MAX || len > WORD_MAX)
        return;
    bool abbreviates =
        suggestion->len < len && strncasecmp(suggestion->word, candidate, suggestion->len) == 0;
    size_t distance =
        abbreviates ? 1 : edit_distance(suggestion->word, suggestion->len, candidate, len);
    if (distance < suggestion->distance) {
        suggestion->best = candidate;
        suggestion->best_len = len;
        suggestion->distance = distance;
    }
}
