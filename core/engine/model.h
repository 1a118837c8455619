#ifndef TENON_CORE_ENGINE_MODEL_H
#define TENON_CORE_ENGINE_MODEL_H

#include <pthread.h>

#include <tenon/model.h>

#include "engine/drafts/draft.h"
#include "engine/images/projector.h"
#include "engine/turns.h"
#include "engine/vocab.h"
#include "graph/network.h"
#include "lora/adapters.h"

struct tenon_model {
    atomic_uint references;
    tenon_runtime *runtime;
    tenon_source *source;
    struct adapters adapters;
    const struct mix *mix; /* that the weights are quantised to as they load, or NULL */
    uint32_t trained_length;

    /* The first has `source`. The model owns the others' sources too. */
    struct pass_builder builders[PASS_COUNT];
    struct draft draft;
    struct projector projector;

    /* Made on first use: reach it through model_vocab(). Whoever needs both locks takes this one last. */
    pthread_mutex_t vocab_lock;
    tenon_vocab vocab;
    tenon_fault vocab_fault; /* why there is no vocabulary, if its code says so */

    struct turns lock; /* guards the network, and so the devices */
    struct network network;
};

/* Refuses a call from one of the host's callbacks, which would wait for the call that it is part of. */
tenon_status model_refuse_callback(tenon_model *model, tenon_fault *fault);

/* Of its files, its adapters and its mix: all that a saved sequence depends on. */
uint64_t model_digest(const tenon_model *model);

tenon_status model_vocab(tenon_model *model, const tenon_vocab **vocab, tenon_fault *fault);
void model_drop_vocab(tenon_model *model);

/* Reads a folder's tokenizer.json. That briefly takes many times its size, which must not come on top of the weights.
 */
tenon_status model_prepare_to_load(tenon_model *model, tenon_fault *fault);

#endif
