/* A context's part in speculative decoding: guessing before a step, and learning from it afterwards. */
#ifndef TENON_CORE_ENGINE_DRAFTS_SPECULATOR_H
#define TENON_CORE_ENGINE_DRAFTS_SPECULATOR_H

#include "engine/drafts/follower.h"
#include "engine/drafts/governor.h"
#include "engine/drafts/head.h"

/* All zero for a model without a draft. */
struct speculator {
    struct draft draft;
    struct head head;
    struct follower follower;
    struct job **guessers; /* room for a round's */

    struct governor governor;
    struct round_times times; /* of the round under way */
    struct odds odds;         /* the latest job's, which the next one starts from */
};

/* For a context that has its executor. It needs speculator_free() either way. */
tenon_status speculator_create(struct speculator *speculator, tenon_context *context, tenon_fault *fault);
void speculator_free(struct speculator *speculator);

/* Fills in the guesses of a round's writers, at most `room` in all. A draft's failure is left in the jobs that it
 * concerns. Needs the context's locks. */
void speculator_guess(struct speculator *speculator, tenon_context *context, struct job *const *writers,
                      uint32_t writer_count, uint32_t room);

/* After a job's latest token was chosen from `row` of the step, which its `kept` guesses came before. */
void speculator_note_token(struct speculator *speculator, struct job *job, uint32_t row);

#endif
