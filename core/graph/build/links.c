/* What joins a model and its companions: passes, feeds, and things that are exported by name. */
#include <string.h>

#include "graph/build/builder.h"
#include "sdk/shape.h"
#include "sdk/types/types.h"

#define MOST_BOUND_ROWS 65536

struct exported {
    const char *name;
    tenon_value value;
};

static tenon_value find_export(const struct builder *builder, const char *name)
{
    const struct exported *exports = (const struct exported *)builder->exports.data;
    for (size_t i = 0; i < builder->exports.length / sizeof *exports; i++) {
        if (strcmp(exports[i].name, name) == 0)
            return exports[i].value;
    }
    return TENON_NONE;
}

void link_export(tenon_graph *graph, const char *name, tenon_value value)
{
    struct builder *builder = builder_of(graph);
    if (!builder || !name || builder->owner != PASS_MODEL || value == TENON_NONE || !builder_operand(builder, value))
        return;
    const struct exported exported = {.name = builder_copy(builder, name, strlen(name)), .value = value};
    if (exported.name)
        builder_append(builder, &builder->exports, &exported, sizeof exported);
}

tenon_value link_import(tenon_graph *graph, const char *name)
{
    struct builder *builder = builder_of(graph);
    const tenon_value value = builder && name ? find_export(builder, name) : TENON_NONE;
    if (builder && value == TENON_NONE)
        builder_fail(builder, TENON_ERR_INVALID, "use it with the model that it was made for",
                     "it needs the model's \"%.100s\", and this model has none", name ? name : "");
    return value;
}

void link_choose_pass(tenon_graph *graph, uint32_t pass)
{
    struct builder *builder = builder_of(graph);
    if (builder && pass != TENON_PASS_OWN && pass != TENON_PASS_MODEL)
        builder_fail(builder, TENON_ERR_UNSUPPORTED, "upgrade tenon", "there is no pass %u", pass);
    else if (builder)
        builder->pass = pass == TENON_PASS_MODEL ? PASS_MODEL : builder->owner;
}

void link_bound_rows(tenon_graph *graph, uint32_t most_tokens, uint32_t most_outputs)
{
    struct builder *builder = builder_of(graph);
    if (!builder)
        return;
    if (builder->pass == PASS_MODEL || most_outputs == 0 || most_outputs > most_tokens ||
        most_tokens > MOST_BOUND_ROWS) {
        builder_fail(builder, TENON_ERR_LIMIT, "check the sizes in the file's metadata",
                     "a pass would have %u rows and %u outputs; only a companion may bound them, from 1 to %d",
                     most_tokens, most_outputs, MOST_BOUND_ROWS);
        return;
    }
    uint32_t *most_rows = builder->graph->passes[builder->pass].most_rows;
    most_rows[TENON_ROWS_TOKENS] = most_tokens;
    most_rows[TENON_ROWS_OUTPUTS] = most_outputs;
}

tenon_value link_feed(tenon_graph *graph, const char *name, uint32_t type, const tenon_shape *shape, uint32_t rows)
{
    struct builder *builder = builder_of(graph);
    if (!builder || !builder_check_shape(builder, shape, MOST_ROW_ELEMENTS, "a feed"))
        return TENON_NONE;
    struct graph *built = builder->graph;
    if (!name || (type != TENON_TYPE_F32 && type != TENON_TYPE_I32) || rows >= ROW_SET_COUNT ||
        built->feed_count == MOST_FEEDS || graph_find_feed(built, builder->pass, name)) {
        builder_fail(builder, TENON_ERR_PLUGIN, PLUGIN_REMEDY,
                     "a feed needs a name of its own, the type F32 or I32 and a set of rows, and there can be %d",
                     MOST_FEEDS);
        return TENON_NONE;
    }
    struct graph_feed *feed = &built->feeds[built->feed_count];
    *feed = (struct graph_feed){.name = builder_copy(builder, name, strlen(name)),
                                .pass = builder->pass,
                                .input = FIRST_FEED + built->feed_count,
                                .rows = rows,
                                .type = tenon_type_by_id(type),
                                .shape = *shape};
    built->feed_count += feed->name != NULL;
    return builder_add_operand(
        builder,
        (tenon_operand){
            .kind = TENON_OPERAND_VALUE, .index = feed->input, .rows = rows, .type = feed->type, .shape = *shape});
}

static enum pass pass_of_value(const struct builder *builder, uint32_t index)
{
    if (index < FIRST_FEED)
        return builder->pass;
    if (index < INPUT_COUNT)
        return builder->graph->feeds[index - FIRST_FEED].pass;
    return (enum pass)builder->value_passes.data[index - INPUT_COUNT];
}

const char *link_operand(struct builder *builder, const tenon_operand *operand)
{
    if (operand->kind == TENON_OPERAND_VALUE)
        return pass_of_value(builder, operand->index) == builder->pass ? NULL : "values of its own pass";
    if (operand->kind != TENON_OPERAND_STATE)
        return NULL;

    const struct declared_state *state = (const struct declared_state *)builder->states.data + operand->index;
    struct graph_pass *pass = &builder->graph->passes[builder->pass];
    if (pass->has_states && pass->keeper != state->origin.keeper)
        return "either the model's states or its own, not both";
    if (state->origin.keeper != builder->pass && state->state.kind == TENON_STATE_RECURRENT)
        return "a recurrent state of its own pass";
    pass->has_states = true;
    pass->keeper = state->origin.keeper;
    return NULL;
}
