/* Element types, shapes, and tensors as they are stored. */
#ifndef TENON_PLUGIN_TENSOR_H
#define TENON_PLUGIN_TENSOR_H

#include <tenon/plugin/plugin.h>

/* Ids are GGUF's. The list is open: an architecture can bring a type with an id of its own. */
enum {
    TENON_TYPE_F32 = 0,
    TENON_TYPE_F16 = 1,
    TENON_TYPE_Q4_0 = 2,
    TENON_TYPE_Q4_1 = 3,
    TENON_TYPE_MXFP4_PAIRED = 4, /* MXFP4 with neighbouring weights in one byte, as Ollama first wrote it */
    TENON_TYPE_Q5_0 = 6,
    TENON_TYPE_Q5_1 = 7,
    TENON_TYPE_Q8_0 = 8,
    TENON_TYPE_Q2_K = 10,
    TENON_TYPE_Q3_K = 11,
    TENON_TYPE_Q4_K = 12,
    TENON_TYPE_Q5_K = 13,
    TENON_TYPE_Q6_K = 14,
    TENON_TYPE_IQ2_XXS = 16,
    TENON_TYPE_IQ2_XS = 17,
    TENON_TYPE_IQ3_XXS = 18,
    TENON_TYPE_IQ1_S = 19,
    TENON_TYPE_IQ4_NL = 20,
    TENON_TYPE_IQ3_S = 21,
    TENON_TYPE_IQ2_S = 22,
    TENON_TYPE_IQ4_XS = 23,
    TENON_TYPE_I8 = 24,
    TENON_TYPE_I16 = 25,
    TENON_TYPE_I32 = 26,
    TENON_TYPE_I64 = 27,
    TENON_TYPE_F64 = 28,
    TENON_TYPE_IQ1_M = 29,
    TENON_TYPE_BF16 = 30,
    TENON_TYPE_MXFP4 = 39,
    TENON_TYPE_U8 = 1 << 16 /* safetensors only */
};

/* A row of a tensor is a whole number of blocks. Compare types by `id`, never by address. */
typedef struct tenon_type {
    uint32_t size;
    uint32_t id;
    const char *name;
    uint32_t block_weights;
    uint32_t block_bytes;

    /* Widens `block_count` blocks, which may be unaligned and hold any bits. [any thread, concurrently] */
    void (*decode)(const void *blocks, uint64_t block_count, float *weights);
} tenon_type;

#define TENON_MAX_RANK 6

/* Outermost first, so a matrix is [outputs, inputs]: the reverse of GGUF's order. A "row" of a stored
 * tensor is one run of its last dimension. Unused dims are 0. This struct never grows. */
typedef struct tenon_shape {
    uint64_t rank;
    uint64_t dims[TENON_MAX_RANK];
} tenon_shape;

/* Either bytes that lie somewhere (`data`), or a recipe that makes rows on demand from other tensors.
 * Recipes let a dialect be reordered, stacked or split in bounded memory. */
typedef struct tenon_tensor tenon_tensor;
struct tenon_tensor {
    uint32_t size;
    uint32_t input_count;
    const char *name;
    const tenon_type *type;
    tenon_shape shape;
    const void *data; /* may be unaligned; NULL for a recipe */

    /* Writes rows `first` to `first + count`, exclusive, in the tensor's type. [any thread, concurrently] */
    tenon_status (*make_rows)(const tenon_tensor *tensor, uint64_t first, uint64_t count, void *rows,
                              tenon_fault *fault);
    const tenon_tensor *const *inputs;
    const void *parameters; /* for make_rows */
    uint64_t parameter_bytes;
};

#endif
