/* Computing only what is wanted. A prompt needs logits for its last token alone, so whatever follows the last write
 * of a state runs on that one row. */
#include <string.h>

#include "graph/build/standard_ops.h"
#include "graph/graph.h"
#include "sdk/fault.h"
#include "sdk/types/types.h"

enum need { NEED_NONE, NEED_OUTPUT_ROWS, NEED_ALL_ROWS };

struct pruning {
    struct graph *graph;
    uint8_t *needs;  /* by value */
    uint32_t *taken; /* by value: its copy on the output rows, or 0 */
    struct graph_node **nodes;
    uint32_t node_count;
    enum pass pass;
    uint32_t layer; /* of the latest node */
};

static enum need need_of(const struct pruning *pruning, const tenon_node *node)
{
    if (graph_node_writes_state(pruning->graph, node))
        return NEED_ALL_ROWS;
    const enum need need = pruning->needs[node->output->index];
    return need != NEED_NONE && (node->flags & TENON_OP_MIXES_ROWS) ? NEED_ALL_ROWS : need;
}

/* A plugin's own take_rows is on the output rows already, and reads any of the token rows. */
static bool takes_rows(const tenon_node *node)
{
    return strcmp(node->op, OP_TAKE_ROWS) == 0;
}

static void spread_needs(struct pruning *pruning)
{
    const struct graph *graph = pruning->graph;
    for (uint32_t output = 0; output < graph->output_count; output++)
        pruning->needs[graph->outputs[output].value->index] = NEED_OUTPUT_ROWS;
    for (uint32_t input = 0; input < INPUT_COUNT; input++)
        pruning->needs[input] = NEED_ALL_ROWS;
    for (const struct graph_feed *feed = graph->feeds; feed < graph->feeds + graph->feed_count; feed++)
        pruning->needs[feed->input] = feed->rows == TENON_ROWS_OUTPUTS ? NEED_OUTPUT_ROWS : NEED_ALL_ROWS;

    for (uint32_t n = graph->node_count; n-- > 0;) {
        const tenon_node *node = &graph->nodes[n]->node;
        const uint8_t need = (uint8_t)need_of(pruning, node);
        if (node->output->kind == TENON_OPERAND_VALUE)
            pruning->needs[node->output->index] = need;
        if (need != NEED_NONE && takes_rows(node))
            pruning->needs[node->inputs[0]->index] = NEED_ALL_ROWS;
        for (uint32_t i = 0; i < node->input_count; i++) {
            const tenon_operand *input = node->inputs[i];
            if (input->kind == TENON_OPERAND_VALUE && pruning->needs[input->index] < need)
                pruning->needs[input->index] = need;
        }
    }
}

static bool needs_missing_rows(const struct pruning *pruning)
{
    const struct graph *graph = pruning->graph;
    for (const struct graph_feed *feed = graph->feeds; feed < graph->feeds + graph->feed_count; feed++) {
        if (feed->rows == TENON_ROWS_OUTPUTS && pruning->needs[feed->input] == NEED_ALL_ROWS)
            return true;
    }
    return false;
}

static bool add_take_rows(struct pruning *pruning, const tenon_operand *value, const char *scope)
{
    struct take_rows {
        struct graph_node added;
        const tenon_operand *inputs[2];
        tenon_operand x, ids, output;
    } *take = tenon_arena_allocate(&pruning->graph->arena, 1, sizeof *take);
    if (!take)
        return false;
    take->x = *value;
    take->ids = (tenon_operand){.size = sizeof take->ids,
                                .kind = TENON_OPERAND_VALUE,
                                .index = INPUT_OUTPUT_ROWS,
                                .rows = TENON_ROWS_OUTPUTS,
                                .type = tenon_type_by_id(TENON_TYPE_I32)};
    take->output = *value;
    take->output.index = pruning->graph->value_count++;
    take->output.rows = TENON_ROWS_OUTPUTS;
    take->inputs[0] = &take->x;
    take->inputs[1] = &take->ids;
    take->added.pass = pruning->pass;
    take->added.layer = pruning->layer;
    take->added.node = (tenon_node){.size = sizeof(tenon_node),
                                    .op = OP_TAKE_ROWS,
                                    .scope = scope,
                                    .inputs = take->inputs,
                                    .input_count = 2,
                                    .output = &take->output};
    pruning->nodes[pruning->node_count++] = &take->added;
    pruning->taken[value->index] = take->output.index;
    return true;
}

/* `value` may be NULL, from a copy that failed. */
static bool move_value(struct pruning *pruning, tenon_operand *value, const char *scope)
{
    if (!value)
        return false;
    if (pruning->needs[value->index] == NEED_ALL_ROWS) {
        if (!pruning->taken[value->index] && !add_take_rows(pruning, value, scope))
            return false;
        value->index = pruning->taken[value->index];
    }
    value->rows = TENON_ROWS_OUTPUTS;
    return true;
}

static bool move_result(struct pruning *pruning, const tenon_operand **result, const char *scope)
{
    tenon_operand *copy = tenon_arena_copy(&pruning->graph->arena, *result, sizeof *copy);
    *result = copy;
    return move_value(pruning, copy, scope);
}

static bool move_node(struct pruning *pruning, tenon_node *node)
{
    for (uint32_t i = 0; i < node->input_count && !takes_rows(node); i++) {
        if (node->inputs[i]->kind == TENON_OPERAND_VALUE &&
            !move_value(pruning, graph_detach_input(pruning->graph, node, i), node->scope))
            return false;
    }
    return move_result(pruning, &node->output, node->scope);
}

static bool prune_pass(struct pruning *pruning)
{
    struct graph *graph = pruning->graph;
    memset(pruning->taken, 0, INPUT_COUNT * sizeof *pruning->taken); /* the only values that passes share */
    for (uint32_t n = 0; n < graph->node_count; n++) {
        if (graph->nodes[n]->pass != pruning->pass)
            continue;
        tenon_node *node = &graph->nodes[n]->node;
        pruning->layer = graph->nodes[n]->layer;
        const enum need need = need_of(pruning, node);
        if (need == NEED_OUTPUT_ROWS && !move_node(pruning, node))
            return false;
        if (need != NEED_NONE)
            pruning->nodes[pruning->node_count++] = graph->nodes[n];
    }
    for (uint32_t output = 0; output < graph->output_count; output++) {
        if (graph->outputs[output].pass == pruning->pass && !move_result(pruning, &graph->outputs[output].value, ""))
            return false;
    }
    return true;
}

static bool prune(struct pruning *pruning)
{
    spread_needs(pruning);
    for (pruning->pass = PASS_MODEL; pruning->pass < PASS_COUNT; pruning->pass++) {
        if (!prune_pass(pruning))
            return false;
    }
    return true;
}

tenon_status graph_prune(struct graph *graph, tenon_fault *fault)
{
    tenon_arena *arena = &graph->arena;
    const uint64_t most_nodes = (uint64_t)graph->node_count + graph->value_count + (uint64_t)PASS_COUNT * INPUT_COUNT;
    struct pruning pruning = {
        .graph = graph,
        .needs = tenon_arena_allocate(arena, graph->value_count, sizeof *pruning.needs),
        .taken = tenon_arena_allocate(arena, graph->value_count, sizeof *pruning.taken),
        .nodes = tenon_arena_allocate(arena, most_nodes, sizeof *pruning.nodes),
    };
    if (!pruning.needs || !pruning.taken || !pruning.nodes || !prune(&pruning))
        return tenon_fail_memory(fault, "the model's graph");
    if (needs_missing_rows(&pruning))
        return tenon_fail(fault, TENON_ERR_PLUGIN, TENON_REMEDY_ARCH_PLUGIN,
                          "a feed on the output rows leads to a node that needs every token's row");
    graph->nodes = pruning.nodes;
    graph->node_count = pruning.node_count;
    return TENON_OK;
}
