/* Small models, and ways to look at them. */
#ifndef TENON_TESTS_LOADER_MODEL_SAMPLES_H
#define TENON_TESTS_LOADER_MODEL_SAMPLES_H

#include "loader/sources.h"
#include "sdk/shape.h"
#include "support/gguf_writer.h"
#include "support/paths.h"
#include "support/scratch.h"

#define PRIVATE_TYPE_ID 173

/* A few keys, the tensors "matrix" (1 to 6 in [2, 3]), "private" (8 weights of an unknown type) and "blocks". */
void add_sample(struct gguf_writer *writer);
const char *write_sample(void);

/* Shard `number`, from 1, of "model-0000N-of-00003.gguf". It claims `tensor_total` tensors in all, and holds one
 * called `tensor`, with its number as the weight, or none for NULL. */
const char *write_shard(uint32_t number, uint32_t tensor_total, const char *tensor);

/* In the header, ` stands for ". */
const char *write_safetensors(const char *relative, const char *header, const void *data, size_t bytes);

/* A safetensors file with one tensor of one weight. */
const char *write_one_weight(const char *relative, const char *tensor, float weight);

void check_open_fails(const char *path, tenon_status code, const char *cause);

/* The element, which must be there and of this kind. */
tenon_datum element_of(const tenon_source *source, const char *key, uint64_t index, uint64_t kind);
const char *text_of(const tenon_source *source, const char *key, uint64_t index);

/* One weight of a tensor of a plain type. */
float weight_of(tenon_source *source, const char *name, uint64_t index);

#endif
