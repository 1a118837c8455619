/* Saying what a file is, when it is not what it should be. */
#ifndef TENON_LOADER_MODEL_FORMATS_IDENTIFY_H
#define TENON_LOADER_MODEL_FORMATS_IDENTIFY_H

#include <stdbool.h>

#include "sdk/arena.h"
#include "sdk/os/mapping.h"

/* Whether the file starts as a safetensors file does. */
bool identify_safetensors(const tenon_mapping *file);

/* Knows what a failed download leaves in place of any file: nothing, zeros, a Git LFS pointer, a web page.
 * TENON_OK if the file is none of them. */
tenon_status identify_placeholder(const char *path, const tenon_mapping *file, tenon_fault *fault);

/* Always fails, and names the format if it can. `wanted` completes "is not": "a GGUF file". */
tenon_status identify_stranger(const char *path, const tenon_mapping *file, const char *wanted, tenon_fault *fault);

/* What to call a GGUF type id that tenon lacks, in `arena`; NULL if memory is short. */
const char *identify_type(tenon_arena *arena, uint32_t id);

#endif
