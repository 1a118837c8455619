/* A context: the sequences that a model is working on. Tokens go in, logits come out. */
#ifndef TENON_CONTEXT_H
#define TENON_CONTEXT_H

#include <tenon/model.h>

typedef struct tenon_context tenon_context;

typedef struct tenon_context_options {
    uint32_t size;
    uint32_t length;       /* one sequence's limit in tokens; 0: the trained length, up to 8,192 and what fits */
    uint32_t sequences;    /* 0: one; at most 1,024 */
    uint32_t step_tokens;  /* the most tokens in one step; 0: 512 */
    uint32_t step_outputs; /* the most rows of logits in one step; 0: one per sequence */
    uint32_t reserved;
    const char *kv_type; /* "f16" or "f32"; NULL: "f16" */

    /* Told how much of the weights is loaded. A non-zero result cancels. Not kept. */
    int32_t (*progress)(void *user, uint64_t done_bytes, uint64_t total_bytes);
    void *progress_user;
} tenon_context_options;

/* Plans weights, state and scratch, then allocates exactly that. A plan that does not fit is
 * TENON_ERR_NO_MEMORY, with the numbers. `options` may be NULL. [any thread, concurrently] */
TENON_API tenon_status tenon_context_create(tenon_model *model, const tenon_context_options *options,
                                            tenon_context **context, tenon_error **error);

/* Gives up the caller's handle. The context's replies stay usable. Accepts NULL. [any thread] */
TENON_API void tenon_context_free(tenon_context *context);

/* Reports the plan as JSON, in bytes. `weights` counts owned and mapped weights, gather-only tables aside:
 *   {"context", "sequences", "kv_type", "host_kernels": [OPERATION],
 *    "devices": [{"name", "nodes", "weights", "mapped", "state", "scratch", "total"}]}
 * [any thread, concurrently] */
TENON_API tenon_status tenon_context_plan(const tenon_context *context, tenon_text **json, tenon_error **error);

/* One sequence's limit in tokens. [any thread, concurrently] */
TENON_API uint32_t tenon_context_length(const tenon_context *context);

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
