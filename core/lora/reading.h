/* What the readers of both formats share. */
#ifndef TENON_CORE_LORA_READING_H
#define TENON_CORE_LORA_READING_H

#include "lora/adapters.h"

#define REMEDY_BASE "give the model that the adapter was trained on"
#define REMEDY_MERGE "merge the adapter with PEFT's merge_and_unload(), and give that model"

struct adapter_reading {
    struct adapters *adapters;
    struct adapter *adapter;
    const struct adapter_target *target;
    uint64_t applied; /* how many pairs and whole tensors fit the model */
};

/* These check their tensors against the model's of that name. The pair's scale is the adapter's own, without the
 * user's.
 */
tenon_status reading_add_pair(struct adapter_reading *reading, const char *name, struct lora_pair pair,
                              tenon_fault *fault);
tenon_status reading_replace(struct adapter_reading *reading, const tenon_tensor *tensor, tenon_fault *fault);

tenon_status read_gguf_adapter(struct adapter_reading *reading, tenon_fault *fault);
tenon_status read_peft_adapter(struct adapter_reading *reading, tenon_fault *fault);

#endif
