/* What each operation of docs/ops.md takes, and the shape that it gives. Backends rely on these checks. */
#ifndef TENON_CORE_GRAPH_BUILD_STANDARD_OPS_H
#define TENON_CORE_GRAPH_BUILD_STANDARD_OPS_H

#include <stdbool.h>

#include <tenon/plugin/node.h>

#define OP_LOOKUP "lookup/1"
#define OP_TAKE_ROWS "take_rows/1"
#define OP_ADD "add/1"
#define OP_SCALE "scale/1"
#define OP_MATMUL "matmul/1"
#define OP_EXPERT_MATMUL "expert_matmul/1"
#define OP_WEIGHTED_SUM "weighted_sum/1"
#define OP_ROPE "rope/1"
#define OP_CACHE_WRITE "cache_write/1"
#define OP_ATTENTION "attention/1"
#define OP_SHORTLIST "shortlist/1"

#define MOST_STANDARD_INPUTS 6
#define MOST_STANDARD_ATTRIBUTES 3

enum input_role {
    ROLE_END,
    ROLE_VALUE,
    ROLE_IDS,
    ROLE_MATRIX, /* a weight of any type */
    ROLE_VECTOR, /* an F32 weight */
    ROLE_OPTIONAL_VECTOR,
    ROLE_VALUE_OR_VECTOR,
    ROLE_CACHE,
    ROLE_RECURRENT
};

enum result_kind { RESULT_NUMBERS, RESULT_IDS, RESULT_CACHE };

struct standard_op {
    const char *name;
    enum input_role inputs[MOST_STANDARD_INPUTS];
    const char *attributes[MOST_STANDARD_ATTRIBUTES];

    /* `*shape` starts as the first input's. Returns NULL, or what the node's shapes and attributes should be. */
    const char *(*rule)(const tenon_node *node, tenon_shape *shape);
    enum result_kind result;
};

/* NULL if there is none of that name. */
const struct standard_op *standard_op_find(const char *name);

uint32_t standard_op_input_count(const struct standard_op *op);

/* Returns NULL and sets `*shape`, or says what is wrong with the node. */
const char *standard_op_check(const struct standard_op *op, const tenon_node *node, tenon_shape *shape);

#endif
