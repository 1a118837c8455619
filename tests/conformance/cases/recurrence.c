/* The causal convolution and the delta rule. */
#include "conformance/cases/layers.h"

static struct graph *conv_case(uint32_t channels, uint32_t taps, const struct scenario *scenario)
{
    struct graph *graph = graph_create("causal_conv of %u channels, %u taps", channels, taps);
    operand x = graph_floats(graph, TENON_SHAPE(channels));
    operand slot = graph_slot(graph, TENON_SHAPE(taps - 1, channels));
    graph_export(graph,
                 NODE(graph, "causal_conv/1", {x, slot, graph_weight(graph, TENON_SHAPE(channels, taps), NULL, 1)}));
    graph->scenario = scenario;
    graph->shows_states = true;
    return graph;
}

struct delta {
    uint32_t key_heads;
    uint32_t value_heads;
    uint32_t key_size;
    uint32_t value_size;
    float spread; /* of queries and keys */
    float decay;  /* the fastest */
    const struct scenario *scenario;
};

static struct graph *delta_case(const struct delta *d)
{
    struct graph *graph = graph_create("delta_rule of %u heads on [%u, %u, %u]", d->key_heads, d->value_heads,
                                       d->key_size, d->value_size);
    const tenon_shape *keys = TENON_SHAPE(d->key_heads, d->key_size);
    operand q = graph_import(graph, TENON_ROWS_TOKENS, keys, FILL_RANDOM, d->spread);
    operand k = graph_import(graph, TENON_ROWS_TOKENS, keys, FILL_RANDOM, d->spread);
    operand v = graph_floats(graph, TENON_SHAPE(d->value_heads, d->value_size));
    operand decay = graph_import(graph, TENON_ROWS_TOKENS, TENON_SHAPE(d->value_heads), FILL_NEGATIVE, d->decay);
    operand beta = graph_import(graph, TENON_ROWS_TOKENS, TENON_SHAPE(d->value_heads), FILL_FRACTIONS, 1);
    operand slot = graph_slot(graph, TENON_SHAPE(d->value_heads, d->key_size, d->value_size));
    graph_export(graph, NODE(graph, "delta_rule/1", {q, k, v, decay, beta, slot}, {{"scale", 0.3}, {"epsilon", 1e-6}},
                             &v->shape));
    graph->scenario = d->scenario;
    graph->shows_states = true;
    return graph;
}

void judge_recurrence(struct suite *suite)
{
    suite_judge(suite, conv_case(1, 2, &ragged_scenario));
    suite_judge(suite, conv_case(37, 4, &paged_scenario));
    suite_judge(suite, conv_case(1100, 4, &ragged_scenario));
    suite_judge(suite, conv_case(64, 9, &ragged_scenario));
    suite_judge(suite, conv_case(50, 4, &forked_scenario));

    static const struct delta deltas[] = {
        {1, 1, 1, 1, 1, 1, &ragged_scenario},        {2, 6, 16, 16, 1, 0.02F, &paged_scenario},
        {3, 3, 20, 72, 50, 200, &ragged_scenario},   {1, 2, 33, 7, 1e-3F, 0.5F, &prompt_scenario},
        {2, 4, 128, 128, 1, 0.5F, &ragged_scenario}, {1, 2, 16, 40, 1, 0.1F, &forked_scenario},
    };
    for (size_t i = 0; i < TENON_COUNT(deltas); i++)
        suite_judge(suite, delta_case(&deltas[i]));
}
