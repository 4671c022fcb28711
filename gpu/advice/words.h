/* Amounts for use in a format. The text lasts to the end of the statement that asks for it. */
#ifndef GPU_ADVICE_WORDS_H
#define GPU_ADVICE_WORDS_H

#include <stdint.h>

struct words {
    char text[64];
};

struct words words_count(int64_t count);
struct words words_counted(int64_t count, const char *one, const char *many);
struct words words_duration(int64_t ns);
struct words words_bytes(int64_t bytes);
struct words words_fraction(double fraction);

#endif
