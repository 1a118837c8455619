#ifndef TENON_CORE_ENGINE_VOCAB_H
#define TENON_CORE_ENGINE_VOCAB_H

#include <tenon/vocab.h>

#include "engine/runtime.h"
#include "text/template/prompt.h"
#include "text/tokenizer/tokenizer.h"

struct tenon_vocab {
    tenon_runtime *runtime;
    tenon_source *source;
    struct arch_choice arch;
    struct tokenizer *tokenizer;
    bool belongs_to_model; /* which then owns the runtime's reference and the source */
};

/* Renders `request` with the Jinja text `source`, or for NULL with the vocabulary's own template.
 * `vocab` may be NULL if `source` is not. */
tenon_status vocab_render(const tenon_vocab *vocab, const char *source, size_t source_length, json_t *request,
                          struct prompt *prompt, tenon_fault *fault);

#endif
