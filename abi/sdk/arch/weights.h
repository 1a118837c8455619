/* Taking weights from the source by their GGUF names, with their shapes checked. */
#ifndef TENON_SDK_ARCH_WEIGHTS_H
#define TENON_SDK_ARCH_WEIGHTS_H

#include "sdk/arch/ops.h"

/* A part of the model, whose tensors' names share a prefix. */
typedef struct tenon_part {
    tenon_graph *graph;
    char prefix[32];
    bool needs_biases; /* otherwise a matrix has one only if the file does */
} tenon_part;

/* These also set the graph's scope, for messages. */
tenon_part tenon_top_level(tenon_graph *g);
tenon_part tenon_block(tenon_graph *g, uint32_t index);

/* `name` is the whole rest of the tensor's name. `flags` are TENON_WEIGHT_*. */
tenon_value tenon_load(const tenon_part *part, const char *name, const tenon_shape *shape, uint32_t flags);

/* For the others ".weight" or ".bias" is added to `stem`. */
bool tenon_has_weight(const tenon_part *part, const char *stem);
tenon_value tenon_load_vector(const tenon_part *part, const char *stem, uint64_t length);
tenon_linear tenon_load_linear(const tenon_part *part, const char *stem, uint64_t outputs, uint64_t inputs);
tenon_linear tenon_load_expert_linear(const tenon_part *part, const char *stem, uint64_t experts, uint64_t outputs,
                                      uint64_t inputs);

/* A dimension of a weight, for sizes that files often leave out of their keys. 1 if there is no such dimension. */
uint64_t tenon_weight_dim(const tenon_part *part, const char *stem, uint32_t axis);

#endif
