/* What the AVX2 kernels share. A vector covers half of a panel's rows. */
#ifndef TENON_CPU_MATMUL_X86_AVX2_H
#define TENON_CPU_MATMUL_X86_AVX2_H

#include <immintrin.h>

#include "matmul/kernels.h"
#include "sdk/checked.h"
#include "sdk/types/blocks.h"

#define HALVES 2U
#define HALF_ROWS 8U

/* How many bytes ahead a stream of weights is fetched. On a Zen core 2048 ran 8% faster than 1024 and 45% faster than
 * no prefetch at all; 4096, or several streams at once, gained little more. */
#define STREAM_AHEAD 2048U

void round_small_avx2(const float *x, uint32_t count, void *chunk);
void round_super_avx2(const float *x, uint32_t count, void *chunk);
void round_wide_avx2(const float *x, uint32_t count, void *chunk);

void interleave_avx2(const float *rows, uint32_t columns, float *panel);
float dot_avx2(const float *a, const float *b, uint32_t count);
void multiply_floats_avx2(const struct panel *panel, const struct batch *batch, struct panel_sums *sums);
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

SPECIALISED __m256i broadcast_word(const void *bytes)
{
    return _mm256_set1_epi32((int32_t)tenon_u32_at(bytes));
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

/* Asks for the weights that lie `distance` beyond these. Past the end of a matrix it is harmless. */
SPECIALISED void prefetch(const unsigned char *weights, size_t bytes, size_t distance)
{
    UNROLLED
    for (size_t offset = 0; offset < bytes; offset += LINE_BYTES)
        __builtin_prefetch(weights + distance + offset);
}

/* Asks for the activations of the tile after this one. With rows of 8192 a batch outgrows the second-level cache,
 * and this gained 5 to 14%. */
SPECIALISED void prefetch_next_tile(const struct batch *batch, uint32_t first, uint32_t count, uint32_t chunk,
                                    size_t bytes)
{
    for (uint32_t member = first + count; member < tenon_min(first + 2 * count, batch->count); member++)
        prefetch(batch_chunk(batch, member, chunk), bytes, 0);
}

SPECIALISED void add_product(struct panel_sums *sums, size_t half, __m256 a, __m256 b)
{
    float *rows = sums->rows + half * HALF_ROWS;
    _mm256_store_ps(rows, _mm256_fmadd_ps(a, b, _mm256_load_ps(rows)));
}

#endif
