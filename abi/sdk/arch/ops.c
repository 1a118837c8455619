#include "sdk/arch/ops.h"

#include "sdk/fault.h"
#include "sdk/shape.h"

static tenon_value unary(tenon_graph *g, const char *op, tenon_value x)
{
    return g->api->apply(g, op, &x, 1, NULL, 0);
}

static tenon_value unary_with(tenon_graph *g, const char *op, tenon_value x, const char *attribute, double number)
{
    return g->api->apply(g, op, &x, 1, &(tenon_attribute){attribute, number}, 1);
}

static tenon_value binary(tenon_graph *g, const char *op, tenon_value a, tenon_value b)
{
    return g->api->apply(g, op, (tenon_value[]){a, b}, 2, NULL, 0);
}

static tenon_value ternary(tenon_graph *g, const char *op, tenon_value a, tenon_value b, tenon_value c)
{
    return g->api->apply(g, op, (tenon_value[]){a, b, c}, 3, NULL, 0);
}

static uint64_t row_elements(const tenon_graph *g, tenon_value x)
{
    const tenon_operand *operand = g->api->describe(g, x);
    return operand ? tenon_shape_elements(&operand->shape) : 0;
}

tenon_value tenon_tokens(tenon_graph *g)
{
    return g->api->input(g, "tokens", &(tenon_shape){0});
}

tenon_value tenon_positions(tenon_graph *g, uint32_t axes)
{
    return g->api->input(g, "positions", TENON_SHAPE(axes));
}

tenon_value tenon_feed(tenon_graph *g, const char *name, uint32_t type, const tenon_shape *shape)
{
    return g->api->feed(g, name, type, shape, TENON_ROWS_TOKENS);
}

tenon_value tenon_constant(tenon_graph *g, const float *numbers, const tenon_shape *shape)
{
    return g->api->constant(g, numbers, shape);
}

void tenon_output(tenon_graph *g, const char *name, tenon_value value)
{
    g->api->output(g, name, value);
}

tenon_value tenon_split_heads(tenon_graph *g, tenon_value x, uint32_t heads)
{
    return g->api->reshape(g, x, TENON_SHAPE(heads, heads > 0 ? row_elements(g, x) / heads : 0));
}

tenon_value tenon_merge_heads(tenon_graph *g, tenon_value x)
{
    return g->api->reshape(g, x, TENON_SHAPE(row_elements(g, x)));
}

tenon_value tenon_lookup(tenon_graph *g, tenon_value table, tenon_value ids)
{
    return binary(g, "lookup/1", table, ids);
}

tenon_value tenon_take_rows(tenon_graph *g, tenon_value x, tenon_value ids)
{
    return binary(g, "take_rows/1", x, ids);
}

tenon_value tenon_slice(tenon_graph *g, tenon_value x, uint64_t start, uint64_t count)
{
    const tenon_attribute attributes[] = {{"start", (double)start}, {"count", (double)count}};
    return g->api->apply(g, "slice/1", &x, 1, attributes, TENON_COUNT(attributes));
}

tenon_value tenon_matmul(tenon_graph *g, tenon_value x, tenon_linear linear)
{
    return ternary(g, "matmul/1", x, linear.matrix, linear.bias);
}

tenon_value tenon_expert_matmul(tenon_graph *g, tenon_value x, tenon_linear experts, tenon_value ids)
{
    const tenon_value inputs[] = {x, experts.matrix, ids, experts.bias};
    return g->api->apply(g, "expert_matmul/1", inputs, TENON_COUNT(inputs), NULL, 0);
}

tenon_value tenon_top_k(tenon_graph *g, tenon_value scores, uint32_t k)
{
    return unary_with(g, "top_k/1", scores, "k", k);
}

tenon_value tenon_route_weights(tenon_graph *g, tenon_value scores, tenon_value ids, bool renormalize)
{
    const tenon_attribute attribute = {"renormalize", renormalize};
    return g->api->apply(g, "route_weights/1", (tenon_value[]){scores, ids}, 2, &attribute, 1);
}

tenon_value tenon_weighted_sum(tenon_graph *g, tenon_value x, tenon_value weights)
{
    return binary(g, "weighted_sum/1", x, weights);
}

tenon_value tenon_add(tenon_graph *g, tenon_value a, tenon_value b)
{
    return binary(g, "add/1", a, b);
}

tenon_value tenon_mul(tenon_graph *g, tenon_value a, tenon_value b)
{
    return binary(g, "mul/1", a, b);
}

tenon_value tenon_scale(tenon_graph *g, tenon_value x, float factor)
{
    return unary_with(g, "scale/1", x, "factor", factor);
}

tenon_value tenon_sigmoid(tenon_graph *g, tenon_value x)
{
    return unary(g, "sigmoid/1", x);
}

tenon_value tenon_silu(tenon_graph *g, tenon_value x)
{
    return unary(g, "silu/1", x);
}

tenon_value tenon_gelu(tenon_graph *g, tenon_value x)
{
    return unary(g, "gelu/1", x);
}

tenon_value tenon_exact_gelu(tenon_graph *g, tenon_value x)
{
    return unary(g, "exact_gelu/1", x);
}

tenon_value tenon_clamp(tenon_graph *g, tenon_value x, float low, float high)
{
    const tenon_attribute attributes[] = {{"low", low}, {"high", high}};
    return g->api->apply(g, "clamp/1", &x, 1, attributes, TENON_COUNT(attributes));
}

tenon_value tenon_softplus(tenon_graph *g, tenon_value x)
{
    return unary(g, "softplus/1", x);
}

tenon_value tenon_softcap(tenon_graph *g, tenon_value x, float cap)
{
    return unary_with(g, "softcap/1", x, "cap", cap);
}

tenon_value tenon_swiglu(tenon_graph *g, tenon_value gate, tenon_value up)
{
    return binary(g, "swiglu/1", gate, up);
}

tenon_value tenon_geglu(tenon_graph *g, tenon_value gate, tenon_value up)
{
    return binary(g, "geglu/1", gate, up);
}

tenon_value tenon_clamped_swiglu(tenon_graph *g, tenon_value gate, tenon_value up, float alpha, float limit)
{
    const tenon_attribute attributes[] = {{"alpha", alpha}, {"limit", limit}};
    return g->api->apply(g, "clamped_swiglu/1", (tenon_value[]){gate, up}, 2, attributes, TENON_COUNT(attributes));
}

tenon_value tenon_rms_norm(tenon_graph *g, tenon_value x, tenon_value weight, float epsilon)
{
    return g->api->apply(g, "rms_norm/1", (tenon_value[]){x, weight}, 2, &(tenon_attribute){"epsilon", epsilon}, 1);
}

tenon_value tenon_layer_norm(tenon_graph *g, tenon_value x, tenon_value weight, tenon_value bias, float epsilon)
{
    const tenon_attribute attribute = {"epsilon", epsilon};
    return g->api->apply(g, "layer_norm/1", (tenon_value[]){x, weight, bias}, 3, &attribute, 1);
}

tenon_value tenon_rope(tenon_graph *g, tenon_value x, tenon_value positions, const tenon_rotation *rotation)
{
    const tenon_value inputs[] = {x, positions, rotation->frequencies, rotation->axes};
    const tenon_attribute attributes[] = {{"adjacent", rotation->adjacent}, {"magnitude", rotation->magnitude}};
    return g->api->apply(g, "rope/1", inputs, TENON_COUNT(inputs), attributes, TENON_COUNT(attributes));
}

tenon_value tenon_cache_write(tenon_graph *g, tenon_value cache, tenon_value k, tenon_value v)
{
    return ternary(g, "cache_write/1", cache, k, v);
}

tenon_value tenon_attention(tenon_graph *g, tenon_value q, tenon_value cache, const tenon_attention_settings *settings)
{
    const tenon_value inputs[] = {q, cache, settings->sinks};
    const int causal = settings->bidirectional ? 0 : 1 + settings->sees_own_span;
    const tenon_attribute attributes[] = {{"scale", settings->scale}, {"causal", causal}, {"window", settings->window}};
    return g->api->apply(g, "attention/1", inputs, TENON_COUNT(inputs), attributes, TENON_COUNT(attributes));
}

tenon_value tenon_causal_conv(tenon_graph *g, tenon_value x, tenon_value state, tenon_value weight)
{
    return ternary(g, "causal_conv/1", x, state, weight);
}

tenon_value tenon_delta_rule(tenon_graph *g, const tenon_delta_inputs *inputs, tenon_value state, float scale,
                             float epsilon)
{
    const tenon_value values[] = {inputs->q, inputs->k, inputs->v, inputs->decay, inputs->beta, state};
    const tenon_attribute attributes[] = {{"scale", scale}, {"epsilon", epsilon}};
    return g->api->apply(g, "delta_rule/1", values, TENON_COUNT(values), attributes, TENON_COUNT(attributes));
}
