/* The causal convolution and the delta rule. */
#include "conformance/cases/layers.h"

static struct graph *conv_case(uint32_t channels, uint32_t taps, const struct scenario *scenario)
{
    struct graph *graph = graph_create("causal_conv of %u channels, %u taps", channels, taps);
    graph->scenario = scenario;
    operand x = graph_floats(graph, TENON_SHAPE(channels));
    operand slot = graph_slot(graph, TENON_SHAPE(taps - 1, channels));
    graph_export(graph,
                 NODE(graph, "causal_conv/1", {x, slot, graph_weight(graph, TENON_SHAPE(channels, taps), NULL, 1)}));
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
    graph->scenario = d->scenario;
    const tenon_shape *keys = TENON_SHAPE(d->key_heads, d->key_size);
    operand q = graph_import(graph, TENON_ROWS_TOKENS, keys, FILL_RANDOM, d->spread);
    operand k = graph_import(graph, TENON_ROWS_TOKENS, keys, FILL_RANDOM, d->spread);
    operand v = graph_floats(graph, TENON_SHAPE(d->value_heads, d->value_size));
    operand decay = graph_import(graph, TENON_ROWS_TOKENS, TENON_SHAPE(d->value_heads), FILL_NEGATIVE, d->decay);
    operand beta = graph_import(graph, TENON_ROWS_TOKENS, TENON_SHAPE(d->value_heads), FILL_FRACTIONS, 1);
    operand slot = graph_slot(graph, TENON_SHAPE(d->value_heads, d->key_size, d->value_size));
    graph_export(graph, NODE(graph, "delta_rule/1", {q, k, v, decay, beta, slot}, {{"scale", 0.3}, {"epsilon", 1e-6}},
                             &v->shape));
    graph->shows_states = true;
    return graph;
}

enum twist { PLAIN, SHOWN_PARTS, SHARED_SLICE, LATER_READER, SLICED_HEADS, TWIST_COUNT };

static operand slice_heads(struct graph *graph, operand x, uint32_t start, uint32_t heads, uint32_t size)
{
    const uint32_t count = heads * size;
    operand part = NODE(graph, "slice/1", {x}, {{"start", start}, {"count", count}}, TENON_SHAPE(count));
    return graph_reshape(graph, part, TENON_SHAPE(heads, size));
}

/* A convolution, its activation and slices of that, on their way into the delta rule: a chain that tempts fusion. */
static struct graph *layer_case(enum twist twist)
{
    static const char *const names[] = {"", ", its parts shown", ", one slice read twice",
                                        ", the sliced value read later", ", a slice of each head"};
    struct graph *graph = graph_create("a layer of causal_conv and delta_rule%s", names[twist]);
    const uint32_t channels = 200;
    operand x = graph_floats(graph, TENON_SHAPE(channels));
    operand past = graph_slot(graph, TENON_SHAPE(3, channels));
    operand mixed = NODE(graph, "causal_conv/1", {x, past, graph_weight(graph, TENON_SHAPE(channels, 4), NULL, 1)});
    operand all = NODE(graph, "silu/1", {mixed});

    operand q = slice_heads(graph, all, 3, 2, 12);
    operand k = twist == SHARED_SLICE ? q : slice_heads(graph, all, 30, 2, 12);
    operand v = twist == SLICED_HEADS ? NODE(graph, "slice/1", {graph_reshape(graph, all, TENON_SHAPE(4, 50))},
                                             {{"start", 9}, {"count", 35}}, TENON_SHAPE(4, 35))
                                      : slice_heads(graph, all, 60, 4, 35);
    if (twist == LATER_READER) /* which might work in place */
        graph_export(graph, NODE(graph, "sigmoid/1", {NODE(graph, "gelu/1", {all})}));
    if (twist == SHOWN_PARTS) {
        graph_export(graph, mixed);
        graph_export(graph, k);
    }

    operand decay = graph_import(graph, TENON_ROWS_TOKENS, TENON_SHAPE(4), FILL_NEGATIVE, 0.5F);
    operand beta = graph_import(graph, TENON_ROWS_TOKENS, TENON_SHAPE(4), FILL_FRACTIONS, 1);
    operand slot = graph_slot(graph, TENON_SHAPE(4, 12, 35));
    graph_export(graph, NODE(graph, "delta_rule/1", {q, k, v, decay, beta, slot}, {{"scale", 0.3}, {"epsilon", 1e-6}},
                             &v->shape));
    graph->scenario = &prompt_scenario;
    return graph;
}

void judge_recurrence(struct suite *suite)
{
    suite_judge(suite, conv_case(1, 2, &ragged_scenario));
    suite_judge(suite, conv_case(37, 4, &paged_scenario));
    suite_judge(suite, conv_case(1100, 4, &ragged_scenario));
    suite_judge(suite, conv_case(64, 9, &ragged_scenario));
    suite_judge(suite, conv_case(50, 4, &forked_scenario));
    suite_judge(suite, conv_case(600, 4, &guessed_scenario));
    suite_judge(suite, conv_case(40, 2, &guessed_scenario));

    static const struct delta deltas[] = {
        {1, 1, 1, 1, 1, 1, &ragged_scenario},        {2, 6, 16, 16, 1, 0.02F, &paged_scenario},
        {3, 3, 20, 72, 50, 200, &ragged_scenario},   {1, 2, 33, 7, 1e-3F, 0.5F, &prompt_scenario},
        {2, 4, 128, 128, 1, 0.5F, &ragged_scenario}, {1, 2, 16, 40, 1, 0.1F, &forked_scenario},
        {2, 4, 16, 40, 1, 0.1F, &guessed_scenario},  {1, 2, 128, 128, 1, 0.5F, &guessed_scenario},
    };
    for (size_t i = 0; i < TENON_COUNT(deltas); i++)
        suite_judge(suite, delta_case(&deltas[i]));
    for (enum twist twist = PLAIN; twist < TWIST_COUNT; twist++)
        suite_judge(suite, layer_case(twist));
}
