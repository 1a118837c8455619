/* Running a smaller model as a draft. It has a sequence for each of the model's, and catches up when it has to guess.
 */
#ifndef TENON_CORE_ENGINE_DRAFTS_FOLLOWER_H
#define TENON_CORE_ENGINE_DRAFTS_FOLLOWER_H

#include "engine/batch.h"
#include "engine/replies/job.h"

/* What the first guess of a round is fed at most. */
#define MOST_UNSEEN (MOST_GUESSES + 2)

struct follower {
    tenon_arena arena;
    struct sequences sequences;
    struct batch batch;
    tenon_run *runs;
    int32_t (*unseen)[MOST_UNSEEN]; /* for each run */
    int32_t *chunk;                 /* a step's tokens */
    float *logits;
};

/* `follower` starts zeroed, must not move, and needs follower_free() either way. */
tenon_status follower_create(struct follower *follower, tenon_context *context, tenon_fault *fault);
void follower_free(struct follower *follower);

/* Runs one token through the draft, which forgets what it had of that sequence. */
tenon_status follower_time_step(struct follower *follower, tenon_context *context, uint32_t sequence, double *seconds,
                                tenon_fault *fault);

/* These need the context's locks. The first leaves at most a few tokens of the job's sequence for the second. */
tenon_status follower_catch_up(struct follower *follower, tenon_context *context, const struct job *job,
                               tenon_fault *fault);

/* Makes each job's `count` guesses; those with the most come first. */
tenon_status follower_guess(struct follower *follower, tenon_context *context, struct job *const *jobs,
                            uint32_t job_count, tenon_fault *fault);

#endif
