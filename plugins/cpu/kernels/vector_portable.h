/* Vectors of four floats, which the compiler maps onto whatever the processor always has: SSE2, NEON or scalars.
 * Every vector_*.h defines these names. The operators of C work on the three types, lane by lane. */
#ifndef TENON_CPU_KERNELS_VECTOR_PORTABLE_H
#define TENON_CPU_KERNELS_VECTOR_PORTABLE_H

#include "sdk/types/half.h"

#define LANES 4u
#define REGISTERS 16u
#define WIDENING_PAYS true /* vec_load_f16() takes time from multiply-adds */

typedef float vec __attribute__((vector_size(16)));
typedef uint32_t vec_bits __attribute__((vector_size(16)));
typedef int32_t vec_ints __attribute__((vector_size(16)));

static inline vec vec_splat(float number)
{
    return (vec){number, number, number, number};
}

static inline vec vec_load(const float *from)
{
    vec loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

static inline void vec_store(float *to, vec x)
{
    memcpy(to, &x, sizeof x);
}

/* For fewer than LANES floats. The other lanes are zero, and their memory is not touched. */
static inline vec vec_load_part(const float *from, size_t count)
{
    vec loaded = {0};
    for (size_t i = 0; i < count; i++)
        loaded[i] = from[i];
    return loaded;
}

static inline void vec_store_part(float *to, vec x, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = x[i];
}

static inline vec vec_select(vec_bits mask, vec chosen, vec other)
{
    return (vec)((mask & (vec_bits)chosen) | (~mask & (vec_bits)other));
}

/* tenon_float_from_f16(), without branches. */
static inline vec vec_load_f16(const uint16_t *from)
{
    const vec_bits halves = {from[0], from[1], from[2], from[3]};
    const vec_bits magnitude = halves & 0x7FFF;
    const vec_bits normal = (magnitude << 13) + ((127U - 15U) << 23);
    const vec subnormal = (vec)(normal + (1U << 23)) - 0x1p-14F;
    const vec finite = vec_select((vec_bits)(magnitude < 0x0400), subnormal, (vec)normal);
    const vec_bits not_finite = (vec_bits)(magnitude >= 0x7C00) & 0x7F800000;
    return (vec)((vec_bits)finite | not_finite | (halves & 0x8000) << 16);
}

static inline void vec_store_f16(uint16_t *to, vec x)
{
    for (size_t i = 0; i < LANES; i++)
        to[i] = tenon_f16_from_float(x[i]);
}

/* Shifts spread the bytes, since not every processor widens them in one step. */
static inline vec_ints vec_load_bytes(const int8_t *from)
{
    uint32_t four;
    memcpy(&four, from, sizeof four);
    return (vec_ints)(vec_bits){four << 24, four << 16, four << 8, four} >> 24;
}

/* a * b + c, rounded once or twice. */
static inline vec vec_multiply_add(vec a, vec b, vec c)
{
    return a * b + c;
}

/* These two give `b` if either is NaN. */
static inline vec vec_max(vec a, vec b)
{
    return vec_select((vec_bits)(a > b), a, b);
}

static inline vec vec_min(vec a, vec b)
{
    return vec_select((vec_bits)(a < b), a, b);
}

static inline float vec_sum(vec x)
{
    return (x[0] + x[2]) + (x[1] + x[3]);
}

/* If a lane is NaN, the result may be any lane. */
static inline float vec_highest(vec x)
{
    const vec pairs = vec_max(x, (vec){x[2], x[3], x[0], x[1]});
    return pairs[0] > pairs[1] ? pairs[0] : pairs[1];
}

#endif
