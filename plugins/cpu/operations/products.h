/* Tasks that multiply by matrices: up to MATMUL_MOST_PRODUCTS nodes that share an input. */
#ifndef TENON_CPU_OPERATIONS_PRODUCTS_H
#define TENON_CPU_OPERATIONS_PRODUCTS_H

#include "matmul/matmul.h"
#include "operations/task.h"

/* The inputs of such a task. Only x is always there. */
enum { PRODUCT_X, PRODUCT_IDS, PRODUCT_RESIDUAL, PRODUCT_INPUT_COUNT };

struct products {
    struct matmul matmul;

    /* What the gating is given. */
    const struct kernels *kernels;
    struct activation activation;
};

/* The operands of a matmul or expert_matmul node. The ids are NULL for a matmul. */
const tenon_operand *product_matrix(const tenon_node *node);
const tenon_operand *product_ids(const tenon_node *node);
const tenon_operand *product_bias(const tenon_node *node);

/* Whether two nodes multiply the same vectors, routed in the same way. */
bool products_share_input(const tenon_node *a, const tenon_node *b);

/* Makes the two products the gate and the up of this activation. */
void products_gate(struct products *products, const struct kernels *kernels, struct activation activation);

/* Hands the addresses of a task's places to its matmul. */
void products_bind(const struct task *task);

#endif
