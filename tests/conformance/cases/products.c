/* Every type of matrix, alone and in the patterns that a backend is likely to fuse. */
#include <string.h>

#include "conformance/cases/layers.h"
#include "sdk/checked.h"

#define EXPERTS 5
#define CHOICES 3

/* A whole number of blocks, at least `least`. */
static uint64_t columns_for(const tenon_type *type, uint64_t least)
{
    return tenon_round_up(least, type->block_weights);
}

static struct graph *typed_graph(const tenon_type *type, const char *what, const tenon_shape *shape)
{
    struct graph *graph = graph_create("%s %s %s", what, type->name, tenon_shape_print(shape).text);
    graph->precision = precision_of(type);
    return graph;
}

static struct graph *matmul_case(const tenon_type *type, uint64_t vectors, uint64_t outputs, uint64_t least_inputs)
{
    const uint64_t inputs = columns_for(type, least_inputs);
    struct graph *graph = typed_graph(type, "matmul", TENON_SHAPE(vectors, outputs, inputs));
    operand x = draw_activations(graph, vectors > 1 ? TENON_SHAPE(vectors, inputs) : TENON_SHAPE(inputs));
    graph_export(graph, matmul(graph, x, graph_matrix(graph, type, TENON_SHAPE(outputs, inputs)), outputs % 2));
    return graph;
}

static struct graph *prompt_case(const tenon_type *type)
{
    const tenon_shape *shape = TENON_SHAPE(24, columns_for(type, 288));
    struct graph *graph = typed_graph(type, "matmul of a prompt", shape);
    graph_export(graph, matmul(graph, graph_floats(graph, TENON_SHAPE(shape->dims[1])),
                               graph_matrix(graph, type, shape), false));
    graph->scenario = &prompt_scenario;
    if (graph->precision == PRECISION_BYTES)
        graph->precision = PRECISION_ROUNDED;
    return graph;
}

static struct graph *expert_case(const tenon_type *type, bool x_per_choice, uint64_t outputs)
{
    const uint64_t inputs = columns_for(type, 90);
    const tenon_shape *shape = TENON_SHAPE(EXPERTS, outputs, inputs);
    struct graph *graph = typed_graph(type, x_per_choice ? "expert_matmul by choice" : "expert_matmul", shape);
    operand x = draw_activations(graph, x_per_choice ? TENON_SHAPE(CHOICES, inputs) : TENON_SHAPE(inputs));
    operand ids = draw_ids(graph, TENON_SHAPE(CHOICES), EXPERTS);
    graph_export(graph, expert_matmul(graph, x, graph_matrix(graph, type, shape), ids, x_per_choice));
    return graph;
}

static struct graph *stray_expert_case(int32_t id)
{
    struct graph *graph = graph_create("expert_matmul, stray %d", id);
    operand x = graph_floats(graph, TENON_SHAPE(32));
    operand ids = draw_ids(graph, TENON_SHAPE(CHOICES), EXPERTS);
    graph_export(graph, expert_matmul(graph, x, draw_projection(graph, TENON_SHAPE(EXPERTS, 8, 32)), ids, true));
    graph->stray_id = id;
    return graph;
}

static struct graph *gated_case(const tenon_type *type, uint32_t kind, bool routed)
{
    const uint64_t inputs = columns_for(type, 64);
    const tenon_shape *shape = routed ? TENON_SHAPE(EXPERTS, 21, inputs) : TENON_SHAPE(43, inputs);
    struct graph *graph = typed_graph(type, gating_name(kind), shape);
    operand x = draw_activations(graph, TENON_SHAPE(inputs));
    operand ids = routed ? draw_ids(graph, TENON_SHAPE(CHOICES), EXPERTS) : NULL;
    operand halves[2];
    for (size_t i = 0; i < TENON_COUNT(halves); i++) {
        operand matrix = graph_matrix(graph, type, shape);
        halves[i] = routed ? expert_matmul(graph, x, matrix, ids, kind % 2) : matmul(graph, x, matrix, kind % 2);
    }
    graph_export(graph, gating(graph, kind, halves[routed], halves[!routed]));
    return graph;
}

static struct graph *residual_case(const tenon_type *type)
{
    const tenon_shape *shape = TENON_SHAPE(35, columns_for(type, 64));
    struct graph *graph = typed_graph(type, "matmul plus a residual", shape);
    operand residual = NODE(graph, "silu/1", {graph_floats(graph, TENON_SHAPE(35))});
    operand x = draw_activations(graph, TENON_SHAPE(shape->dims[1]));
    operand sum = NODE(graph, "add/1", {residual, matmul(graph, x, graph_matrix(graph, type, shape), true)});
    graph_export(graph, NODE(graph, "scale/1", {sum}, {{"factor", 2}}));
    return graph;
}

/* Five products of one input, in the types from `first` on. */
static struct graph *shared_input_case(uint32_t first)
{
    struct graph *graph = graph_create("matmuls of one input, from %s", matrix_type_at(first)->name);
    operand x = draw_activations(graph, TENON_SHAPE(768));
    for (uint32_t i = 0; i < 5; i++) {
        const tenon_type *type = matrix_type_at(first + 6 * i) ? matrix_type_at(first + 6 * i) : matrix_type_at(i);
        graph_export(graph, matmul(graph, x, graph_matrix(graph, type, TENON_SHAPE(9 + 7 * i, 768)), i % 2));
    }
    graph->precision = PRECISION_BYTES;
    return graph;
}

static bool is_listed(const char *list, const char *name)
{
    for (size_t length = 0; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
    }
    return false;
}

void judge_products(struct suite *suite)
{
    for (uint32_t i = 0; matrix_type_at(i); i++) {
        const tenon_type *type = matrix_type_at(i);
        if (suite->matrices && !is_listed(suite->matrices, type->name))
            continue;
        suite_judge(suite, matmul_case(type, 1, 1, 1));
        suite_judge(suite, matmul_case(type, 1, 275, 33));
        suite_judge(suite, matmul_case(type, 1, 32, 1250));
        suite_judge(suite, matmul_case(type, 3, 13, 96));
        suite_judge(suite, prompt_case(type));
        suite_judge(suite, expert_case(type, false, 19));
        suite_judge(suite, expert_case(type, true, i % 8 == 0 ? 260 : 32));
        suite_judge(suite, gated_case(type, i, false));
        suite_judge(suite, gated_case(type, i + 1, true));
        suite_judge(suite, residual_case(type));
    }
    for (uint32_t first = 0; first < 8 && !suite->matrices; first++)
        suite_judge(suite, shared_input_case(first));
    suite_judge(suite, stray_expert_case(-1));
    suite_judge(suite, stray_expert_case(EXPERTS));
}
