/* Activations, arithmetic and norms. */
#include "conformance/cases/layers.h"

struct inputs {
    const char *name;
    uint64_t vectors;
    uint64_t width;
    enum filling filling;
    float spread;
};

static const struct inputs all_inputs[] = {
    {"one element", 1, 1, FILL_RANDOM, 3},    {"odd sizes", 3, 37, FILL_RANDOM, 12},
    {"wide", 1, 2053, FILL_RANDOM, 100},      {"small", 4, 64, FILL_RANDOM, 0.01F},
    {"extreme", 2, 130, FILL_EXTREME, 1e15F},
};

static struct graph *begin(const char *op, const char *detail, const struct inputs *inputs, operand *x)
{
    struct graph *graph = graph_create("%s%s, %s", op, detail, inputs->name);
    *x = graph_import(graph, TENON_ROWS_TOKENS, TENON_SHAPE(inputs->vectors, inputs->width), inputs->filling,
                      inputs->spread);
    graph->precision = PRECISION_ELEMENT;
    return graph;
}

static struct graph *unary_case(const char *op, tenon_attribute attribute, const struct inputs *inputs)
{
    operand x = NULL;
    struct graph *graph = begin(op, "", inputs, &x);
    graph_export(graph, NODE(graph, op, {x}, {attribute}));
    return graph;
}

static struct graph *gating_case(uint32_t kind, const struct inputs *inputs)
{
    operand gate = NULL;
    struct graph *graph = begin(gating_name(kind), "", inputs, &gate);
    graph_export(graph,
                 gating(graph, kind, gate, graph_import(graph, TENON_ROWS_TOKENS, &gate->shape, FILL_RANDOM, 3)));
    return graph;
}

enum partner { SAME_SHAPE, ITSELF, NUMBER_PER_VECTOR, WEIGHT_VECTOR, WEIGHT_NUMBER, PARTNER_COUNT };

static struct graph *arithmetic_case(const char *op, enum partner partner, const struct inputs *inputs)
{
    static const char *const details[] = {" with a value", " with itself", " with a number for each vector",
                                          " with a weight", " with one number"};
    operand a = NULL;
    struct graph *graph = begin(op, details[partner], inputs, &a);
    operand b = a;
    if (partner == SAME_SHAPE || partner == NUMBER_PER_VECTOR)
        b = graph_floats(graph, TENON_SHAPE(inputs->vectors, partner == SAME_SHAPE ? inputs->width : 1));
    if (partner == WEIGHT_VECTOR || partner == WEIGHT_NUMBER)
        b = graph_weight(graph, TENON_SHAPE(partner == WEIGHT_VECTOR ? inputs->width : 1), NULL, 2);
    graph_export(graph, NODE(graph, op, {a, b}));
    return graph;
}

static struct graph *norm_case(bool weighted, const struct inputs *inputs)
{
    operand x = NULL;
    struct graph *graph = begin("rms_norm/1", weighted ? " with a weight" : "", inputs, &x);
    graph_export(graph, rms_norm(graph, x, weighted));
    return graph;
}

static struct graph *clamp_case(const struct inputs *inputs)
{
    operand x = NULL;
    struct graph *graph = begin("clamp/1", "", inputs, &x);
    graph_export(graph, NODE(graph, "clamp/1", {x}, {{"low", -2.5}, {"high", 0.00390625}}));
    graph->precision = PRECISION_EXACT;
    return graph;
}

/* The shift makes the mean matter. */
static struct graph *layer_norm_case(bool weighted, const struct inputs *inputs)
{
    operand x = NULL;
    struct graph *graph = begin("layer_norm/1", weighted ? " with a weight and a bias" : "", inputs, &x);
    const float shift = inputs->filling == FILL_RANDOM ? 3 * inputs->spread : 0;
    x = NODE(graph, "add/1", {x, graph_weight(graph, TENON_SHAPE(1), &shift, 0)});
    operand weight = weighted ? graph_weight(graph, TENON_SHAPE(inputs->width), NULL, 2) : &absent;
    operand bias = weighted ? graph_weight(graph, TENON_SHAPE(inputs->width), NULL, 1) : &absent;
    graph_export(graph, NODE(graph, "layer_norm/1", {x, weight, bias}, {{"epsilon", 1e-6}}));
    graph->precision = PRECISION_SUM;
    return graph;
}

void judge_elementwise(struct suite *suite)
{
    static const char *const plain[] = {"sigmoid/1", "silu/1", "gelu/1", "exact_gelu/1", "softplus/1"};
    for (const struct inputs *inputs = all_inputs; inputs < all_inputs + TENON_COUNT(all_inputs); inputs++) {
        for (size_t i = 0; i < TENON_COUNT(plain); i++)
            suite_judge(suite, unary_case(plain[i], (tenon_attribute){0}, inputs));
        suite_judge(suite, unary_case("scale/1", (tenon_attribute){"factor", -0.3}, inputs));
        suite_judge(suite, unary_case("softcap/1", (tenon_attribute){"cap", 30}, inputs));
        for (uint32_t kind = 0; kind < GATING_COUNT; kind++)
            suite_judge(suite, gating_case(kind, inputs));
        for (enum partner partner = 0; partner < PARTNER_COUNT; partner++) {
            suite_judge(suite, arithmetic_case("add/1", partner, inputs));
            suite_judge(suite, arithmetic_case("mul/1", partner, inputs));
        }
        suite_judge(suite, norm_case(false, inputs));
        suite_judge(suite, norm_case(true, inputs));
        suite_judge(suite, layer_norm_case(false, inputs));
        suite_judge(suite, layer_norm_case(true, inputs));
        suite_judge(suite, clamp_case(inputs));
    }
}
