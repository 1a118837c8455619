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
    float *logits;       /* room for `logit_rows` rows of tenon_context_row_width() */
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

/* The functions below return TENON_ERR_BUSY for a sequence that a reply is using, and then change nothing. */

/* Shortens a sequence to at most `length` tokens. Windowed and recurrent layers cannot return to every length, and
 * fall back on a checkpoint, so `*kept`, unless NULL, tells how many remain. [any thread; calls take turns] */
TENON_API tenon_status tenon_sequence_truncate(tenon_context *context, uint32_t sequence, uint32_t length,
                                               uint32_t *kept, tenon_error **error);

/* Lets the sequence return to its present length later, if need be in place of its earliest checkpoint. Copies
 * nothing. Replies keep checkpoints by themselves. [any thread; calls take turns] */
TENON_API tenon_status tenon_sequence_checkpoint(tenon_context *context, uint32_t sequence, tenon_error **error);

/* Replaces sequence `to` with `from`. They share their memory until they differ. [any thread; calls take turns] */
TENON_API tenon_status tenon_sequence_copy(tenon_context *context, uint32_t to, uint32_t from, tenon_error **error);

/* Writes a sequence, with its checkpoints, in a form that any device and every later release can restore.
 *
 * Sets `*bytes` to its size, and returns TENON_ERR_TOO_SMALL if that exceeds `capacity`. `to` may be NULL if
 * `capacity` is 0. The first save or restore of a model reads its files whole. [any thread; calls take turns] */
TENON_API tenon_status tenon_sequence_save(tenon_context *context, uint32_t sequence, void *to, uint64_t capacity,
                                           uint64_t *bytes, tenon_error **error);

/* Replaces a sequence with a saved one. These failures leave it as it was:
 *   TENON_ERR_DAMAGED      the bytes are cut short or changed.
 *   TENON_ERR_INVALID      they are no saved sequence, or are for another model or kv_type.
 *   TENON_ERR_UNSUPPORTED  they are in the format of a later release.
 *   TENON_ERR_LIMIT        the sequence is longer than the context.
 * A device's failure leaves it empty. [any thread; calls take turns] */
TENON_API tenon_status tenon_sequence_restore(tenon_context *context, uint32_t sequence, const void *saved,
                                              uint64_t bytes, tenon_error **error);

#endif
