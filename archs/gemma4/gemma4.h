/* The parts of Gemma 4 that its draft is built from too. */
#ifndef TENON_ARCHS_GEMMA4_GEMMA4_H
#define TENON_ARCHS_GEMMA4_GEMMA4_H

#include <tenon/plugin/draft.h>

#include "sdk/arch/arch.h"

/* The caches of the model's last layer of each kind. */
#define EXPORT_SLIDING_CACHE "sliding_cache"
#define EXPORT_GLOBAL_CACHE "global_cache"

/* What the sliding layers have in common, or the global ones. */
struct layer_kind {
    uint32_t head_size;
    tenon_rotation rope;
    tenon_attention_settings attention;
    tenon_value latest_cache;
};

struct gemma4 {
    tenon_trunk trunk;
    tenon_value positions;
    struct layer_kind sliding, global;
    uint32_t shared_layers; /* the last ones, which read an earlier layer's cache */
    uint32_t per_layer_width;
    bool has_experts;
};

struct gemma4 load_model(tenon_graph *g);

/* `per_layer` is TENON_NONE without per-layer inputs. */
tenon_value block(tenon_graph *g, struct gemma4 *m, uint32_t index, tenon_value x, tenon_value per_layer);

extern const tenon_draft assistant;

#endif
