/* One GGUF file, of version 2 or 3. */
#ifndef TENON_LOADER_MODEL_FORMATS_GGUF_H
#define TENON_LOADER_MODEL_FORMATS_GGUF_H

#include "model/store.h"

/* What a file says of its place among shards. Each is -1 where it says nothing. */
struct gguf_split {
    int64_t number; /* from 0 */
    int64_t count;
    int64_t tensor_total;
};

/* Adds the file's tensors to the store, and those of its keys that the store lacks. */
tenon_status gguf_read(struct store *store, const char *path, struct gguf_split *split, tenon_fault *fault);

#endif
