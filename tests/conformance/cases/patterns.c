/* Graphs of many nodes, in which fusing, reordering and reusing memory can go wrong. */
#include "conformance/cases/layers.h"
#include "support/random.h"

#define WIDTH 24
#define HEAD_SIZE 12
#define EXPERTS 6
#define CHOICES 2
#define RANDOM_GRAPHS 150
#define RANDOM_MOVES 14

static operand project(struct graph *graph, operand x, uint64_t outputs)
{
    return matmul(graph, x, draw_projection(graph, TENON_SHAPE(outputs, tenon_shape_width(&x->shape))), false);
}

static operand rope(struct graph *graph, operand x, operand positions, operand frequencies, double magnitude)
{
    return NODE(graph, "rope/1", {x, positions, frequencies, &absent}, {{"adjacent", 0}, {"magnitude", magnitude}});
}

static operand project_heads(struct graph *graph, operand x, uint64_t heads)
{
    return graph_reshape(graph, project(graph, x, heads * HEAD_SIZE), TENON_SHAPE(heads, HEAD_SIZE));
}

static operand attend(struct graph *graph, operand x, operand q, operand cache, uint32_t window)
{
    operand mixed =
        NODE(graph, "attention/1", {q, cache, &absent}, {{"scale", 0.2}, {"causal", 1}, {"window", window}});
    return NODE(graph, "add/1", {x, project(graph, graph_reshape(graph, mixed, TENON_SHAPE(4 * HEAD_SIZE)), WIDTH)});
}

static operand feed_forward(struct graph *graph, operand x)
{
    operand h = rms_norm(graph, x, true);
    operand gate = project(graph, h, 40);
    operand up = project(graph, h, 40);
    return NODE(graph, "add/1", {x, project(graph, gating(graph, 0, gate, up), WIDTH)});
}

/* A windowed block, a full one, and a third that reads the second's cache on the output rows alone. */
static struct graph *transformer_case(void)
{
    struct graph *graph = graph_create("three transformer blocks");
    graph->scenario = &paged_scenario;
    graph->precision = PRECISION_CHAIN;
    operand positions = draw_ids(graph, TENON_SHAPE(1), 500);
    operand frequencies = graph_weight(graph, TENON_SHAPE(HEAD_SIZE / 2), NULL, 1);
    operand table = graph_weight(graph, TENON_SHAPE(50, WIDTH), NULL, 1);
    operand x = NODE(graph, "lookup/1", {table, draw_ids(graph, &(tenon_shape){0}, 50)}, .shape = TENON_SHAPE(WIDTH));

    operand cache = NULL;
    for (uint32_t block = 0; block < 2; block++) {
        const uint32_t window = block == 0 ? 20 : 0;
        operand h = rms_norm(graph, x, true);
        operand q = rope(graph, rms_norm(graph, project_heads(graph, h, 4), true), positions, frequencies, 1);
        operand k = rope(graph, project_heads(graph, h, 2), positions, frequencies, 1 + block / 4.0);
        operand v = project_heads(graph, h, 2);
        cache = graph_cache(graph, TENON_TYPE_F32, TENON_SHAPE(2, HEAD_SIZE, HEAD_SIZE), window, 64);
        cache = NODE(graph, "cache_write/1", {cache, k, v}, .writes_state = true);
        x = feed_forward(graph, attend(graph, x, q, cache, window));
    }

    x = take_outputs(graph, x);
    operand q = project_heads(graph, rms_norm(graph, x, true), 4);
    q = rope(graph, q, take_outputs(graph, positions), frequencies, 1);
    graph_export(graph, project(graph, rms_norm(graph, attend(graph, x, q, cache, 0), false), 50));
    return graph;
}

static struct graph *experts_case(uint32_t kind)
{
    struct graph *graph = graph_create("a mixture of experts with %s", gating_name(kind));
    graph->scenario = &prompt_scenario;
    graph->precision = PRECISION_CHAIN;
    operand x = graph_floats(graph, TENON_SHAPE(WIDTH));
    operand scores = graph_floats(graph, TENON_SHAPE(EXPERTS));
    operand h = rms_norm(graph, x, true);
    operand ids = NODE(graph, "top_k/1", {scores}, {{"k", CHOICES}}, TENON_SHAPE(CHOICES), .gives_ids = true);
    operand shares = NODE(graph, "route_weights/1", {scores, ids}, {{"renormalize", kind % 2}}, TENON_SHAPE(CHOICES));
    operand gate = expert_matmul(graph, h, draw_projection(graph, TENON_SHAPE(EXPERTS, 20, WIDTH)), ids, true);
    operand opening = NODE(graph, "sigmoid/1", {project(graph, h, 1)});
    operand up = expert_matmul(graph, h, draw_projection(graph, TENON_SHAPE(EXPERTS, 20, WIDTH)), ids, true);
    operand inner = gating(graph, kind, gate, up);
    operand down = expert_matmul(graph, inner, draw_projection(graph, TENON_SHAPE(EXPERTS, WIDTH, 20)), ids, true);
    operand routed = NODE(graph, "weighted_sum/1", {down, shares}, .shape = TENON_SHAPE(WIDTH));
    operand shared = NODE(graph, "mul/1", {project(graph, h, WIDTH), opening});
    graph_export(graph, NODE(graph, "add/1", {x, NODE(graph, "add/1", {routed, shared})}));
    return graph;
}

/* Values of WIDTH elements, from which a random graph grows. */
struct growth {
    struct graph *graph;
    operand values[MOST_OPERANDS];
    uint32_t count;
    operand ids[2];
    operand frequencies[2];
};

static uint32_t roll(const struct growth *growth, uint32_t bound)
{
    return random_below(&growth->graph->seed, bound);
}

static operand keep(struct growth *growth, operand value)
{
    return growth->values[growth->count++] = value;
}

/* Mostly a recent value, seen as `vectors` vectors. */
static operand pick(const struct growth *growth, uint64_t vectors)
{
    const uint32_t reach = roll(growth, 4) == 0 || growth->count < 3 ? growth->count : 3;
    operand value = growth->values[growth->count - 1 - roll(growth, reach)];
    return graph_reshape(growth->graph, value, TENON_SHAPE(vectors, WIDTH / vectors));
}

/* Dense or routed, as `way` says. */
static operand grow_product(struct growth *growth, operand x, uint32_t way)
{
    struct graph *graph = growth->graph;
    if (way < 3) {
        const uint64_t width = way == 0 ? WIDTH / 2 : WIDTH;
        x = graph_reshape(graph, x, TENON_SHAPE(WIDTH / width, width));
        return keep(growth, matmul(graph, x, draw_projection(graph, TENON_SHAPE(width, width)), roll(growth, 4) == 0));
    }
    x = graph_reshape(graph, x, way == 3 ? TENON_SHAPE(WIDTH) : TENON_SHAPE(CHOICES, WIDTH / CHOICES));
    operand matrix = draw_projection(graph, TENON_SHAPE(EXPERTS, WIDTH / CHOICES, tenon_shape_width(&x->shape)));
    return keep(growth, expert_matmul(graph, x, matrix, growth->ids[roll(growth, 4) == 0], false));
}

static void grow(struct growth *growth)
{
    struct graph *graph = growth->graph;
    const uint64_t vectors = 1 + roll(growth, 3);
    const uint32_t way = roll(growth, 5);
    operand a = pick(growth, vectors);
    operand b = pick(growth, vectors);

    switch (roll(growth, 7)) {
    case 0:
        grow_product(growth, a, way);
        break;
    case 1: {
        operand gate = graph_reshape(graph, grow_product(growth, a, way), &a->shape);
        const bool alike = roll(growth, 4) > 0;
        operand up = graph_reshape(graph, grow_product(growth, alike ? a : b, alike ? way : (way + 1) % 5), &a->shape);
        keep(growth, NODE(graph, "softcap/1", {keep(growth, gating(graph, way, gate, up))}, {{"cap", 2}}));
        break;
    }
    case 2:
        a = graph_reshape(graph, grow_product(growth, a, way), &a->shape);
        keep(growth, roll(growth, 2) ? NODE(graph, "add/1", {a, b}) : NODE(graph, "add/1", {b, a}));
        break;
    case 3:
        keep(growth, NODE(graph, "add/1", {a, b}));
        break;
    case 4:
        keep(growth, NODE(graph, "mul/1", {a, keep(growth, NODE(graph, "sigmoid/1", {b}))}));
        break;
    case 5:
        keep(growth, rope(graph, a, growth->ids[way % 2], growth->frequencies[way / 2 % 2], way == 4 ? 0.5 : 1));
        break;
    default:
        keep(growth, rms_norm(graph, a, way % 2));
        break;
    }
}

static struct graph *random_case(uint32_t number)
{
    struct graph *graph = graph_create("random graph %u", number);
    struct growth growth = {.graph = graph};
    graph->precision = PRECISION_CHAIN;
    for (size_t i = 0; i < 2; i++) {
        keep(&growth, graph_floats(graph, TENON_SHAPE(WIDTH)));
        growth.ids[i] = draw_ids(graph, TENON_SHAPE(CHOICES), EXPERTS);
        growth.frequencies[i] = graph_weight(graph, TENON_SHAPE(3), NULL, 1);
    }
    for (uint32_t move = 0; move < RANDOM_MOVES; move++)
        grow(&growth);
    for (uint32_t i = 0; i < growth.count; i++) {
        if (i + 2 >= growth.count || roll(&growth, 6) == 0)
            graph_export(graph, growth.values[i]);
    }
    return graph;
}

void judge_patterns(struct suite *suite)
{
    suite_judge(suite, transformer_case());
    for (uint32_t kind = 0; kind < GATING_COUNT; kind++)
        suite_judge(suite, experts_case(kind));
    for (uint32_t number = 0; number < RANDOM_GRAPHS; number++)
        suite_judge(suite, random_case(number));
}
