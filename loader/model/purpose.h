/* What a sound source is for: not every one is a model to run. */
#ifndef TENON_LOADER_MODEL_PURPOSE_H
#define TENON_LOADER_MODEL_PURPOSE_H

#include <tenon/plugin/source.h>

/* "model", "adapter", "projector", "imatrix", "control_vector" or "vocabulary". Some writers leave out the key that
 * says so, and then the tensors' names tell. */
const char *source_purpose(const tenon_source *source);

/* Refuses a source that is sound but no model to run: an adapter, a projector, an importance matrix, a vocabulary
 * alone, or one that names no architecture. */
tenon_status source_require_model(const tenon_source *source, tenon_fault *fault);

#endif
