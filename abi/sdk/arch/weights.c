#include "sdk/arch/weights.h"

#include <stdio.h>

#include "sdk/arch/names.h"
#include "sdk/shape.h"

static tenon_name full_name(const tenon_part *part, const char *stem, const char *suffix)
{
    return tenon_print_name("%s%s%s", part->prefix, stem, suffix);
}

tenon_part tenon_top_level(tenon_graph *g)
{
    g->api->scope(g, "");
    return (tenon_part){.graph = g};
}

tenon_part tenon_block(tenon_graph *g, uint32_t index)
{
    char scope[32];
    snprintf(scope, sizeof scope, "block %u", index);
    g->api->scope(g, scope);
    g->api->layer(g, index);

    tenon_part part = {.graph = g};
    snprintf(part.prefix, sizeof part.prefix, "blk.%u.", index);
    return part;
}

static tenon_value load(const tenon_part *part, const char *stem, const char *suffix, const tenon_shape *shape,
                        uint32_t flags)
{
    return part->graph->api->weight(part->graph, full_name(part, stem, suffix).text, shape, flags);
}

tenon_value tenon_load(const tenon_part *part, const char *name, const tenon_shape *shape, uint32_t flags)
{
    return load(part, name, "", shape, flags);
}

static const tenon_tensor *find_weight(const tenon_part *part, const char *stem)
{
    return tenon_find_tensor(part->graph->source, full_name(part, stem, ".weight").text);
}

bool tenon_has_weight(const tenon_part *part, const char *stem)
{
    return find_weight(part, stem) != NULL;
}

tenon_value tenon_load_vector(const tenon_part *part, const char *stem, uint64_t length)
{
    return load(part, stem, ".weight", TENON_SHAPE(length), TENON_WEIGHT_F32);
}

static tenon_linear load_linear(const tenon_part *part, const char *stem, const tenon_shape *shape)
{
    tenon_shape bias_shape = *shape;
    bias_shape.rank--;
    tenon_linear linear;
    linear.matrix = load(part, stem, ".weight", shape, 0);
    linear.bias =
        load(part, stem, ".bias", &bias_shape, TENON_WEIGHT_F32 | (part->needs_biases ? 0 : TENON_WEIGHT_OPTIONAL));
    return linear;
}

tenon_linear tenon_load_linear(const tenon_part *part, const char *stem, uint64_t outputs, uint64_t inputs)
{
    return load_linear(part, stem, TENON_SHAPE(outputs, inputs));
}

tenon_linear tenon_load_expert_linear(const tenon_part *part, const char *stem, uint64_t experts, uint64_t outputs,
                                      uint64_t inputs)
{
    return load_linear(part, stem, TENON_SHAPE(experts, outputs, inputs));
}

uint64_t tenon_weight_dim(const tenon_part *part, const char *stem, uint32_t axis)
{
    const tenon_tensor *tensor = find_weight(part, stem);
    return tensor && axis < tensor->shape.rank ? tensor->shape.dims[axis] : 1;
}
