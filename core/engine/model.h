#ifndef TENON_CORE_ENGINE_MODEL_H
#define TENON_CORE_ENGINE_MODEL_H

#include <pthread.h>

#include <tenon/model.h>

#include "engine/vocab.h"
#include "graph/network.h"

struct tenon_model {
    atomic_uint references;
    tenon_runtime *runtime;
    tenon_source *source;
    tenon_vocab vocab;
    tenon_fault vocab_fault; /* why there is no vocabulary, if its code says so */
    uint32_t trained_length;

    /* Guards the devices, and the sequences of every context. */
    pthread_mutex_t lock;
    struct network network;
};

tenon_status model_vocab(const tenon_model *model, const tenon_vocab **vocab, tenon_fault *fault);

#endif
