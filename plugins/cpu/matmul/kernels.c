/* The portable kernels, with loops of a fixed length that compilers turn into vector code. */
#include "matmul/kernels.h"

#include "sdk/checked.h"

#define DOT_LANES 16U

static void interleave(const float *rows, uint32_t columns, float *panel)
{
    for (size_t column = 0; column < columns; column++) {
        for (size_t row = 0; row < PANEL_ROWS; row++)
            panel[column * PANEL_ROWS + row] = rows[row * columns + column];
    }
}

static float dot(const float *a, const float *b, uint32_t count)
{
    float lanes[DOT_LANES] = {0};
    size_t i = 0;
    for (; i + DOT_LANES <= count; i += DOT_LANES) {
#pragma GCC unroll 16
        for (size_t lane = 0; lane < DOT_LANES; lane++)
            lanes[lane] += a[i + lane] * b[i + lane];
    }
    float sum = 0;
    for (; i < count; i++)
        sum += a[i] * b[i];
    for (size_t lane = 0; lane < DOT_LANES; lane++)
        sum += lanes[lane];
    return sum;
}

static void add_float_run(const float *weights, const float *x, size_t columns, struct panel_sums *sums)
{
    float rows[PANEL_ROWS] = {0};
    for (size_t column = 0; column < columns; column++) {
#pragma GCC unroll 16
        for (size_t row = 0; row < PANEL_ROWS; row++)
            rows[row] += weights[column * PANEL_ROWS + row] * x[column];
    }
    for (size_t row = 0; row < PANEL_ROWS; row++)
        sums->rows[row] += rows[row];
}

static void multiply_floats(const struct panel *panel, const struct batch *batch, struct panel_sums *sums)
{
    const float *weights = (const float *)panel->data;
    for (uint32_t member = 0; member < batch->count; member++) {
        const float *x = batch_chunk(batch, member, 0);
        for (size_t first = 0; first < panel->columns; first += FLOAT_RUN_COLUMNS) {
            const size_t columns = tenon_min(FLOAT_RUN_COLUMNS, panel->columns - first);
            add_float_run(weights + first * PANEL_ROWS, x + first, columns, &sums[member]);
        }
    }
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
#else
    (void)isa;
#endif
    return kernels;
}
