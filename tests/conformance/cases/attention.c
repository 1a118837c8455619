/* Rotary positions, and attention over a paged cache. */
#include <math.h>

#include "conformance/cases/layers.h"
#include "sdk/types/types.h"

#define MOST_PAIRS 128

struct rope {
    uint32_t heads;
    uint32_t size;
    uint32_t pairs;
    uint32_t axes;
    double magnitude;
};

static struct graph *rope_case(const struct rope *rope, bool adjacent)
{
    struct graph *graph = graph_create("rope of %u pairs in [%u, %u], %u axes, adjacent %d", rope->pairs, rope->heads,
                                       rope->size, rope->axes, adjacent);
    float frequencies[MOST_PAIRS];
    float axes[MOST_PAIRS];
    for (uint32_t j = 0; j < rope->pairs; j++) {
        frequencies[j] = powf(1e6F, -(float)j / (float)rope->pairs);
        axes[j] = (float)(j % rope->axes);
    }
    operand x = graph_floats(graph, TENON_SHAPE(rope->heads, rope->size));
    operand positions = draw_ids(graph, TENON_SHAPE(rope->axes), 300000);
    operand table = graph_weight(graph, TENON_SHAPE(rope->pairs), frequencies, 0);
    operand choice = rope->axes > 1 ? graph_weight(graph, TENON_SHAPE(rope->pairs), axes, 0) : &absent;
    graph_export(graph, NODE(graph, "rope/1", {x, positions, table, choice},
                             {{"adjacent", adjacent}, {"magnitude", rope->magnitude}}));
    graph->precision = PRECISION_ELEMENT;
    return graph;
}

enum {
    SINKS = 1 << 0,
    BOTH_WAYS = 1 << 1,   /* not causal */
    OUTPUT_ROWS = 1 << 2, /* the queries are on them */
    DEEP = 1 << 3,
    SHARP = 1 << 4,       /* scores whose exponentials would overflow */
    HUGE_VALUES = 1 << 5, /* beyond F16 */
    FORKED = 1 << 6,
    SEES_SPANS = 1 << 7,
    HAS_SPANS = 1 << 8
};

struct attention {
    uint32_t heads;
    uint32_t cached_heads;
    uint32_t key_size;
    uint32_t value_size;
    uint32_t window;
    uint32_t page_tokens;
    unsigned flags;
};

static double causality(const struct attention *a)
{
    if (a->flags & SEES_SPANS)
        return 2;
    return a->flags & BOTH_WAYS ? 0 : 1;
}

static struct graph *attention_case(const struct attention *a, uint32_t type)
{
    struct graph *graph =
        graph_create("attention %s, %u heads on [%u, %u, %u], window %u, pages of %u%s%s%s%s%s%s%s%s%s",
                     tenon_type_by_id(type)->name, a->heads, a->cached_heads, a->key_size, a->value_size, a->window,
                     a->page_tokens, a->flags & SINKS ? ", sinks" : "", a->flags & BOTH_WAYS ? ", not causal" : "",
                     a->flags & OUTPUT_ROWS ? ", output rows" : "", a->flags & DEEP ? ", deep" : "",
                     a->flags & SHARP ? ", sharp" : "", a->flags & HUGE_VALUES ? ", huge values" : "",
                     a->flags & FORKED ? ", forked" : "", a->flags & SEES_SPANS ? ", causal 2" : "",
                     a->flags & HAS_SPANS ? ", spans" : "");
    graph->scenario = a->flags & DEEP ? &deep_scenario : &paged_scenario;
    if (a->flags & FORKED)
        graph->scenario = &forked_scenario;
    graph->has_spans = a->flags & HAS_SPANS;
    graph->shows_states = true;
    graph->precision = type == TENON_TYPE_F32 ? PRECISION_SUM : PRECISION_HALF;
    if (a->flags & (SHARP | DEEP) && type == TENON_TYPE_F32)
        graph->precision = PRECISION_CHAIN;

    const uint32_t rows = a->flags & (OUTPUT_ROWS | DEEP) ? TENON_ROWS_OUTPUTS : TENON_ROWS_TOKENS;
    operand cache =
        graph_cache(graph, type, TENON_SHAPE(a->cached_heads, a->key_size, a->value_size), a->window, a->page_tokens);
    operand q = graph_import(graph, rows, TENON_SHAPE(a->heads, a->key_size), FILL_RANDOM, a->flags & SHARP ? 150 : 5);
    operand k = graph_floats(graph, TENON_SHAPE(a->cached_heads, a->key_size));
    operand v = graph_import(graph, TENON_ROWS_TOKENS, TENON_SHAPE(a->cached_heads, a->value_size), FILL_RANDOM,
                             a->flags & HUGE_VALUES ? 1e5F : 1);
    operand sinks =
        a->flags & SINKS ? graph_weight(graph, TENON_SHAPE(a->heads), NULL, a->flags & SHARP ? 150 : 5) : &absent;

    cache = NODE(graph, "cache_write/1", {cache, k, v}, .writes_state = true);
    graph_export(graph, NODE(graph, "attention/1", {q, cache, sinks},
                             {{"scale", 1 / sqrt(a->key_size)}, {"causal", causality(a)}, {"window", a->window}},
                             TENON_SHAPE(a->heads, a->value_size)));
    return graph;
}

/* As in an image encoder: the second layer's keys and values replace the first one's. */
static struct graph *rewritten_case(uint32_t type)
{
    struct graph *graph = graph_create("attention %s on a cache that is written twice", tenon_type_by_id(type)->name);
    graph->scenario = &prompt_scenario;
    graph->precision = type == TENON_TYPE_F32 ? PRECISION_CHAIN : PRECISION_HALF;
    const tenon_shape *heads = TENON_SHAPE(3, 72);
    operand cache = graph_cache(graph, type, TENON_SHAPE(3, 72, 72), 0, 64);
    operand x = graph_floats(graph, heads);
    for (int layer = 0; layer < 2; layer++) {
        operand k = graph_floats(graph, heads);
        operand v = graph_floats(graph, heads);
        cache = NODE(graph, "cache_write/1", {cache, k, v}, .writes_state = true);
        x = NODE(graph, "attention/1", {x, cache, &absent}, {{"scale", 1}, {"causal", 0}, {"window", 0}});
    }
    graph_export(graph, x);
    return graph;
}

/* The keys are awkward to round, and show in the plain layout. The export is only there because every case has one. */
static struct graph *rounding_case(uint32_t type, enum filling filling)
{
    struct graph *graph = graph_create("cache_write %s, filling %d", tenon_type_by_id(type)->name, filling);
    operand cache = graph_cache(graph, type, TENON_SHAPE(2, 75, 33), 0, 32);
    operand k = graph_import(graph, TENON_ROWS_TOKENS, TENON_SHAPE(2, 75), filling, 1e7F);
    operand v = graph_import(graph, TENON_ROWS_TOKENS, TENON_SHAPE(2, 33), FILL_RANDOM, 1e-5F);
    NODE(graph, "cache_write/1", {cache, k, v}, .writes_state = true);
    graph_export(graph, NODE(graph, "scale/1", {v}, {{"factor", 2}}));
    graph->shows_states = true;
    return graph;
}

void judge_attention(struct suite *suite)
{
    static const struct rope ropes[] = {
        {1, 2, 1, 1, 1},     {3, 20, 10, 1, 1.35}, {2, 128, 64, 1, 1},
        {5, 72, 13, 1, 0.8}, {2, 256, 32, 3, 1},   {1, 81, 40, 4, 1},
    };
    for (size_t i = 0; i < TENON_COUNT(ropes); i++) {
        suite_judge(suite, rope_case(&ropes[i], false));
        suite_judge(suite, rope_case(&ropes[i], true));
    }

    static const struct attention attentions[] = {
        {1, 1, 1, 1, 0, 32, 0},
        {2, 2, 16, 16, 0, 64, 0},
        {6, 2, 20, 20, 0, 96, SINKS},
        {4, 1, 64, 64, 128, 64, SINKS},
        {5, 1, 72, 72, 33, 32, 0},
        {2, 1, 80, 80, 0, 64, BOTH_WAYS},
        {2, 2, 96, 24, 1, 64, 0},
        {4, 2, 128, 128, 0, 64, 0},
        {8, 1, 256, 256, 0, 64, OUTPUT_ROWS},
        {2, 1, 512, 512, 100, 256, OUTPUT_ROWS},
        {7, 1, 24, 40, 5, 32, OUTPUT_ROWS | SINKS},
        {3, 3, 7, 33, 40, 160, BOTH_WAYS},
        {52, 1, 16, 8, 0, 64, OUTPUT_ROWS},
        {2, 1, 32, 32, 0, 64, HUGE_VALUES},
        {4, 2, 16, 16, 1000, 64, DEEP},
        {4, 2, 40, 24, 0, 64, FORKED},
        {2, 2, 32, 32, 50, 32, FORKED | BOTH_WAYS},
        {4, 2, 64, 64, 20, 64, SEES_SPANS | HAS_SPANS},
        {2, 1, 32, 32, 0, 32, SEES_SPANS | HAS_SPANS | OUTPUT_ROWS},
        {2, 1, 16, 16, 20, 64, SEES_SPANS},
        {2, 1, 16, 16, 0, 64, HAS_SPANS},
    };
    static const uint32_t types[] = {TENON_TYPE_F32, TENON_TYPE_F16, TENON_TYPE_Q8_0, TENON_TYPE_Q4_0};
    for (size_t t = 0; t < TENON_COUNT(types); t++) {
        for (size_t i = 0; i < TENON_COUNT(attentions); i++)
            suite_judge(suite, attention_case(&attentions[i], types[t]));
        suite_judge(suite, rounding_case(types[t], FILL_EXTREME));
        suite_judge(suite, rounding_case(types[t], FILL_TIES));
        suite_judge(suite, rounding_case(types[t], FILL_NAN));
    }
    suite_judge(suite, rewritten_case(TENON_TYPE_F32));
    suite_judge(suite, rewritten_case(TENON_TYPE_F16));
    suite_judge(suite, attention_case(&(struct attention){4, 2, 32, 32, 0, 64, SHARP}, TENON_TYPE_F32));
    suite_judge(suite, attention_case(&(struct attention){8, 2, 32, 32, 0, 64, SHARP | SINKS}, TENON_TYPE_F32));
    suite_judge(suite, attention_case(&(struct attention){4, 2, 16, 16, 0, 64, DEEP | SINKS}, TENON_TYPE_F32));
}
