#ifndef TENON_CORE_ENGINE_VOCAB_H
#define TENON_CORE_ENGINE_VOCAB_H

#include <tenon/vocab.h>

#include "engine/runtime.h"
#include "text/chat/chat.h"

struct tenon_vocab {
    tenon_runtime *runtime;
    tenon_source *source;
    struct arch_choice arch;
    struct tokenizer *tokenizer;
    struct chat *chat;
    bool belongs_to_model; /* which then owns the runtime's reference and the source */
};

/* Makes the tokenizer and the chat, once `source` is translated. */
tenon_status vocab_complete(tenon_vocab *vocab, tenon_fault *fault);

/* Frees what vocab_complete() made, also after its failure. */
void vocab_release(tenon_vocab *vocab);

#endif
