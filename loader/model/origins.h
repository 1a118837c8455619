/* Plugins rename tensors. A message must also give the name that the file's owner can look up. */
#ifndef TENON_LOADER_MODEL_ORIGINS_H
#define TENON_LOADER_MODEL_ORIGINS_H

#include "model/names.h"

#include <tenon/plugin/source.h>

/* The file's name for `tensor`, or for the first tensor that it is made from. NULL if it is in no file. */
const char *origin_name(const tenon_source *source, const tenon_tensor *tensor);

/* Adds the files' names for all that `tensor` is made from. False if memory is short. */
bool origins_add(const tenon_source *source, const tenon_tensor *tensor, struct names *names, tenon_arena *arena);

/* Appends the name that the files have for the tensor `name`. If it is missing, the name that they would have, by its
 * counterpart in another layer. False if that cannot be told. */
bool origin_append_name(const tenon_source *source, const char *name, tenon_bytes *text);

/* Appends the name that the file would have for the part after the last of a stack. False if that cannot be told. */
bool origin_append_next_part(const tenon_source *source, const tenon_tensor *stack, tenon_bytes *text);

/* If the cause speaks of "the tensor NAME", and the files call it something else, adds that. */
void origin_explain(const tenon_source *source, tenon_fault *fault);

#endif
