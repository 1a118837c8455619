/* A model's forward pass and those of its companions: built once per load, and symbolic in the numbers of tokens and
 * outputs. The passes share one numbering of values, weights and states, so they are placed and planned as one. */
#ifndef TENON_CORE_GRAPH_GRAPH_H
#define TENON_CORE_GRAPH_GRAPH_H

#include <tenon/plugin/arch.h>

#include "graph/device.h"
#include "sdk/arena.h"

#define ROW_SET_COUNT 2
#define MOST_POSITION_AXES 4
#define MOST_LAYERS 4096
#define MOST_GRAPH_OUTPUTS 16
#define MOST_FEEDS 16

#define LOGITS_OUTPUT "logits"
#define HIDDEN_OUTPUT "hidden"

/* The core's own, where the logits would have to leave a device: a row of shortlist/1. */
#define SHORTLIST_OUTPUT "tenon.shortlist"

/* Caches with the same window share their page tables. */
#define MOST_CACHE_GROUPS 16

/* What the core writes before each step. These are also the first values' indices. */
enum graph_input {
    INPUT_TOKENS,
    INPUT_POSITIONS,
    INPUT_OUTPUT_ROWS, /* for each output, its row among the tokens */
    FIRST_FEED,
    INPUT_COUNT = FIRST_FEED + MOST_FEEDS
};

/* A step runs one of them. */
enum pass { PASS_MODEL, PASS_DRAFT, PASS_PROJECTOR, PASS_COUNT };

/* Who builds a pass, and from what. */
struct pass_builder {
    tenon_source *source; /* NULL if there is no such pass */
    void (*build)(tenon_graph *graph);
    const struct adapters *adapters; /* or NULL */
};

struct graph_pass {
    const tenon_source *source; /* NULL if there is no such pass */
    uint32_t position_axes;
    uint32_t token_count;              /* every token id is below this */
    uint32_t most_rows[ROW_SET_COUNT]; /* 0: as the context has it */

    /* The pass in whose sequences it works: the model's, or its own. */
    enum pass keeper;
    bool has_states;
    bool writes_states;

    /* Of the states that it keeps. */
    uint32_t windows[MOST_CACHE_GROUPS];
    uint32_t group_count;
    bool recurrent;
};

struct graph_feed {
    const char *name;
    enum pass pass;
    uint32_t input; /* its place among a step's inputs */
    uint32_t rows;  /* TENON_ROWS_* */
    const tenon_type *type;
    tenon_shape shape;
};

struct state_origin {
    enum pass owner;  /* whose builder declared it */
    enum pass keeper; /* whose sequences hold it */
};

struct graph_node {
    tenon_node node;
    enum pass pass;
    uint32_t layer;
    uint32_t outputs; /* a bit for each output of the graph that needs it */
    bool is_expert;   /* from the first product with a layer's experts to the sum of their results */
};

struct graph_weight {
    const tenon_tensor *tensor;
    const tenon_type *type; /* the tensor's, or F32 */
    tenon_shape shape;
    enum pass owner; /* whose source has the tensor */
    bool is_small;   /* neither a matrix nor a table of the file's: a norm or a bias, say */
    bool is_table;   /* only looked up */
};

struct graph_output {
    const char *name;
    const tenon_operand *value;
    enum pass pass;
};

struct graph {
    tenon_arena arena; /* holds all that follows */
    struct graph_node **nodes;
    uint32_t node_count;
    uint32_t value_count;
    const struct graph_weight *weights;
    uint32_t weight_count;
    const tenon_state *states; /* their kinds, shapes, windows and groups */
    const struct state_origin *state_origins;
    uint32_t state_count;
    struct graph_pass passes[PASS_COUNT];
    struct graph_feed feeds[MOST_FEEDS];
    uint32_t feed_count;
    struct graph_output outputs[MOST_GRAPH_OUTPUTS];
    uint32_t output_count;
    uint32_t layer_count; /* at least 1 */
    bool has_experts;
};

/* Runs the build() of each pass that has one. An operation of the plugin's that `device` doesn't know is lowered if it
 * can be. `graph` starts zeroed, needs graph_free() either way, and refers to the sources. */
tenon_status graph_build(struct graph *graph, const struct pass_builder builders[PASS_COUNT],
                         const struct device *device, tenon_fault *fault);

/* Drops what nothing needs, and moves to the output rows each row-wise node that feeds no state. */
tenon_status graph_prune(struct graph *graph, tenon_fault *fault);

/* After pruning: finds what each node is needed for, and numbers the weights in the order of their first use. A tensor
 * that is both looked up and used otherwise becomes two weights. The graph does not change after this. */
tenon_status graph_annotate(struct graph *graph, tenon_fault *fault);

/* Refuses a source with a layer's tensor that the graph doesn't take, and warns of any other. */
tenon_status graph_check_leftovers(const struct graph *graph, enum pass owner, tenon_fault *fault);

void graph_free(struct graph *graph);

/* The index of the output called `name`, or `output_count`. The first looks among the model's own. */
uint32_t graph_find_output(const struct graph *graph, const char *name);
uint32_t graph_find_pass_output(const struct graph *graph, enum pass pass, const char *name);

/* The bit of one of the model's outputs; 0 if there is none of that name. */
uint32_t graph_output_bit(const struct graph *graph, const char *name);

/* A bit for each of its outputs. */
uint32_t graph_pass_outputs(const struct graph *graph, enum pass pass);

/* NULL if there is none. */
const struct graph_feed *graph_find_feed(const struct graph *graph, enum pass pass, const char *name);

/* "model", "draft" or "projector". */
const char *pass_name(enum pass pass);

/* The length of one of its rows. */
uint32_t graph_output_width(const struct graph *graph, uint32_t output);

bool graph_node_writes_state(const struct graph *graph, const tenon_node *node);

/* Gives `node` a changeable copy of one of its inputs, which it may share with other nodes. NULL if memory is short. */
tenon_operand *graph_detach_input(struct graph *graph, tenon_node *node, uint32_t input);

#endif
