/* A tensor in another type, as a recipe. So writing a file and quantising while loading are the same work. */
#ifndef TENON_CORE_FILES_QUANTIZE_RETYPE_H
#define TENON_CORE_FILES_QUANTIZE_RETYPE_H

#include <stdbool.h>

#include <tenon/plugin/source.h>

struct column_weights {
    const float *numbers; /* NULL if all are equal; else they outlive the source's use */
    bool is_shared;       /* one row serves for every matrix; else each has its own */
};

/* Replaces the tensor in the source, unless it has that type. The type has an encoder, and suits the tensor's rows. */
void retype_tensor(tenon_source *source, const tenon_tensor *tensor, const tenon_type *type,
                   struct column_weights importance);

#endif
