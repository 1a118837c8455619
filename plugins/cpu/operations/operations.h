/* The operations that the backend knows. */
#ifndef TENON_CPU_OPERATIONS_OPERATIONS_H
#define TENON_CPU_OPERATIONS_OPERATIONS_H

#include "operations/task.h"

/* NULL if the backend cannot run the node. */
const struct operation *operation_for(const tenon_node *node);

struct activation operation_activation(const struct operation *operation, const double *attributes);

/* The standard ones. Each list ends in a zeroed entry. */
extern const struct operation row_operations[];
extern const struct operation product_operations[];
extern const struct operation routing_operations[];
extern const struct operation elementwise_operations[];
extern const struct operation rope_operations[];
extern const struct operation cache_operations[];
extern const struct operation attention_operations[];
extern const struct operation convolution_operations[];
extern const struct operation delta_rule_operations[];

/* A node's own C kernel, on ranges of rows, on all at once, or on one sequence at a time. */
extern const struct operation kernel_by_rows_operation;
extern const struct operation kernel_at_once_operation;
extern const struct operation kernel_with_state_operation;

/* The cosines and sines of a rope node, shared by all that turn by the same angles. Its task has the node's inputs
 * with x absent. The task of the node itself has x and this result. */
extern const struct operation turns_operation;
enum { ROPE_X, ROPE_POSITIONS, ROPE_FREQUENCIES, ROPE_AXES, ROPE_TURNS = ROPE_POSITIONS };
enum { ROPE_ADJACENT, ROPE_MAGNITUDE };

/* The first inputs of the delta rule, which may be slices of wider rows: the queries, keys and values. */
#define DELTA_SLICED_INPUTS 3u

#endif
