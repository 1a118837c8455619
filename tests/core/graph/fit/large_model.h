/* A mixture of experts with 1.9 GB of weights, in a file that is a hole after its header. */
#ifndef TENON_TESTS_CORE_GRAPH_FIT_LARGE_MODEL_H
#define TENON_TESTS_CORE_GRAPH_FIT_LARGE_MODEL_H

#include <stdint.h>

#define LARGE_LAYERS 32
#define LARGE_TRAINED_LENGTH 131072

/* Keys and values of 4 heads of 128 in each layer, as F16. */
#define LARGE_TOKEN_BYTES (UINT64_C(2) * 4 * 128 * LARGE_LAYERS * 2)

struct large_model {
    const char *path;
    uint64_t table_bytes;
    uint64_t weight_bytes; /* all the others */
};

struct large_model write_large_model(void);

#endif
