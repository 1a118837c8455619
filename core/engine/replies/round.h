/* One round of the running jobs: dividing a step among them, computing it, and giving each its logits. */
#ifndef TENON_CORE_ENGINE_REPLIES_ROUND_H
#define TENON_CORE_ENGINE_REPLIES_ROUND_H

#include <tenon/sequence.h>

#include "engine/drafts/speculator.h"

/* A job's part of the step. */
struct share {
    struct job *job;
    tenon_run run;
    uint32_t earlier_length; /* of its sequence */
    uint32_t first_row;      /* among the step's outputs */
};

/* All its room is taken with the context. */
struct round {
    tenon_context *context;
    struct share *shares;
    uint32_t share_count;
    struct job **writers;
    struct speculator speculator;
    float *logits; /* a row for each output of a step */
    uint32_t token_room;
    uint32_t row_room;
    bool is_for_image;
    bool has_guesses;
    bool has_shortlists; /* in place of its logits */
};

/* `round` starts zeroed, and needs round_free() either way. */
tenon_status round_create(struct round *round, tenon_context *context, tenon_fault *fault);
void round_free(struct round *round);

/* Needs the context's locks. Every job has a sequence, and none has finished. A failure is left in each job that it
 * concerns. */
void round_compute(struct round *round, struct job_list *jobs);

/* Turns the logits into tokens and events. With guesses it needs the context's own lock, to undo the wrong ones. */
void round_deliver(struct round *round);

#endif
