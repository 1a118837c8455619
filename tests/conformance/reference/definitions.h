/* What the files of the reference share. */
#ifndef TENON_TESTS_CONFORMANCE_REFERENCE_DEFINITIONS_H
#define TENON_TESTS_CONFORMANCE_REFERENCE_DEFINITIONS_H

#include <stdbool.h>
#include <stddef.h>

#include "conformance/reference/reference.h"
#include "sdk/node.h"
#include "sdk/shape.h"

#define REFERENCE_MOST_INPUTS 6
#define REFERENCE_MOST_BLOCK_WEIGHTS 1024

/* One row of a node. Values on the node's rows, and the output, point at that row. */
struct row {
    const tenon_node *node;
    const tenon_step *step;
    uint32_t sequence;
    uint32_t number; /* among the step's rows */
    uint32_t index;  /* of its token in the sequence */
    uint32_t end;    /* of its span */
    bool is_first;   /* of the sequence's rows in this step */
    const void *inputs[REFERENCE_MOST_INPUTS];
    void *output;
};

struct definition {
    const char *op;
    bool (*compute)(const struct row *row); /* false for an id outside its table */
};

/* Each list ends in an entry without a name. */
extern const struct definition reference_rows[];
extern const struct definition reference_products[];
extern const struct definition reference_routing[];
extern const struct definition reference_elementwise[];
extern const struct definition reference_attention[];
extern const struct definition reference_recurrence[];

static inline size_t width_of(const struct row *row, uint32_t input)
{
    return tenon_shape_width(&row->node->inputs[input]->shape);
}

static inline size_t vectors_of(const struct row *row, uint32_t input)
{
    return tenon_shape_rows(&row->node->inputs[input]->shape);
}

static inline size_t elements_of(const struct row *row, uint32_t input)
{
    return tenon_shape_elements(&row->node->inputs[input]->shape);
}

static inline double attribute(const struct row *row, const char *name)
{
    return tenon_attribute_of(row->node, name);
}

static inline bool is_below(int32_t id, uint64_t bound)
{
    return id >= 0 && (uint64_t)id < bound;
}

/* Where row `index` of a weight starts. */
static inline const char *stored_row(const struct row *row, uint32_t input, size_t index)
{
    const tenon_type *type = row->node->inputs[input]->type;
    return (const char *)row->inputs[input] + index * (width_of(row, input) / type->block_weights) * type->block_bytes;
}

static inline double sum_of_squares(const float *x, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)x[i] * x[i];
    return sum;
}

#endif
