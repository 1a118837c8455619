/* FAMILY_FLOAT: weights widened to F32, with activations and sums in F32. */
#include "matmul/x86/blocks.h"

/* Twelve sums, two of weights and one of activations. */
#define TILE_VECTORS 6U

/* One vector alone needs several sums in flight to hide the latency of an addition. */
#define STREAM_CHAINS 4U

struct column {
    __m256 halves[HALVES];
};

SPECIALISED struct column read_column(enum layout layout, const unsigned char *packed, size_t column)
{
    const unsigned char *bytes = packed + column * format_block_bytes(&formats[layout]);
    if (layout == LAYOUT_F16)
        return (struct column){{read_f16(bytes, 0), read_f16(bytes, 1)}};
    const __m256i words = load_256(bytes);
    if (layout == LAYOUT_BF16)
        return (struct column){{_mm256_castsi256_ps(_mm256_slli_epi32(words, 16)),
                                _mm256_castsi256_ps(_mm256_and_si256(words, _mm256_set1_epi32(-65536)))}};
    return (struct column){{_mm256_castsi256_ps(words), _mm256_castsi256_ps(load_256(bytes + sizeof words))}};
}

SPECIALISED void accumulate(struct column *total, struct column weights, float x)
{
    total->halves[0] = _mm256_fmadd_ps(weights.halves[0], _mm256_set1_ps(x), total->halves[0]);
    total->halves[1] = _mm256_fmadd_ps(weights.halves[1], _mm256_set1_ps(x), total->halves[1]);
}

SPECIALISED void add_total(struct panel_sums *sums, struct column total)
{
    UNROLLED
    for (size_t half = 0; half < HALVES; half++) {
        float *rows = sums->rows + half * HALF_ROWS;
        _mm256_store_ps(rows, _mm256_add_ps(_mm256_load_ps(rows), total.halves[half]));
    }
}

SPECIALISED void multiply_one(enum layout layout, const unsigned char *packed, size_t columns, const float *x,
                              struct panel_sums *sums)
{
    const size_t column_bytes = format_block_bytes(&formats[layout]);
    struct column totals[STREAM_CHAINS] = {0};
    size_t column = 0;
    for (; column + STREAM_CHAINS <= columns; column += STREAM_CHAINS) {
        prefetch(packed + column * column_bytes, STREAM_CHAINS * column_bytes, STREAM_AHEAD);
        UNROLLED
        for (size_t chain = 0; chain < STREAM_CHAINS; chain++)
            accumulate(&totals[chain], read_column(layout, packed, column + chain), x[column + chain]);
    }
    for (; column < columns; column++)
        accumulate(&totals[0], read_column(layout, packed, column), x[column]);
    UNROLLED
    for (size_t chain = 0; chain < STREAM_CHAINS; chain++)
        add_total(sums, totals[chain]);
}

/* A chunk as F32, and the packed one after it. */
struct widened {
    const unsigned char *weights;
    size_t columns;
    const unsigned char *next;
    size_t next_column_bytes;
};

SPECIALISED void multiply_tile(const struct widened *widened, size_t vectors, const void *const *x,
                               struct panel_sums *sums)
{
    for (size_t first = 0; first < widened->columns; first += FLOAT_RUN_COLUMNS) {
        const size_t end = tenon_min(first + FLOAT_RUN_COLUMNS, widened->columns);
        struct column totals[TILE_VECTORS];
        UNROLLED
        for (size_t vector = 0; vector < vectors; vector++)
            totals[vector] = (struct column){{_mm256_setzero_ps(), _mm256_setzero_ps()}};
#pragma GCC unroll 2
        for (size_t column = first; column < end; column++) {
            const struct column weights = read_column(LAYOUT_F32, widened->weights, column);
            __builtin_prefetch(widened->next + column * widened->next_column_bytes);
            UNROLLED
            for (size_t vector = 0; vector < vectors; vector++)
                accumulate(&totals[vector], weights, ((const float *)x[vector])[column]);
        }
        UNROLLED
        for (size_t vector = 0; vector < vectors; vector++)
            add_total(&sums[vector], totals[vector]);
    }
}

/* Takes as many tiles of `vectors` as there are, from `member` on. */
SPECIALISED uint32_t multiply_tiles(const struct widened *widened, uint32_t vectors, const struct batch *batch,
                                    uint32_t chunk, uint32_t member, struct panel_sums *sums)
{
    for (; member + vectors <= batch->count; member += vectors) {
        const void *x[TILE_VECTORS];
        gather_chunks(batch, member, vectors, chunk, x);
        multiply_tile(widened, vectors, x, &sums[member]);
    }
    return member;
}

/* Returns how many vectors it has done. */
static uint32_t multiply_many(struct widened widened, const struct batch *batch, uint32_t chunk,
                              struct panel_sums *sums)
{
    const uint32_t done = multiply_tiles(&widened, TILE_VECTORS, batch, chunk, 0, sums);
    return multiply_tiles(&widened, TILE_VECTORS - 2, batch, chunk, done, sums);
}

SPECIALISED void multiply(enum layout layout, const struct panel *panel, const struct batch *batch,
                          struct panel_sums *sums)
{
    const size_t bytes = chunk_bytes(&formats[layout]);
    for (uint32_t chunk = 0; chunk < panel_chunks(panel); chunk++) {
        const unsigned char *packed = panel->data + chunk * bytes;
        const size_t columns = chunk_columns(panel, chunk);
        uint32_t member = 0;
        if (batch->count >= TILE_VECTORS - 2) {
            struct column buffer[CHUNK_COLUMNS];
            for (size_t column = 0; layout != LAYOUT_F32 && column < columns; column++)
                buffer[column] = read_column(layout, packed, column);
            const unsigned char *weights = layout == LAYOUT_F32 ? packed : (const unsigned char *)buffer;
            const size_t column_bytes = bytes / CHUNK_COLUMNS;
            const struct widened widened = {weights, columns, packed + columns * column_bytes, column_bytes};
            member = multiply_many(widened, batch, chunk, sums);
        }
        for (; member < batch->count; member++)
            multiply_one(layout, packed, columns, batch_chunk(batch, member, chunk), &sums[member]);
    }
}

void multiply_floats_avx2(const struct panel *panel, const struct batch *batch, struct panel_sums *sums)
{
    switch (panel->layout) {
        FOR_LAYOUT(LAYOUT_F32, multiply, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_F16, multiply, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_BF16, multiply, panel, batch, sums);
    default:
        break;
    }
}

float dot_avx2(const float *a, const float *b, uint32_t count)
{
    __m256 totals[STREAM_CHAINS] = {0};
    size_t i = 0;
    while (i + STREAM_CHAINS * 8 <= count) {
        UNROLLED
        for (size_t chain = 0; chain < STREAM_CHAINS; chain++, i += 8)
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
