/* Recognising the standard operations of docs/ops.md. */
#ifndef TENON_SDK_BACKEND_STANDARD_H
#define TENON_SDK_BACKEND_STANDARD_H

#include <stdbool.h>

#include <tenon/plugin/node.h>

#define TENON_MOST_STANDARD_INPUTS 6
#define TENON_MOST_STANDARD_ATTRIBUTES 3

/* The numbers are not part of the ABI. The comments give the order of the attributes. */
enum tenon_standard {
    TENON_NOT_STANDARD,
    TENON_LOOKUP,
    TENON_TAKE_ROWS,
    TENON_SLICE, /* start, count */
    TENON_MATMUL,
    TENON_EXPERT_MATMUL,
    TENON_TOP_K,         /* k */
    TENON_ROUTE_WEIGHTS, /* renormalize */
    TENON_WEIGHTED_SUM,
    TENON_ADD,
    TENON_MUL,
    TENON_SCALE, /* factor */
    TENON_SIGMOID,
    TENON_SILU,
    TENON_GELU,
    TENON_SOFTPLUS,
    TENON_SOFTCAP, /* cap */
    TENON_SWIGLU,
    TENON_GEGLU,
    TENON_CLAMPED_SWIGLU, /* limit, alpha */
    TENON_RMS_NORM,       /* epsilon */
    TENON_ROPE,           /* adjacent, magnitude */
    TENON_CACHE_WRITE,
    TENON_ATTENTION, /* scale, causal, window */
    TENON_CAUSAL_CONV,
    TENON_DELTA_RULE, /* scale, epsilon */
    TENON_LAYER_NORM, /* epsilon */
    TENON_CLAMP,      /* low, high */
    TENON_EXACT_GELU,
    TENON_SHORTLIST, /* k */
    TENON_STANDARD_COUNT
};

/* Which operation the node is. TENON_NOT_STANDARD also for one that has an input or an attribute that the definition
 * lacks, or an operand that is not countable. */
enum tenon_standard tenon_standard_of(const tenon_node *node);

/* Fills in TENON_MOST_STANDARD_ATTRIBUTES numbers, with 0 past the operation's last. */
void tenon_standard_attributes(enum tenon_standard standard, const tenon_node *node, double *attributes);

/* Whether each dimension, and the elements of a value's row, can be counted in 31 bits. */
bool tenon_is_countable(const tenon_operand *operand);

/* The TENON_ROWS_* set that the node runs on. */
uint32_t tenon_row_set_of(const tenon_node *node);

#endif
