/* The portable kernels, on the compiler's generic vectors. */
#include "matmul/kernels.h"

#include <string.h>

/* A width that every processor has. */
#define LANES 4U
typedef float floats __attribute__((vector_size(LANES * sizeof(float))));

#define PANEL_PARTS (PANEL_ROWS / LANES)
#define DOT_CHAINS 4U
#define TILE_VECTORS 2U

static inline floats load(const float *numbers)
{
    floats vector;
    memcpy(&vector, numbers, sizeof vector);
    return vector;
}

static void interleave(const float *rows, uint32_t columns, float *panel)
{
    for (size_t column = 0; column < columns; column++) {
        for (size_t row = 0; row < PANEL_ROWS; row++)
            panel[column * PANEL_ROWS + row] = rows[row * columns + column];
    }
}

static float dot(const float *a, const float *b, uint32_t count)
{
    floats totals[DOT_CHAINS] = {0};
    size_t i = 0;
    while (i + DOT_CHAINS * LANES <= count) {
        for (size_t chain = 0; chain < DOT_CHAINS; chain++, i += LANES)
            totals[chain] += load(a + i) * load(b + i);
    }
    const floats total = (totals[0] + totals[1]) + (totals[2] + totals[3]);
    float sum = (total[0] + total[1]) + (total[2] + total[3]);
    for (; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

SPECIALISED void multiply_tile(const struct panel *panel, const struct batch *batch, uint32_t member, uint32_t vectors,
                               struct panel_sums *sums)
{
    const float *weights = (const float *)panel->data;
    const float *x = batch_chunk(batch, member, 0);
    const size_t stride = batch->vector_stride / sizeof *x;
    for (size_t first = 0; first < panel->columns; first += FLOAT_RUN_COLUMNS) {
        floats totals[TILE_VECTORS][PANEL_PARTS] = {0};
        for (size_t column = first; column < tenon_min(first + FLOAT_RUN_COLUMNS, panel->columns); column++) {
            for (size_t vector = 0; vector < vectors; vector++) {
                for (size_t part = 0; part < PANEL_PARTS; part++)
                    totals[vector][part] +=
                        load(weights + column * PANEL_ROWS + part * LANES) * x[vector * stride + column];
            }
        }
        for (size_t vector = 0; vector < vectors; vector++) {
            for (size_t row = 0; row < PANEL_ROWS; row++)
                sums[member + vector].rows[row] += totals[vector][row / LANES][row % LANES];
        }
    }
}

static void multiply_floats(const struct panel *panel, const struct batch *batch, struct panel_sums *sums)
{
    uint32_t member = 0;
    for (; member + TILE_VECTORS <= batch->count; member += TILE_VECTORS)
        multiply_tile(panel, batch, member, TILE_VECTORS, sums);
    for (; member < batch->count; member++)
        multiply_tile(panel, batch, member, 1, sums);
}

bool has_large_codebook(const tenon_type *type)
{
    switch (type->id) {
    case TENON_TYPE_IQ1_S:
    case TENON_TYPE_IQ1_M:
    case TENON_TYPE_IQ2_XXS:
    case TENON_TYPE_IQ2_XS:
    case TENON_TYPE_IQ2_S:
    case TENON_TYPE_IQ3_XXS:
    case TENON_TYPE_IQ3_S:
        return true;
    default:
        return false;
    }
}

struct matmul_kernels matmul_kernels_for(enum isa isa)
{
    struct matmul_kernels kernels = {.interleave = interleave, .dot = dot, .multiply[FAMILY_FLOAT] = multiply_floats};
#ifdef __x86_64__
    if (isa >= ISA_AVX2)
        matmul_kernels_add_avx2(&kernels);
    if (isa == ISA_AVXVNNI)
        matmul_kernels_add_avxvnni(&kernels);
    if (isa == ISA_AVX512)
        matmul_kernels_add_avx512(&kernels);
#elif defined(__aarch64__)
    if (isa == ISA_NEON)
        matmul_kernels_add_neon(&kernels);
    if (isa == ISA_DOTPROD)
        matmul_kernels_add_dotprod(&kernels);
    if (isa == ISA_I8MM)
        matmul_kernels_add_i8mm(&kernels);
#else
    (void)isa;
#endif
    return kernels;
}
