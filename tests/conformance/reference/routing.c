/* Choosing the best of many scores, and mixing the results of experts. */
#include <math.h>

#include "conformance/reference/definitions.h"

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

const struct definition reference_routing[] = {
    {"top_k/1", top_k},
    {"shortlist/1", shortlist},
    {"route_weights/1", route_weights},
    {"weighted_sum/1", weighted_sum},
    {0},
};
