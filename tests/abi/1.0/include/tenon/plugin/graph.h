/* The graph builder, against which an architecture writes its forward pass once. The SDK wraps it in
 * one function per operation (sdk/arch/ops.h).
 *
 * The first failure sticks, with its scope and shapes, and every later call does nothing. */
#ifndef TENON_PLUGIN_GRAPH_H
#define TENON_PLUGIN_GRAPH_H

#include <tenon/plugin/node.h>
#include <tenon/plugin/source.h>

/* A value, a weight or a state. */
typedef uint32_t tenon_value;

/* An optional input that is left out; also what every call returns after a failure. */
#define TENON_NONE 0u

typedef struct tenon_graph_api tenon_graph_api;

/* Only these members are public. Failures are recorded in `source`. [only the thread that called the plugin] */
typedef struct tenon_graph {
    const tenon_graph_api *api;
    tenon_source *source;
} tenon_graph;

enum {
    TENON_WEIGHT_OPTIONAL = 1 << 0, /* TENON_NONE if the file lacks it */
    TENON_WEIGHT_F32 = 1 << 1       /* widened at load, as everything but matrices and tables must be */
};

/* A companion, such as a draft or an image encoder, is built after its model and runs as a pass of its own. */
enum {
    TENON_PASS_OWN = 0,
    TENON_PASS_MODEL = 1 /* for what a companion has to compute along with each of the model's tokens */
};

/* An operation that the core has never heard of. A backend that knows the name runs it; otherwise it
 * is lowered; otherwise its kernel runs on the host. At least one of the two is needed. */
typedef struct tenon_op {
    uint32_t size;
    uint32_t flags;   /* TENON_OP_* */
    const char *name; /* "owner.name/revision" */

    /* Checks the node's inputs and gives the shape of a row of its F32 result. `node->output` is NULL. */
    tenon_status (*shape)(const tenon_node *node, tenon_shape *shape, tenon_fault *fault);

    /* Builds the same result from other operations. */
    tenon_value (*lower)(tenon_graph *graph, const tenon_node *node, const tenon_value *inputs);
    tenon_kernel kernel;
} tenon_op;

struct tenon_graph_api {
    uint32_t size;
    uint32_t reserved;

    /* Names the part of the model that the next calls build. */
    void (*scope)(tenon_graph *graph, const char *name);

    /* What the core fills in for each step, by name; all are I32:
     *   "tokens"     [], so one id for each row
     *   "positions"  [axes], up to 4; for text, every axis holds the same number */
    tenon_value (*input)(tenon_graph *graph, const char *name, const tenon_shape *shape);

    /* The source's tensor called `name`, which must have this shape, dimensions of 1 aside. */
    tenon_value (*weight)(tenon_graph *graph, const char *name, const tenon_shape *shape, uint32_t flags);

    /* An F32 weight that holds a copy of `numbers`. */
    tenon_value (*constant)(tenon_graph *graph, const float *numbers, const tenon_shape *shape);

    /* Keys and values for the last `window` tokens of each sequence, or with 0 for all of them. */
    tenon_value (*cache)(tenon_graph *graph, uint32_t heads, uint32_t key_size, uint32_t value_size, uint32_t window);

    /* F32 numbers for each sequence, zero at its start. */
    tenon_value (*recurrent_state)(tenon_graph *graph, const tenon_shape *shape);

    /* The same numbers with another shape for each row. Costs nothing. */
    tenon_value (*reshape)(tenon_graph *graph, tenon_value value, const tenon_shape *shape);

    /* Adds a node. Optional inputs at the end may be left off. */
    tenon_value (*apply)(tenon_graph *graph, const char *op, const tenon_value *inputs, uint32_t input_count,
                         const tenon_attribute *attributes, uint32_t attribute_count);

    /* Makes `op->name` available to apply(). Keeps the name and the functions. */
    void (*define_op)(tenon_graph *graph, const tenon_op *op);

    /* NULL for TENON_NONE. Lives until the build ends. */
    const tenon_operand *(*describe)(const tenon_graph *graph, tenon_value value);

    /* Publishes an F32 result by name, up to 16 of them: "logits", "hidden" (the last hidden state, after the final
     * norm), or one of the plugin's own. A context computes one, and for the wanted rows only, along with every
     * row-wise node that feeds no state. */
    void (*output)(tenon_graph *graph, const char *name, tenon_value value);

    /* The next nodes belong to this layer, which is 0 at first and below 4,096. Devices take whole layers. */
    void (*layer)(tenon_graph *graph, uint32_t index);

    /* A further input of this pass, F32 or I32, on one of TENON_ROWS_*. The table that the pass belongs to says which
     * there are. */
    tenon_value (*feed)(tenon_graph *graph, const char *name, uint32_t type, const tenon_shape *shape, uint32_t rows);

    /* A model offers a weight, a cache or a value to its companions, which fail if they ask for one that it lacks.
     * A value can be used only in the pass that made it. */
    void (*export_value)(tenon_graph *graph, const char *name, tenon_value value);
    tenon_value (*import_value)(tenon_graph *graph, const char *name);

    /* A companion's next nodes, feeds and states belong to this TENON_PASS_*. All its nodes go with the model's last
     * layer. States of the model's pass are part of the model's sequences. */
    void (*pass)(tenon_graph *graph, uint32_t pass);

    /* A companion's own pass takes one sequence of at most so many rows, up to 65,536, whatever the context. */
    void (*bound_rows)(tenon_graph *graph, uint32_t most_tokens, uint32_t most_outputs);
};

#endif
