/* Arithmetic on sizes that come from outside. It saturates at UINT64_MAX, which no limit and no
 * allocation accepts, so a whole formula needs one check at its end. */
#ifndef TENON_SDK_CHECKED_H
#define TENON_SDK_CHECKED_H

#include <stdint.h>

static inline uint64_t tenon_sum(uint64_t a, uint64_t b)
{
    uint64_t sum = 0;
    return __builtin_add_overflow(a, b, &sum) ? UINT64_MAX : sum;
}

static inline uint64_t tenon_product(uint64_t a, uint64_t b)
{
    uint64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static inline uint64_t tenon_divide_up(uint64_t a, uint64_t b)
{
    return a / b + (a % b != 0);
}

static inline uint64_t tenon_round_up(uint64_t a, uint64_t multiple)
{
    return tenon_product(tenon_divide_up(a, multiple), multiple);
}

static inline uint64_t tenon_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t tenon_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

#endif
