#include "conformance/graph.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "conformance/reference/definitions.h"
#include "sdk/types/types.h"
#include "support/random.h"

/* A matrix is picked from this many blocks, since finding a fit one takes many draws. */
#define POOL_BLOCKS 251

const tenon_operand absent = {.size = sizeof(tenon_operand), .kind = TENON_OPERAND_NONE};

void insist(bool condition, const char *complaint)
{
    if (condition)
        return;
    (void)fprintf(stderr, "tenon-conformance: %s\n", complaint);
    exit(EXIT_FAILURE);
}

void *take_memory(tenon_arena *arena, uint64_t count, uint64_t item_bytes)
{
    void *memory = tenon_arena_allocate(arena, count, item_bytes);
    insist(memory != NULL, "out of memory");
    return memory;
}

struct graph *graph_create(const char *name_format, ...)
{
    tenon_arena arena = {0};
    struct graph *graph = take_memory(&arena, 1, sizeof *graph);
    graph->arena = arena;
    graph->scenario = &ragged_scenario;
    graph->precision = PRECISION_SUM;

    va_list arguments;
    va_start(arguments, name_format);
    (void)vsnprintf(graph->name, sizeof graph->name, name_format, arguments);
    va_end(arguments);
    for (const char *letter = graph->name; *letter; letter++)
        graph->seed = random_bits(&graph->seed) + (unsigned char)*letter;
    return graph;
}

void graph_free(struct graph *graph)
{
    tenon_arena arena = graph->arena;
    tenon_arena_free(&arena);
}

static tenon_operand *make_operand(struct graph *graph, uint32_t kind, uint32_t *count, const tenon_shape *shape)
{
    insist(*count < MOST_OPERANDS, "a case has too many operands");
    tenon_operand *made = take_memory(&graph->arena, 1, sizeof *made);
    *made = (tenon_operand){.size = sizeof *made, .kind = kind, .index = (*count)++, .shape = *shape};
    return made;
}

static operand make_value(struct graph *graph, uint32_t rows, const tenon_shape *shape, bool ids)
{
    tenon_operand *value = make_operand(graph, TENON_OPERAND_VALUE, &graph->value_count, shape);
    value->rows = rows;
    value->type = tenon_type_by_id(ids ? TENON_TYPE_I32 : TENON_TYPE_F32);
    graph->values[value->index].operand = value;
    return value;
}

operand graph_import(struct graph *graph, uint32_t rows, const tenon_shape *shape, enum filling filling, float spread)
{
    operand value = make_value(graph, rows, shape, filling == FILL_IDS || filling == FILL_OUTPUT_ROWS);
    graph->values[value->index] = (struct value){value, .imported = true, .filling = filling, .spread = spread};
    return value;
}

operand graph_floats(struct graph *graph, const tenon_shape *shape)
{
    return graph_import(graph, TENON_ROWS_TOKENS, shape, FILL_RANDOM, 1);
}

operand graph_export(struct graph *graph, operand value)
{
    graph->values[value->index].exported = !graph->values[value->index].imported;
    return value;
}

operand graph_reshape(struct graph *graph, operand value, const tenon_shape *shape)
{
    tenon_operand *view = take_memory(&graph->arena, 1, sizeof *view);
    *view = *value;
    view->shape = *shape;
    return view;
}

static operand make_weight(struct graph *graph, const tenon_type *type, const tenon_shape *shape, const void *bytes)
{
    tenon_operand *weight = make_operand(graph, TENON_OPERAND_WEIGHT, &graph->weight_count, shape);
    weight->type = type;
    graph->weights[weight->index] = (tenon_weight){
        .size = sizeof(tenon_weight),
        .name = "weight",
        .type = type,
        .shape = *shape,
        .uses = take_memory(&graph->arena, MOST_NODES, sizeof(tenon_node *)),
        .mapped = bytes,
    };
    return weight;
}

operand graph_weight(struct graph *graph, const tenon_shape *shape, const float *numbers, float spread)
{
    const uint64_t count = tenon_shape_elements(shape);
    float *floats = take_memory(&graph->arena, count, sizeof *floats);
    for (uint64_t i = 0; i < count; i++)
        floats[i] = numbers ? numbers[i] : spread * random_signed(&graph->seed);
    return make_weight(graph, tenon_type_by_id(TENON_TYPE_F32), shape, floats);
}

static bool is_fit(const tenon_type *type, const unsigned char *block)
{
    float weights[REFERENCE_MOST_BLOCK_WEIGHTS];
    type->decode(block, 1, weights);
    bool any_large = false;
    for (uint32_t i = 0; i < type->block_weights; i++) {
        if (!(fabsf(weights[i]) < 8))
            return false;
        any_large |= fabsf(weights[i]) > 0.125F;
    }
    return any_large;
}

/* Knows no format. Every other try is zero past its first byte, which is what fits a wide integer. */
static void draw_block(uint64_t *seed, const tenon_type *type, unsigned char *block)
{
    bool whole = true;
    do {
        for (uint32_t i = 0; i < type->block_bytes; i++)
            block[i] = whole || i == 0 ? (unsigned char)random_bits(seed) : 0;
        whole = !whole || type->block_weights > 1;
    } while (!is_fit(type, block));
}

operand graph_matrix(struct graph *graph, const tenon_type *type, const tenon_shape *shape)
{
    const size_t bytes = type->block_bytes;
    unsigned char *pool = take_memory(&graph->arena, POOL_BLOCKS, bytes);
    for (size_t i = 0; i < POOL_BLOCKS; i++)
        draw_block(&graph->seed, type, pool + i * bytes);

    const uint64_t count = tenon_shape_elements(shape) / type->block_weights;
    unsigned char *blocks = take_memory(&graph->arena, count, bytes);
    for (uint64_t i = 0; i < count; i++)
        memcpy(blocks + i * bytes, pool + random_below(&graph->seed, POOL_BLOCKS) * bytes, bytes);
    return make_weight(graph, type, shape, blocks);
}

operand graph_slot(struct graph *graph, const tenon_shape *shape)
{
    operand slot = make_operand(graph, TENON_OPERAND_STATE, &graph->state_count, shape);
    graph->states[slot->index] = (tenon_state){
        .size = sizeof(tenon_state),
        .kind = TENON_STATE_RECURRENT,
        .type = tenon_type_by_id(TENON_TYPE_F32),
        .shape = *shape,
        .unit_count = scenario_slots(graph->scenario),
    };
    return slot;
}

/* Each cache is in a group of its own. */
operand graph_cache(struct graph *graph, uint32_t type, const tenon_shape *shape, uint32_t window, uint32_t page_tokens)
{
    operand cache = make_operand(graph, TENON_OPERAND_STATE, &graph->state_count, shape);
    graph->states[cache->index] = (tenon_state){
        .size = sizeof(tenon_state),
        .kind = TENON_STATE_CACHE,
        .type = tenon_type_by_id(type),
        .shape = *shape,
        .window = window,
        .group = cache->index,
        .page_tokens = page_tokens,
        .unit_count = scenario_pages(graph->scenario, page_tokens),
    };
    return cache;
}

operand graph_node(struct graph *graph, const struct node_recipe *recipe)
{
    insist(graph->node_count < MOST_NODES, "a case has too many nodes");
    const struct node_recipe *kept = memcpy(take_memory(&graph->arena, 1, sizeof *recipe), recipe, sizeof *recipe);
    tenon_node *node = graph->nodes[graph->node_count++] = take_memory(&graph->arena, 1, sizeof *node);
    *node = (tenon_node){
        .size = sizeof *node,
        .flags = kept->flags,
        .op = kept->op,
        .scope = graph->name,
        .inputs = kept->inputs,
        .attributes = kept->attributes,
        .kernel = kept->kernel,
    };
    while (node->attribute_count < TENON_COUNT(kept->attributes) && kept->attributes[node->attribute_count].name)
        node->attribute_count++;

    uint32_t rows = TENON_ROWS_TOKENS;
    while (node->input_count < TENON_COUNT(kept->inputs) && kept->inputs[node->input_count]) {
        operand input = kept->inputs[node->input_count++];
        if (input->kind == TENON_OPERAND_VALUE)
            rows = input->rows;
        if (input->kind == TENON_OPERAND_STATE && graph->states[input->index].kind == TENON_STATE_RECURRENT)
            graph->states[input->index].op = node->op;
        if (input->kind == TENON_OPERAND_WEIGHT) {
            tenon_weight *weight = &graph->weights[input->index];
            ((const tenon_node **)weight->uses)[weight->use_count++] = node;
        }
    }

    operand first = recipe->inputs[0];
    insist(first != NULL, "a node has no inputs");
    node->output = kept->writes_state
                       ? first
                       : make_value(graph, rows, kept->shape ? kept->shape : &first->shape, kept->gives_ids);
    return node->output;
}
