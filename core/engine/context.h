#ifndef TENON_CORE_ENGINE_CONTEXT_H
#define TENON_CORE_ENGINE_CONTEXT_H

#include <tenon/context.h>

#include "engine/batch.h"
#include "engine/model.h"

struct tenon_context {
    atomic_uint references;
    tenon_model *model;
    struct plan plan;
    struct executor executor;
    struct sequences sequences;
    struct batch batch;
    tenon_run *runs; /* room for one for each sequence */
};

/* Takes the model's lock, which the next two need. */
void context_lock(tenon_context *context);
void context_unlock(tenon_context *context);

/* Refuses a run whose tokens are out of range, or don't fit in its sequence. */
tenon_status context_check_run(const tenon_context *context, const tenon_run *run, tenon_fault *fault);

/* Computes one step of checked runs, and moves them past it. `*finished` tells that they had nothing left. */
tenon_status context_step(tenon_context *context, tenon_run *runs, uint32_t run_count, bool *finished,
                          tenon_fault *fault);

#endif
