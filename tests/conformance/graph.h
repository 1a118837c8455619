/* The small graph of one case, with its weights and the way in which its inputs are drawn. */
#ifndef TENON_TESTS_CONFORMANCE_GRAPH_H
#define TENON_TESTS_CONFORMANCE_GRAPH_H

#include <stdbool.h>

#include <tenon/plugin/segment.h>

#include "conformance/scenario.h"
#include "sdk/arena.h"
#include "sdk/fault.h"
#include "sdk/shape.h"

#define MOST_NODES 64
#define MOST_OPERANDS 96

enum filling {
    FILL_RANDOM,     /* from -spread to spread */
    FILL_BYTES,      /* the same, on steps that rounding to 8 bits all but keeps */
    FILL_NEGATIVE,   /* from -spread to 0 */
    FILL_FRACTIONS,  /* from 0 to spread */
    FILL_EXTREME,    /* magnitudes from 2^-30 to spread */
    FILL_TIES,       /* a few different numbers, infinities among them */
    FILL_NAN,        /* NaN alone */
    FILL_IDS,        /* from 0 to spread, exclusive */
    FILL_OUTPUT_ROWS /* the token row of each output row, and those before it in its sequence */
};

/* How far a result may lie from the reference. */
enum precision {
    PRECISION_EXACT,
    PRECISION_ELEMENT, /* a few roundings of each element */
    PRECISION_SUM,     /* F32 sums, measured against the size of all results */
    PRECISION_CHAIN,   /* many nodes in a row */
    PRECISION_HALF,    /* operands may be rounded to 16 bits, but not by the CPU */
    PRECISION_BYTES,   /* FILL_BYTES times a quantised matrix */
    PRECISION_ROUNDED, /* any activations times a quantised matrix */
    PRECISION_DISTINCT /* ids, which must only differ within a row and lie below `id_bound` */
};

struct value {
    const tenon_operand *operand;
    bool imported;
    bool exported;
    enum filling filling;
    float spread;
};

struct graph {
    tenon_arena arena;
    char name[160];
    uint64_t seed;
    const struct scenario *scenario;
    enum precision precision;
    int32_t id_bound;
    int32_t stray_id;  /* if not 0, it is among the ids of the first step, which must fail */
    bool must_decline; /* its last node */
    bool has_spans;    /* its steps give `ends` */
    bool shows_states; /* they are written straight from imports, so their plain layout is compared too */

    tenon_node *nodes[MOST_NODES];
    uint32_t node_count;
    struct value values[MOST_OPERANDS];
    uint32_t value_count;
    tenon_weight weights[MOST_OPERANDS]; /* `mapped` is aligned */
    uint32_t weight_count;
    tenon_state states[MOST_OPERANDS];
    uint32_t state_count;
};

typedef const tenon_operand *operand;

/* These end the program if memory is short, or a graph outgrows its arrays. */
void insist(bool condition, const char *complaint);
void *take_memory(tenon_arena *arena, uint64_t count, uint64_t item_bytes);

/* Runs on ragged_scenario at PRECISION_SUM, unless the case says otherwise. Its name seeds it. */
struct graph *graph_create(const char *name_format, ...) TENON_PRINTF(1, 2);
void graph_free(struct graph *graph);

operand graph_import(struct graph *graph, uint32_t rows, const tenon_shape *shape, enum filling filling, float spread);

/* On the token rows, from -1 to 1. */
operand graph_floats(struct graph *graph, const tenon_shape *shape);

operand graph_export(struct graph *graph, operand value);
operand graph_reshape(struct graph *graph, operand value, const tenon_shape *shape);

/* F32, with `numbers` or else from -spread to spread. */
operand graph_weight(struct graph *graph, const tenon_shape *shape, const float *numbers, float spread);

/* Random blocks of any type, whose largest weights lie between 1/8 and 8. */
operand graph_matrix(struct graph *graph, const tenon_type *type, const tenon_shape *shape);

operand graph_cache(struct graph *graph, uint32_t type, const tenon_shape *shape, uint32_t window,
                    uint32_t page_tokens);
operand graph_slot(struct graph *graph, const tenon_shape *shape);

struct node_recipe {
    const char *op;
    operand inputs[6]; /* NULL past the last */
    tenon_attribute attributes[4];
    const tenon_shape *shape; /* NULL for that of the first input */
    bool gives_ids;
    bool writes_state; /* its first input */
    tenon_kernel kernel;
    uint32_t flags;
};

/* The result is on the rows of the last input that is a value. */
operand graph_node(struct graph *graph, const struct node_recipe *recipe);
#define NODE(graph, ...) graph_node((graph), &(const struct node_recipe){.op = __VA_ARGS__})

extern const tenon_operand absent;

#endif
