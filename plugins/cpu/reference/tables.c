/* Rows, tables and products. */
#include <math.h>
#include <string.h>

#include "reference/definitions.h"

static bool is_below(int32_t id, uint64_t bound)
{
    return id >= 0 && (uint64_t)id < bound;
}

/* Where row `index` of a weight starts. */
static const char *stored_row(const struct row *row, uint32_t input, size_t index)
{
    const tenon_type *type = row->node->inputs[input]->type;
    return (const char *)row->inputs[input] + index * (width_of(row, input) / type->block_weights) * type->block_bytes;
}

static bool lookup(const struct row *row)
{
    const tenon_type *type = row->node->inputs[0]->type;
    const size_t n = width_of(row, 0);
    const int32_t *ids = row->inputs[1];
    float *result = row->output;

    for (size_t i = 0; i < elements_of(row, 1); i++) {
        if (!is_below(ids[i], vectors_of(row, 0)))
            return false;
        type->decode(stored_row(row, 0, (size_t)ids[i]), n / type->block_weights, result + i * n);
    }
    return true;
}

static bool take_rows(const struct row *row)
{
    const size_t bytes = elements_of(row, 0) * sizeof(float);
    const int32_t *ids = row->inputs[1];
    for (size_t i = 0; i < elements_of(row, 1); i++) {
        if (!is_below(ids[i], row->step->rows[TENON_ROWS_TOKENS]->count))
            return false;
        memcpy((char *)row->output + i * bytes, (const char *)row->inputs[0] + (size_t)ids[i] * bytes, bytes);
    }
    return true;
}

static bool slice(const struct row *row)
{
    const size_t start = (size_t)attribute(row, "start");
    const size_t count = (size_t)attribute(row, "count");
    const float *x = row->inputs[0];
    float *result = row->output;

    for (size_t vector = 0; vector < vectors_of(row, 0); vector++)
        memcpy(result + vector * count, x + vector * width_of(row, 0) + start, count * sizeof(float));
    return true;
}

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

/* NaN comes after every number. */
static bool comes_before(const float *scores, size_t a, size_t b)
{
    if (!isnan(scores[a]) != !isnan(scores[b]))
        return !isnan(scores[a]);
    return scores[a] > scores[b] || (!(scores[a] < scores[b]) && a < b);
}

static bool top_k(const struct row *row)
{
    const size_t count = width_of(row, 0);
    int32_t *ids = row->output;

    for (size_t id = 0; id < count; id++) {
        size_t rank = 0;
        for (size_t other = 0; other < count; other++)
            rank += comes_before(row->inputs[0], other, id);
        if (rank < (size_t)attribute(row, "k"))
            ids[rank] = (int32_t)id;
    }
    return true;
}

static bool shortlist(const struct row *row)
{
    const size_t count = width_of(row, 0);
    const size_t k = (size_t)attribute(row, "k");
    const float *scores = row->inputs[0];
    float *result = row->output;

    bool are_finite = true;
    for (size_t id = 0; id < count; id++)
        are_finite &= isfinite(scores[id]) != 0;
    size_t previous = count;
    for (size_t rank = 0; rank < k; rank++) {
        size_t best = count;
        for (size_t id = 0; id < count; id++) {
            const bool is_left = rank == 0 || comes_before(scores, previous, id);
            if (is_left && (best == count || comes_before(scores, id, best)))
                best = id;
        }
        result[rank] = are_finite ? scores[best] : NAN;
        result[k + rank] = are_finite ? (float)best : NAN;
        previous = best;
    }
    return true;
}

static bool route_weights(const struct row *row)
{
    const size_t experts = width_of(row, 0);
    const size_t choices = width_of(row, 1);
    const bool renormalize = attribute(row, "renormalize") != 0;
    const float *scores = row->inputs[0];
    const int32_t *ids = row->inputs[1];
    float *result = row->output;

    for (size_t k = 0; k < choices; k++) {
        if (!is_below(ids[k], experts))
            return false;
    }
    for (size_t k = 0; k < choices; k++) {
        double total = 0;
        for (size_t i = 0; i < (renormalize ? choices : experts); i++)
            total += exp((double)scores[renormalize ? (size_t)ids[i] : i] - scores[ids[k]]);
        result[k] = (float)(1 / total);
    }
    return true;
}

static bool weighted_sum(const struct row *row)
{
    const size_t n = width_of(row, 0);
    const float *x = row->inputs[0];
    const float *weights = row->inputs[1];
    float *result = row->output;

    for (size_t i = 0; i < n; i++) {
        double sum = 0;
        for (size_t k = 0; k < width_of(row, 1); k++)
            sum += (double)weights[k] * x[k * n + i];
        result[i] = (float)sum;
    }
    return true;
}

const struct definition reference_tables[] = {
    {"lookup/1", lookup},
    {"take_rows/1", take_rows},
    {"slice/1", slice},
    {"matmul/1", matmul},
    {"expert_matmul/1", expert_matmul},
    {"top_k/1", top_k},
    {"shortlist/1", shortlist},
    {"route_weights/1", route_weights},
    {"weighted_sum/1", weighted_sum},
    {0},
};
