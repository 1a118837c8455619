/* A node of a graph: an operation by name, its operands and its attributes. docs/ops.md defines the
 * standard operations. */
#ifndef TENON_PLUGIN_NODE_H
#define TENON_PLUGIN_NODE_H

#include <tenon/plugin/step.h>
#include <tenon/plugin/tensor.h>

enum {
    TENON_OPERAND_NONE = 0,   /* an optional input that was left out */
    TENON_OPERAND_VALUE = 1,  /* computed in each step: dense rows of F32 or I32 */
    TENON_OPERAND_WEIGHT = 2, /* constant */
    TENON_OPERAND_STATE = 3   /* kept per sequence from step to step */
};

typedef struct tenon_operand {
    uint32_t size;
    uint32_t kind;
    uint32_t index; /* values, weights and states are each numbered from 0 */
    uint32_t rows;  /* of a value: its TENON_ROWS_* set, whose size each step gives */

    /* NULL for a state, whose type the context chooses. */
    const tenon_type *type;

    /* Of a value: one row, which two nodes may see in different shapes, since reshaping is free.
     * Of a weight: the whole. Of a state: as in tenon_state. */
    tenon_shape shape;
} tenon_operand;

/* Integers and flags are numbers too, exact up to 2^53. This struct never grows. */
typedef struct tenon_attribute {
    const char *name;
    double number;
} tenon_attribute;

typedef struct tenon_node tenon_node;

/* Consecutive rows for a kernel to compute. */
typedef struct tenon_kernel_call {
    uint32_t size;
    uint32_t reserved;
    const tenon_node *node;
    const tenon_step *step;
    uint32_t first_row; /* among the step's, of the result's set */
    uint32_t row_count;

    /* Values are dense rows from `first_row` on, and weights are in their own type and order. An absent input is NULL,
     * and so is a state. */
    const void *const *inputs;
    void *output;

    /* For a node with a recurrent state, whose rows are then of one sequence: the state as it is before them, in the
     * order of its shape. The kernel leaves it as it is after them. */
    float *state;
} tenon_kernel_call;

/* Portable C for an operation, which may have one recurrent state and no cache. It may be called on several ranges of
 * rows at once. Without a state, TENON_OP_MIXES_ROWS gets all the step's rows in one call. */
typedef void (*tenon_kernel)(const tenon_kernel_call *call);

enum { TENON_OP_MIXES_ROWS = 1 << 0 /* a row of the result depends on other rows of the inputs */ };

struct tenon_node {
    uint32_t size;
    uint32_t flags;    /* TENON_OP_* */
    const char *op;    /* "name/revision" */
    const char *scope; /* where in the model, for messages: "block 3" */
    const tenon_operand *const *inputs;
    const tenon_attribute *attributes;
    uint32_t input_count;
    uint32_t attribute_count;
    const tenon_operand *output; /* a new value, or the state that the node writes */

    /* Set only on nodes that no backend knows by name. A backend whose memory is the host's runs it. */
    tenon_kernel kernel;
};

#endif
