/* Nodes that several kinds of case are built from. */
#ifndef TENON_TESTS_CONFORMANCE_CASES_LAYERS_H
#define TENON_TESTS_CONFORMANCE_CASES_LAYERS_H

#include "conformance/suite.h"

/* Every standard type, then one that no backend has heard of; NULL past that. */
const tenon_type *matrix_type_at(uint32_t index);

/* For a product of FILL_BYTES and a matrix of this type. */
enum precision precision_of(const tenon_type *type);

/* On the token rows. */
operand draw_ids(struct graph *graph, const tenon_shape *shape, uint32_t bound);

/* FILL_BYTES, of a size that keeps their products with a graph_matrix() near 1. */
operand draw_activations(struct graph *graph, const tenon_shape *shape);

/* An F32 matrix that keeps the size of what it multiplies. */
operand draw_projection(struct graph *graph, const tenon_shape *shape);

operand matmul(struct graph *graph, operand x, operand matrix, bool biased);
operand expert_matmul(struct graph *graph, operand x, operand matrix, operand ids, bool biased);
operand take_outputs(struct graph *graph, operand x);
operand rms_norm(struct graph *graph, operand x, bool weighted);

#define GATING_COUNT 3
const char *gating_name(uint32_t kind);
operand gating(struct graph *graph, uint32_t kind, operand gate, operand up);

#endif
