/* What stands behind a tenon_graph while a plugin builds. Private to this folder. */
#ifndef TENON_CORE_GRAPH_BUILD_BUILDER_H
#define TENON_CORE_GRAPH_BUILD_BUILDER_H

#include "graph/graph.h"
#include "sdk/bytes.h"

#define MOST_HANDLES (UINT32_C(1) << 21)

/* Keeps every index within a row of a value, and every dimension of a weight, far inside 32 bits. */
#define MOST_ROW_ELEMENTS (UINT64_C(1) << 24)
#define MOST_STATE_ELEMENTS (UINT64_C(1) << 28)

#define PLUGIN_REMEDY                                                                                                  \
    "check that the file is whole and its metadata right; if so, tell the architecture plugin's authors"

struct declared_state {
    tenon_state state;
    struct state_origin origin;
    uint32_t writers; /* a bit for each pass */
};

struct builder {
    tenon_graph public_part; /* first, so that one pointer serves as both */
    struct graph *graph;
    const struct device *device;
    const struct adapters *adapters;
    bool is_adapting;
    const char *scope;
    enum pass owner; /* whose build() is running */
    enum pass pass;  /* that it is adding to */
    uint32_t layer;
    uint32_t lowering_depth;
    tenon_bytes handles; /* of const tenon_operand *; a tenon_value counts them from 1 */
    tenon_bytes nodes;   /* of struct graph_node * */
    tenon_bytes weights; /* of struct graph_weight */
    tenon_bytes states;  /* of struct declared_state */
    tenon_bytes ops;     /* of tenon_op */
    tenon_bytes exports;
    tenon_bytes value_passes; /* a byte for each value after the inputs */
};

/* The builder behind `graph`, or NULL once the build has failed. */
struct builder *builder_of(tenon_graph *graph);

/* Records a failure, in the current scope. */
void builder_report(struct builder *builder, tenon_fault *fault);
void builder_fail(struct builder *builder, tenon_status code, const char *remedy, const char *format, ...)
    TENON_PRINTF(4, 5);
void builder_fail_memory(struct builder *builder);

/* These record a failure when they return NULL, false or TENON_NONE. */
void *builder_copy(struct builder *builder, const void *from, uint64_t bytes);
bool builder_append(struct builder *builder, tenon_bytes *array, const void *item, size_t item_bytes);
bool builder_check_shape(struct builder *builder, const tenon_shape *shape, uint64_t most_elements, const char *what);
const tenon_operand *builder_operand(struct builder *builder, tenon_value value);
tenon_value builder_add_operand(struct builder *builder, tenon_operand operand);

extern const tenon_graph_api builder_api;

/* Those of its members that more than one file needs. */
void builder_publish(tenon_graph *graph, const char *name, tenon_value value);
tenon_value declare_input(tenon_graph *graph, const char *name, const tenon_shape *shape);
tenon_value declare_weight(tenon_graph *graph, const char *name, const tenon_shape *shape, uint32_t flags);
tenon_value declare_constant(tenon_graph *graph, const float *numbers, const tenon_shape *shape);
tenon_value declare_cache(tenon_graph *graph, uint32_t heads, uint32_t key_size, uint32_t value_size, uint32_t window);
tenon_value declare_recurrent_state(tenon_graph *graph, const tenon_shape *shape);
void define_op(tenon_graph *graph, const tenon_op *op);
tenon_value apply_op(tenon_graph *graph, const char *op, const tenon_value *inputs, uint32_t input_count,
                     const tenon_attribute *attributes, uint32_t attribute_count);
tenon_value link_feed(tenon_graph *graph, const char *name, uint32_t type, const tenon_shape *shape, uint32_t rows);
void link_export(tenon_graph *graph, const char *name, tenon_value value);
tenon_value link_import(tenon_graph *graph, const char *name);
void link_choose_pass(tenon_graph *graph, uint32_t pass);
void link_bound_rows(tenon_graph *graph, uint32_t most_tokens, uint32_t most_outputs);

/* A weight that need not be in the source. */
tenon_value declare_tensor(struct builder *builder, const tenon_tensor *tensor, const tenon_shape *shape, bool widened);

/* The result of a standard node, with what adapters add to it. */
tenon_value adapt_result(struct builder *builder, const tenon_node *node, const tenon_value *inputs,
                         tenon_value result);

/* Notes that the present pass uses the operand. Returns NULL, or what it would have to be. */
const char *link_operand(struct builder *builder, const tenon_operand *operand);

#endif
