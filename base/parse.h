/* Numbers and sizes as people write them. The whole text must be the value, with no space around.
 *
 * Each returns 0, -EINVAL (not such a value) or -ERANGE (too large), and sets `value` only on 0.
 * None of them touches errno or depends on the locale. */
#ifndef BASE_PARSE_H
#define BASE_PARSE_H

#include <stdint.h>

/* Decimal digits. Only parse_i64() takes a sign. */
int parse_u64(const char *text, uint64_t *value);
int parse_i64(const char *text, int64_t *value);

/* Bytes: "4096", "64M", "1.5GiB". K, M, G and T are powers of 1,024 in either case, with or without
 * "B" or "iB" after them. A fraction needs one of them, and is rounded down to whole bytes. */
int parse_size(const char *text, uint64_t *value);

#endif
