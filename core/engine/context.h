#ifndef TENON_CORE_ENGINE_CONTEXT_H
#define TENON_CORE_ENGINE_CONTEXT_H

#include <tenon/context.h>

#include "engine/batch.h"
#include "engine/images/viewer.h"
#include "engine/model.h"
#include "engine/replies/scheduler.h"
#include "state/rewind.h"

struct tenon_context {
    atomic_uint references;
    tenon_model *model;
    struct turns lock; /* guards the sequences, and the room for a step */
    struct plan plan;
    struct executor executor;
    struct sequences sequences;
    struct batch batch;
    struct viewer viewer;
    tenon_run *runs; /* room for one for each sequence */
    uint32_t state_count;
    bool gives_logits;
    struct scheduler scheduler;
};

/* Makes the sequences and the batch of a pass that keeps its own. They start zeroed, and need freeing either way. */
tenon_status context_prepare_pass(tenon_context *context, enum pass pass, struct sequences *sequences,
                                  struct batch *batch, tenon_fault *fault);

/* Refuses a context that computes something else. */
tenon_status context_require_logits(const tenon_context *context, tenon_fault *fault);

/* Refuses an id that is out of range. */
tenon_status context_check_tokens(const tenon_context *context, const int32_t *tokens, uint32_t count,
                                  tenon_fault *fault);

/* Takes the context's lock and then the model's, which all that follows needs. */
void context_lock(tenon_context *context);
void context_unlock(tenon_context *context);

/* Between two steps: lets those go first who are waiting for the model. */
void context_yield(tenon_context *context);

/* context_lock() for a call of the host's, which may come from a callback. A failure takes no lock. */
tenon_status context_enter(tenon_context *context, tenon_fault *fault);

/* Refuses a sequence that doesn't exist, or that a reply is using. */
tenon_status context_idle_sequence(tenon_context *context, uint32_t index, struct sequence **sequence,
                                   tenon_fault *fault);

/* Refuses `count` more tokens for a sequence that has no room for them. */
tenon_status context_check_room(const tenon_context *context, const struct sequence *sequence, uint32_t count,
                                tenon_fault *fault);

/* Refuses a run whose tokens are out of range, or don't fit in its sequence. */
tenon_status context_check_run(const tenon_context *context, const tenon_run *run, tenon_fault *fault);

/* Runs a step that is laid out, and refuses results that are not finite. */
tenon_status context_run(tenon_context *context, const struct step_work *work, tenon_fault *fault);

/* context_step() for the pass and the sequences of any batch. */
tenon_status context_step_batch(tenon_context *context, struct batch *batch, tenon_run *runs, uint32_t run_count,
                                bool *finished, tenon_fault *fault);

/* Computes one step of checked runs, and moves them past it. `*finished` tells that they had nothing left. */
tenon_status context_step(tenon_context *context, tenon_run *runs, uint32_t run_count, bool *finished,
                          tenon_fault *fault);

#endif
