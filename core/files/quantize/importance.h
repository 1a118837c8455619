/* An importance matrix: the mean square of each input to each matrix, by which a column's errors are weighed. */
#ifndef TENON_CORE_FILES_QUANTIZE_IMPORTANCE_H
#define TENON_CORE_FILES_QUANTIZE_IMPORTANCE_H

#include <tenon/plugin/tensor.h>

#include "model/names.h"

/* A zeroed one is empty. */
struct importance {
    const char *path;
    tenon_arena arena;
    struct names entries;
};

/* Reads either of llama-imatrix's formats, and keeps `path`. Needs importance_free() either way. */
tenon_status importance_read(struct importance *importance, const char *path, tenon_fault *fault);

/* Sets `*columns` to a row for each of the tensor's matrices, as encoders want it; to NULL if it was not measured. */
tenon_status importance_of(struct importance *importance, const tenon_tensor *tensor, const float **columns,
                           tenon_fault *fault);

void importance_free(struct importance *importance);

#endif
