/* Moving rows and parts of rows. */
#include <string.h>

#include "conformance/reference/definitions.h"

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

const struct definition reference_rows[] = {
    {"lookup/1", lookup},
    {"take_rows/1", take_rows},
    {"slice/1", slice},
    {0},
};
