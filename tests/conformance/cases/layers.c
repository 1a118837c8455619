#include "conformance/cases/layers.h"

#include <math.h>

#include "sdk/types/types.h"

/* Three weights in four bytes: a scale, and a signed byte for each. */
static void decode_triples(const void *blocks, uint64_t block_count, float *weights)
{
    const int8_t *bytes = blocks;
    for (uint64_t block = 0; block < block_count; block++, bytes += 4) {
        for (int i = 1; i < 4; i++)
            *weights++ = (float)(bytes[0] * bytes[i]) / 2048;
    }
}

const tenon_type *matrix_type_at(uint32_t index)
{
    static const tenon_type triples = {sizeof triples, 1000001, "TRIPLES", 3, 4, decode_triples};
    if (tenon_type_at(index))
        return tenon_type_at(index);
    return tenon_type_at(index - 1) ? &triples : NULL;
}

enum precision precision_of(const tenon_type *type)
{
    if (type->id == TENON_TYPE_F32)
        return PRECISION_SUM;
    return type->id == TENON_TYPE_F16 || type->id == TENON_TYPE_BF16 ? PRECISION_HALF : PRECISION_BYTES;
}

operand draw_ids(struct graph *graph, const tenon_shape *shape, uint32_t bound)
{
    return graph_import(graph, TENON_ROWS_TOKENS, shape, FILL_IDS, (float)bound);
}

operand draw_activations(struct graph *graph, const tenon_shape *shape)
{
    return graph_import(graph, TENON_ROWS_TOKENS, shape, FILL_BYTES, 1 / sqrtf((float)tenon_shape_width(shape)));
}

operand draw_projection(struct graph *graph, const tenon_shape *shape)
{
    return graph_weight(graph, shape, NULL, sqrtf(3 / (float)tenon_shape_width(shape)));
}

operand matmul(struct graph *graph, operand x, operand matrix, bool biased)
{
    const uint64_t outputs = matrix->shape.dims[0];
    operand bias = biased ? graph_weight(graph, TENON_SHAPE(outputs), NULL, 1) : &absent;
    tenon_shape shape = x->shape;
    shape.dims[shape.rank - 1] = outputs;
    return NODE(graph, "matmul/1", {x, matrix, bias}, .shape = &shape);
}

operand expert_matmul(struct graph *graph, operand x, operand matrix, operand ids, bool biased)
{
    const uint64_t *dims = matrix->shape.dims;
    operand bias = biased ? graph_weight(graph, TENON_SHAPE(dims[0], dims[1]), NULL, 1) : &absent;
    return NODE(graph, "expert_matmul/1", {x, matrix, ids, bias}, .shape = TENON_SHAPE(ids->shape.dims[0], dims[1]));
}

operand take_outputs(struct graph *graph, operand x)
{
    operand ids = graph_import(graph, TENON_ROWS_OUTPUTS, &(tenon_shape){0}, FILL_OUTPUT_ROWS, 0);
    return NODE(graph, "take_rows/1", {x, ids}, .gives_ids = x->type->id == TENON_TYPE_I32);
}

operand rms_norm(struct graph *graph, operand x, bool weighted)
{
    operand weight = weighted ? graph_weight(graph, TENON_SHAPE(tenon_shape_width(&x->shape)), NULL, 2) : &absent;
    return NODE(graph, "rms_norm/1", {x, weight}, {{"epsilon", 1e-5}});
}

const char *gating_name(uint32_t kind)
{
    static const char *const names[GATING_COUNT] = {"swiglu/1", "geglu/1", "clamped_swiglu/1"};
    return names[kind % GATING_COUNT];
}

operand gating(struct graph *graph, uint32_t kind, operand gate, operand up)
{
    if (kind % GATING_COUNT == GATING_COUNT - 1)
        return NODE(graph, gating_name(kind), {gate, up}, {{"alpha", 1.702}, {"limit", 1.5}});
    return NODE(graph, gating_name(kind), {gate, up});
}
