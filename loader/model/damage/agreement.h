/* Where a model's metadata and its tensors disagree. The source is translated. */
#ifndef TENON_LOADER_MODEL_DAMAGE_AGREEMENT_H
#define TENON_LOADER_MODEL_DAMAGE_AGREEMENT_H

#include <tenon/plugin/source.h>

/* The failure for a tensor that is missing, or has another shape than `wanted`. It names the keys that may have led to
 * that. If the source tolerates faults (model/damage/tolerance.h) the result is TENON_OK instead, and `name` is now a
 * stand-in of the right shape; unless its whole layer is missing. */
tenon_status agreement_refuse_tensor(tenon_source *source, const char *name, const tenon_shape *wanted,
                                     tenon_fault *fault);

/* What no graph would notice: a stated size of the vocabulary that is not the embedding's, and a tensor whose room is
 * that of another type. Call it once the shapes are known to be right. */
tenon_status agreement_check_tensors(const tenon_source *source, tenon_fault *fault);

/* Refuses tokens that cannot belong to the embedding. Passes if there are none, as before a folder's are imported. */
tenon_status agreement_check_tokens(const tenon_source *source, tenon_fault *fault);

#endif
