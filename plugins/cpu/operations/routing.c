/* Choosing the best of many scores, and mixing the results of experts. */
#include <math.h>

#include "operations/operations.h"

/* NaN ranks lowest. */
static bool outranks(float score, float other)
{
    return score > other || (isnan(other) && !isnan(score));
}

/* Insertion into a short sorted list, which most scores never enter. */
static void choose(const float *scores, size_t count, int32_t *ids, size_t wanted)
{
    for (size_t id = 0; id < count; id++) {
        size_t rank = id < wanted ? id : wanted;
        for (; rank > 0 && outranks(scores[id], scores[ids[rank - 1]]); rank--) {
            if (rank < wanted)
                ids[rank] = ids[rank - 1];
        }
        if (rank < wanted)
            ids[rank] = (int32_t)id;
    }
}

static void run_top_k(const struct run *run, const struct task *task, uint32_t first, uint32_t count)
{
    (void)run;
    const struct place *scores = &task->inputs[0];
    const struct place *ids = &task->outputs[0];
    for (uint32_t row = first; row < first + count; row++)
        choose(place_row(scores, row), scores->width, place_row(ids, row), ids->width);
}

/* The same insertion, with the scores kept beside their ids. */
static void make_shortlist(const float *scores, size_t count, float *best, size_t wanted)
{
    float *ids = best + wanted;
    bool are_finite = true;
    for (size_t id = 0; id < count; id++) {
        are_finite &= isfinite(scores[id]) != 0;
        size_t rank = id < wanted ? id : wanted;
        for (; rank > 0 && scores[id] > best[rank - 1]; rank--) {
            if (rank < wanted) {
                best[rank] = best[rank - 1];
                ids[rank] = ids[rank - 1];
            }
        }
        if (rank < wanted) {
            best[rank] = scores[id];
            ids[rank] = (float)id;
        }
    }
    for (size_t i = 0; i < 2 * wanted && !are_finite; i++)
        best[i] = NAN;
}

static void run_shortlist(const struct run *run, const struct task *task, uint32_t first, uint32_t count)
{
    (void)run;
    const struct place *scores = &task->inputs[0];
    const struct place *best = &task->outputs[0];
    for (uint32_t row = first; row < first + count; row++)
        make_shortlist(place_row(scores, row), scores->width, place_row(best, row), best->width);
}

/* Turns `scores` into their shares of a softmax over `rivals`, which may be the same array. */
static void share_out(float *scores, size_t count, const float *rivals, size_t rival_count)
{
    float peak = -INFINITY;
    for (size_t i = 0; i < rival_count; i++)
        peak = rivals[i] > peak ? rivals[i] : peak;
    float total = 0;
    for (size_t i = 0; i < rival_count; i++)
        total += expf(rivals[i] - peak);
    for (size_t i = 0; i < count; i++)
        scores[i] = expf(scores[i] - peak) / total;
}

static void run_route_weights(const struct run *run, const struct task *task, uint32_t first, uint32_t count)
{
    const size_t experts = task->inputs[0].width;
    const size_t choices = task->inputs[1].width;
    const bool renormalize = task->attributes[0] != 0;

    for (uint32_t row = first; row < first + count; row++) {
        const float *scores = place_row(&task->inputs[0], row);
        const int32_t *ids = place_row(&task->inputs[1], row);
        float *weights = place_row(&task->outputs[0], row);
        for (size_t k = 0; k < choices; k++)
            weights[k] = run_check_id(run, task, ids[k], experts) ? scores[ids[k]] : 0;
        share_out(weights, choices, renormalize ? weights : scores, renormalize ? choices : experts);
    }
}

static void run_weighted_sum(const struct run *run, const struct task *task, uint32_t first, uint32_t count)
{
    const size_t width = task->inputs[0].width;
    for (uint32_t row = first; row < first + count; row++) {
        const float *x = place_row(&task->inputs[0], row);
        const float *weights = place_row(&task->inputs[1], row);
        float *result = place_row(&task->outputs[0], row);
        run->kernels->scale(result, x, weights[0], width);
        for (size_t k = 1; k < task->inputs[0].vectors; k++)
            run->kernels->add_scaled(result, x + k * width, weights[k], width);
    }
}

const struct operation routing_operations[] = {
    {.standard = TENON_TOP_K, .run_rows = run_top_k},
    {.standard = TENON_SHORTLIST, .run_rows = run_shortlist},
    {.standard = TENON_ROUTE_WEIGHTS, .run_rows = run_route_weights},
    {.standard = TENON_WEIGHTED_SUM, .run_rows = run_weighted_sum},
    {0},
};
