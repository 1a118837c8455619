/* Running a draft that reads the model's hidden state and works in the model's sequences. */
#ifndef TENON_CORE_ENGINE_DRAFTS_HEAD_H
#define TENON_CORE_ENGINE_DRAFTS_HEAD_H

#include "engine/replies/job.h"

/* The arrays have room for one of the draft's steps, which has a row for each job. */
struct head {
    tenon_arena arena;
    uint32_t width;
    float *step_hidden;   /* the model's, for each output of its step */
    float *latest_hidden; /* for each sequence: what its latest token was chosen from */

    float *fed_hidden;
    float *made_hidden;
    float *logits;
    int32_t *tokens;
    int32_t *positions;
    uint32_t *counting;
    uint32_t *indices;
    uint32_t *lengths;
    uint32_t *no_slots;
    const uint32_t **page_tables;
};

/* `head` starts zeroed, and needs head_free() either way. */
tenon_status head_create(struct head *head, const tenon_context *context, tenon_fault *fault);
void head_free(struct head *head);

/* Makes each job's `count` guesses; those with the most come first. Needs the context's locks. */
tenon_status head_guess(struct head *head, tenon_context *context, struct job *const *jobs, uint32_t job_count,
                        tenon_fault *fault);

/* Notes that the sequence's latest token was chosen from this row of the model's step. */
void head_keep_row(struct head *head, uint32_t sequence, uint32_t row);

#endif
