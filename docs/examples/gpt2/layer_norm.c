/* An operation that the core has never heard of: weight · (x − mean) / √(variance + epsilon) + bias. */
#include "gpt2.h"

static tenon_status check_shapes(const tenon_node *node, tenon_shape *shape, tenon_fault *fault)
{
    *shape = node->inputs[0]->shape;
    if (node->input_count != 3 || shape->rank != 1 || !tenon_shape_equal(shape, &node->inputs[1]->shape) ||
        !tenon_shape_equal(shape, &node->inputs[2]->shape))
        return tenon_fail(fault, TENON_ERR_PLUGIN, "mend the plugin", "it needs three vectors of one length");
    return TENON_OK;
}

#ifndef KERNEL_ONLY
/* In standard operations, so that it runs on any device: an RMS norm of the centred vector. */
static tenon_value lower(tenon_graph *g, const tenon_node *node, const tenon_value *inputs)
{
    const uint64_t width = node->output->shape.dims[0];
    float *shares = g->source->api->allocate(g->source, width * sizeof *shares);
    for (uint64_t i = 0; shares && i < width; i++)
        shares[i] = -1 / (float)width;
    const tenon_linear minus_mean = {.matrix = tenon_constant(g, shares, TENON_SHAPE(1, width))};

    const tenon_value centred = tenon_add(g, inputs[0], tenon_matmul(g, inputs[0], minus_mean));
    return tenon_add(g, tenon_rms_norm(g, centred, inputs[1], (float)tenon_attribute_of(node, "epsilon")), inputs[2]);
}
#endif

/* In portable C, for the host. */
static void kernel(const tenon_kernel_call *call)
{
    const uint64_t width = call->node->output->shape.dims[0];
    const double epsilon = call->node->attributes[0].number;
    const float *x = call->inputs[0];
    const float *weight = call->inputs[1];
    const float *bias = call->inputs[2];
    float *y = call->output;
    for (uint32_t row = 0; row < call->row_count; row++, x += width, y += width) {
        double mean = 0;
        double variance = 0;
        for (uint64_t i = 0; i < width; i++)
            mean += x[i] / (double)width;
        for (uint64_t i = 0; i < width; i++)
            variance += (x[i] - mean) * (x[i] - mean) / (double)width;
        for (uint64_t i = 0; i < width; i++)
            y[i] = (float)((x[i] - mean) / sqrt(variance + epsilon)) * weight[i] + bias[i];
    }
}

const tenon_op layer_norm_op = {
    .size = sizeof(tenon_op),
    .name = "gpt2.layer_norm/1",
    .shape = check_shapes,
#ifndef KERNEL_ONLY
    .lower = lower,
#endif
    .kernel = kernel,
};
