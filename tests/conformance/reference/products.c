/* Products with matrices. */
#include "conformance/reference/definitions.h"

/* Row `index` of the matrix times x, plus that row's bias. */
static float affine(const struct row *row, size_t index, const float *x, const float *bias)
{
    const tenon_type *type = row->node->inputs[1]->type;
    const char *block = stored_row(row, 1, index);
    const size_t n = width_of(row, 1);
    float weights[REFERENCE_MOST_BLOCK_WEIGHTS];

    double sum = bias ? bias[index] : 0;
    for (size_t column = 0; column < n; column += type->block_weights, block += type->block_bytes) {
        type->decode(block, 1, weights);
        for (size_t i = 0; i < type->block_weights; i++)
            sum += (double)weights[i] * x[column + i];
    }
    return (float)sum;
}

static bool matmul(const struct row *row)
{
    const size_t m = vectors_of(row, 1);
    const size_t n = width_of(row, 1);
    const float *x = row->inputs[0];
    float *result = row->output;

    for (size_t vector = 0; vector < vectors_of(row, 0); vector++) {
        for (size_t i = 0; i < m; i++)
            result[vector * m + i] = affine(row, i, x + vector * n, row->inputs[2]);
    }
    return true;
}

static bool expert_matmul(const struct row *row)
{
    const uint64_t *dims = row->node->inputs[1]->shape.dims;
    const size_t m = dims[1];
    const size_t n = dims[2];
    const float *x = row->inputs[0];
    const int32_t *ids = row->inputs[2];
    float *result = row->output;

    for (size_t k = 0; k < width_of(row, 2); k++) {
        if (!is_below(ids[k], dims[0]))
            return false;
        const float *vector = vectors_of(row, 0) > 1 ? x + k * n : x;
        for (size_t i = 0; i < m; i++)
            result[k * m + i] = affine(row, (size_t)ids[k] * m + i, vector, row->inputs[3]);
    }
    return true;
}

const struct definition reference_products[] = {
    {"matmul/1", matmul},
    {"expert_matmul/1", expert_matmul},
    {0},
};
