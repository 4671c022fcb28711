/* Decimal numbers turned into integers digit by digit. A double would lose the nanoseconds of
 * 1712195495505582.988 microseconds. */
#ifndef CTL_IMPORT_DECIMAL_H
#define CTL_IMPORT_DECIMAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct decimal {
    uint64_t magnitude;
    bool negative; /* never with a magnitude of 0 */
    bool rounded;  /* digits other than 0 fell away; a half rounds away from zero */
    bool padded;   /* an exponent stood in for the last digits, as in 1.77E+18 */
};

/* Reads [+-]digits[.digits][e[+-]digits] and multiplies it by 10^scale.
 * Returns 0, -EINVAL or -ERANGE. */
int decimal_parse(const char *text, size_t len, int scale, struct decimal *out);

/* The same for a result that must fit int64_t. */
int decimal_parse_i64(const char *text, size_t len, int scale, int64_t *out);

#endif
