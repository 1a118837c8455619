/* A draft that guesses the next tokens from its model's hidden state. Optional, in an architecture plugin. */
#ifndef TENON_PLUGIN_DRAFT_H
#define TENON_PLUGIN_DRAFT_H

#include <tenon/plugin/graph.h>

#define TENON_DRAFT_TABLE "tenon.draft/1"

/* A draft has a source of its own: another file, or the model's opened once more. Failures are reported through it.
 * [any thread, concurrently for different models] */
typedef struct tenon_draft {
    uint32_t size;
    uint32_t reserved;

    /* 1 if the source, not yet translated, holds a draft and no whole model. */
    uint32_t (*is_alone)(tenon_source *source);

    /* As tenon_arch's, but keeps the draft's tensors and drops the model's. Fails if the source holds no draft. */
    void (*translate)(tenon_source *source);

    /* Builds one guess, as a companion of the model's graph. A row has the inputs "tokens" and "positions", and the
     * feed "hidden": for the first guess, the token that was just chosen and the model's output "hidden" that it was
     * chosen from. The outputs are "logits", whose best token is the guess, and "hidden", which goes with it into the
     * next guess.
     *
     * A draft that writes no cache stays at the first token's position, and its rows have the index of the last token
     * that the model has computed. One that writes a cache moves on with each guess; that cache must be declared in the
     * model's pass, which fills it in anew for every token. */
    void (*build)(tenon_graph *graph);
} tenon_draft;

#endif
