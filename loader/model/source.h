/* A model's files, opened as keys and tensors. Read and change them through `source->api`. */
#ifndef TENON_LOADER_MODEL_SOURCE_H
#define TENON_LOADER_MODEL_SOURCE_H

#include <stdbool.h>

#include <tenon/plugin/source.h>

#include "sdk/os/mapping.h"

/* Opens a GGUF file with its shards, or a safetensors folder. Reads headers only. Keeps `core`, which may be
 * NULL. A folder's tokenizer is left to vocab_import(), since not every caller wants it. */
tenon_status source_open(const tenon_core *core, const char *path, tenon_source **source, tenon_fault *fault);

/* A source without files, to be filled through its api. */
tenon_status source_create(const tenon_core *core, uint32_t format, tenon_source **source, tenon_fault *fault);

/* Accepts NULL. */
void source_close(tenon_source *source);

/* From now on nothing that happens to its files reaches it. Accepts NULL. After a failure it must only be closed. */
tenon_status source_take_copies(tenon_source *source, tenon_fault *fault);

/* Opens the files of `model` once more, without notices. Fails if they are no longer the same. */
tenon_status source_open_again(const tenon_source *model, tenon_source **source, tenon_fault *fault);

/* The GGUF file that was opened, or the folder. */
const char *source_path(const tenon_source *source);

/* The failure that has stuck, if any: copies it to `fault` and returns its code. */
tenon_status source_check(const tenon_source *source, tenon_fault *fault);

/* Passes `status` on, after naming the source in a failure. */
tenon_status source_blame(const tenon_source *source, tenon_status status, tenon_fault *fault);

/* Forgets that failure, for a caller that can go on without what failed. */
void source_clear_failure(tenon_source *source);

/* Gives `source` the keys of `from`, which must outlive its use of them. */
tenon_status source_share_keys(tenon_source *source, const tenon_source *from, tenon_fault *fault);

/* Whether `name` is a tensor now, even one of an unknown type. Records no failure. */
bool source_has_tensor(const tenon_source *source, const char *name);

/* Lets these bytes leave resident memory; they return when read. Does nothing outside the source's mappings. */
void source_release_pages(const tenon_source *source, const void *start, uint64_t bytes);

/* Opens the file that is mapped at `address`, and tells where in it that is. False if there is none, or no longer. */
bool source_open_reader(const tenon_source *source, const void *address, tenon_reader *reader, uint64_t *offset);

/* The files that hold the tensors, in order; NULL past the end. */
const char *source_file_at(const tenon_source *source, uint64_t index);

/* Every name that a key has had, in order; NULL past the end. `*is_array` tells a list of one, or of none,
 * from a scalar or a key that was removed. */
const char *source_key_at(const tenon_source *source, uint64_t index, bool *is_array);

struct tensor_summary {
    const char *type_name;
    tenon_shape shape;
    uint64_t bytes; /* for an unknown type, the room that the file leaves it */
};

/* Describes a tensor, even one of an unknown type. False if `name` is not a tensor now. Records no failure. */
bool source_summarize_tensor(const tenon_source *source, const char *name, struct tensor_summary *summary);

#endif
