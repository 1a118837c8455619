/* What the parts of tenon_embed() share. */
#ifndef TENON_CORE_ENGINE_EMBED_EMBED_H
#define TENON_CORE_ENGINE_EMBED_EMBED_H

#include <tenon/embed.h>

#include "engine/context.h"

struct embedding {
    tenon_embedding shown;
    float *values;
    const int32_t *ids; /* `shown.tokens` of them */
};

struct tenon_embeddings {
    tenon_arena arena;
    struct embedding *list;
    uint32_t count;
};

/* Sets `*pooling`, if it is 0, to what the model's files ask for. Refuses a model whose embeddings would be wrong. */
tenon_status embed_settle_pooling(const tenon_source *source, uint32_t *pooling, tenon_fault *fault);

/* Fills in the values of embeddings whose ids are checked. Takes the model's lock. */
tenon_status embed_compute(tenon_context *context, const tenon_embed_options *options, tenon_embeddings *embeddings,
                           tenon_fault *fault);

#endif
