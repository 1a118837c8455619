/* What matrices that stay as stored need, once their rows are decoded. */
#include "matmul/x86/avx2.h"

/* Several sums in flight hide the latency of an addition. */
#define CHAINS 4U

float dot_avx2(const float *a, const float *b, uint32_t count)
{
    __m256 totals[CHAINS] = {0};
    size_t i = 0;
    while (i + CHAINS * 8 <= count) {
        UNROLLED
        for (size_t chain = 0; chain < CHAINS; chain++, i += 8)
            totals[chain] = _mm256_fmadd_ps(_mm256_loadu_ps(a + i), _mm256_loadu_ps(b + i), totals[chain]);
    }
    const __m256 eight = _mm256_add_ps(_mm256_add_ps(totals[0], totals[1]), _mm256_add_ps(totals[2], totals[3]));
    const __m128 four = _mm_add_ps(_mm256_castps256_ps128(eight), _mm256_extractf128_ps(eight, 1));
    const __m128 two = _mm_add_ps(four, _mm_movehl_ps(four, four));
    float sum = _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)));
    for (; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Four columns of eight rows. */
SPECIALISED void interleave_four(const float *rows, size_t stride, float *columns)
{
    __m256 pairs[4]; /* a row, and the one four below it */
    UNROLLED
    for (size_t row = 0; row < 4; row++)
        pairs[row] = _mm256_loadu2_m128(rows + (row + 4) * stride, rows + row * stride);
    const __m256 low[2] = {_mm256_unpacklo_ps(pairs[0], pairs[1]), _mm256_unpacklo_ps(pairs[2], pairs[3])};
    const __m256 high[2] = {_mm256_unpackhi_ps(pairs[0], pairs[1]), _mm256_unpackhi_ps(pairs[2], pairs[3])};
    _mm256_storeu_ps(columns, _mm256_shuffle_ps(low[0], low[1], _MM_SHUFFLE(1, 0, 1, 0)));
    _mm256_storeu_ps(columns + PANEL_ROWS, _mm256_shuffle_ps(low[0], low[1], _MM_SHUFFLE(3, 2, 3, 2)));
    _mm256_storeu_ps(columns + 2 * PANEL_ROWS, _mm256_shuffle_ps(high[0], high[1], _MM_SHUFFLE(1, 0, 1, 0)));
    _mm256_storeu_ps(columns + 3 * PANEL_ROWS, _mm256_shuffle_ps(high[0], high[1], _MM_SHUFFLE(3, 2, 3, 2)));
}

void interleave_avx2(const float *rows, uint32_t columns, float *panel)
{
    size_t column = 0;
    for (; column + 4 <= columns; column += 4) {
        UNROLLED
        for (size_t row = 0; row < PANEL_ROWS; row += HALF_ROWS)
            interleave_four(rows + row * columns + column, columns, panel + column * PANEL_ROWS + row);
    }
    for (size_t at = column * PANEL_ROWS; at < (size_t)columns * PANEL_ROWS; at++)
        panel[at] = rows[at % PANEL_ROWS * columns + at / PANEL_ROWS];
}
