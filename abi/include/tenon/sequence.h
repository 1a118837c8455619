/* The sequences of a context: tokens go in, logits come out. */
#ifndef TENON_SEQUENCE_H
#define TENON_SEQUENCE_H

#include <tenon/context.h>

/* Tokens to append to one sequence. */
typedef struct tenon_run {
    uint32_t size;
    uint32_t sequence;
    const int32_t *tokens;
    uint32_t token_count;
    uint32_t logit_rows; /* logits are wanted for this many tokens, at the end of the run */
    float *logits;       /* room for `logit_rows` rows of tenon_model_logit_count() */
} tenon_run;

/* Appends each run to its sequence, in as few steps as the context's limits allow. Runs are `stride`
 * bytes apart, and no two name the same sequence.
 *
 * Returns TENON_OK, or
 *   TENON_ERR_INVALID  a token id or a sequence is out of range; nothing has changed.
 *   TENON_ERR_LIMIT    a sequence would outgrow the context; nothing has changed.
 *   TENON_ERR_BUSY     a reply is using the sequence; nothing has changed.
 *   TENON_ERR_DAMAGED  the logits are not finite.
 * After any failure each sequence is valid up to tenon_sequence_length(). [any thread; calls take turns] */
TENON_API tenon_status tenon_evaluate(tenon_context *context, const tenon_run *runs, uint32_t run_count,
                                      uint32_t stride, tenon_error **error);

/* The number of tokens in a sequence; 0 if there is no such sequence. [any thread; calls take turns] */
TENON_API uint32_t tenon_sequence_length(tenon_context *context, uint32_t sequence);

/* Shortens a sequence to at most `length` tokens. Windowed and recurrent layers cannot return to every
 * length, so `*kept`, unless NULL, tells how many remain. [any thread; calls take turns] */
TENON_API tenon_status tenon_sequence_truncate(tenon_context *context, uint32_t sequence, uint32_t length,
                                               uint32_t *kept, tenon_error **error);

#endif
