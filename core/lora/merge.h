/* Adding adapters into the weights, as recipes. */
#ifndef TENON_CORE_LORA_MERGE_H
#define TENON_CORE_LORA_MERGE_H

#include "lora/adapters.h"

/* Replaces each adapted tensor of the model by its sum, in F32. */
tenon_status adapters_merge(const struct adapters *adapters, tenon_source *model, tenon_fault *fault);

/* What such a sum was made from; any other tensor itself. */
const tenon_tensor *unmerged(const tenon_tensor *tensor);

#endif
