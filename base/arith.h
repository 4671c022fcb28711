/* Integer arithmetic that cannot overflow. */
#ifndef BASE_ARITH_H
#define BASE_ARITH_H

#include <stddef.h>
#include <stdint.h>

static inline int64_t min_i64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* The sum, or the nearest end of the range. */
static inline int64_t add_saturated(int64_t a, int64_t b)
{
    int64_t sum;
    if (__builtin_add_overflow(a, b, &sum))
        return b < 0 ? INT64_MIN : INT64_MAX;
    return sum;
}

/* The same for two amounts of which -1 stands for one that is not known, and then for the sum. */
static inline int64_t add_known(int64_t a, int64_t b)
{
    return a < 0 || b < 0 ? -1 : add_saturated(a, b);
}

/* For two that are not negative: the product, or INT64_MAX. */
static inline int64_t multiply_saturated(int64_t a, int64_t b)
{
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

/* The next multiple of a positive `unit`, or INT64_MAX. `value` is not negative. */
static inline int64_t round_up_i64(int64_t value, int64_t unit)
{
    return add_saturated(value, (unit - value % unit) % unit);
}

/* -1, 0 or 1, for two values of any one ordered type. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
