/* What the AVX2 kernels share. A vector covers half of a panel's rows. */
#ifndef TENON_CPU_MATMUL_X86_AVX2_H
#define TENON_CPU_MATMUL_X86_AVX2_H

#include "matmul/x86/integers_avx2.h"

#include "matmul/generic/blocks.h"

#define HALVES PARTS
#define HALF_ROWS LANES

void round_small_avx2(const float *x, uint32_t count, void *chunk);
void round_super_avx2(const float *x, uint32_t count, void *chunk);
void round_wide_avx2(const float *x, uint32_t count, void *chunk);

void interleave_avx2(const float *rows, uint32_t columns, float *panel);
float dot_avx2(const float *a, const float *b, uint32_t count);
void multiply_bytes_avx2(const struct panel *panel, const struct batch *batch, struct panel_sums *sums);
void multiply_codebooks_avx2(const struct stored_panel *panel, const struct batch *batch, struct panel_sums *sums);
void multiply_wide_avx2(const struct panel *panel, const struct batch *batch, struct panel_sums *sums);

SPECIALISED __m256i load_256(const void *bytes)
{
    return _mm256_loadu_si256(bytes);
}

SPECIALISED __m128i load_128(const void *bytes)
{
    return _mm_loadu_si128(bytes);
}

/* Sums in flight have the type of their lanes: as __m256i, GCC copies them after every addition. */
typedef uint16_t sums16 __attribute__((vector_size(32)));
typedef uint32_t sums32 __attribute__((vector_size(32)));

/* The empty statement makes the compiler add here and now. Left alone, it puts off integer additions and spills
 * their terms. */
SPECIALISED sums16 add_16(sums16 sums, __m256i terms)
{
    sums += (sums16)terms;
    __asm__ volatile("" : "+x"(sums));
    return sums;
}

SPECIALISED sums32 add_32(sums32 sums, __m256i terms)
{
    sums += (sums32)terms;
    __asm__ volatile("" : "+x"(sums));
    return sums;
}

/* Stops the compiler from carrying a loop's results in registers that it has not got, and so storing them twice. */
SPECIALISED void leave_in_memory(void)
{
    __asm__ volatile("" ::: "memory");
}

SPECIALISED void add_product(struct panel_sums *sums, size_t half, __m256 a, __m256 b)
{
    float *rows = sums->rows + half * HALF_ROWS;
    _mm256_store_ps(rows, _mm256_fmadd_ps(a, b, _mm256_load_ps(rows)));
}

#endif
