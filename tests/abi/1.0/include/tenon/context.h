/* A context: the memory in which a model works on its sequences. */
#ifndef TENON_CONTEXT_H
#define TENON_CONTEXT_H

#include <tenon/model.h>

typedef struct tenon_context tenon_context;

typedef struct tenon_context_options {
    uint32_t size;
    uint32_t length;       /* one sequence's limit in tokens; 0: the trained length, up to 8,192 and what fits */
    uint32_t sequences;    /* 0: one; at most 1,024 */
    uint32_t step_tokens;  /* the most tokens in one step; 0: 512 */
    uint32_t step_outputs; /* the most rows of logits in one step; 0: one per sequence and guess, or at least 16 */
    uint32_t checkpoints;  /* of each sequence, for windowed and recurrent layers; 0: 3; TENON_ZERO; at most 64 */
    const char *kv_type;   /* "f16", "f32", "q8_0" or "q4_0"; NULL: "f16" */

    /* Told how much of the weights is loaded, and must not use the model. A non-zero result cancels. Not kept. */
    int32_t (*progress)(void *user, uint64_t done_bytes, uint64_t total_bytes);
    void *progress_user;

    /* What the context computes for a token: "logits", or "hidden" for the last hidden state, after the final norm.
     * NULL: "logits". For any other than the logits, `step_outputs` defaults to `step_tokens`. */
    const char *output;
} tenon_context_options;

/* Plans weights, state and scratch, then allocates exactly that. A plan that does not fit is
 * TENON_ERR_NO_MEMORY, with the numbers. `options` may be NULL. [any thread, concurrently] */
TENON_API tenon_status tenon_context_create(tenon_model *model, const tenon_context_options *options,
                                            tenon_context **context, tenon_error **error);

/* Gives up the caller's handle. The context's replies stay usable. Accepts NULL. [any thread] */
TENON_API void tenon_context_free(tenon_context *context);

/* Reports, as JSON, the plan that tenon_context_create() would follow now, or fails as that would. Allocates nothing
 * on a device, reads no weight, and settles nothing. `options` may be NULL. Sizes are in bytes:
 *   {"context", "sequences", "step_tokens", "checkpoints", "draft_tokens", "kv_type", "output", "layers",
 *    "host_expert_layers", "fitted": [TEXT], "host_kernels": [OPERATION],
 *    "devices": [{"name", "layers", "nodes", "weights", "state", "scratch", "total",
 *                 "buffers", "mapped", "tables", "loading_peak", "reserve", "available",
 *                 "draft" and "projector", if there is one: {"weights", "state"}}]}
 * `total` is weights + state + scratch, and predicts peak resident memory. `buffers` is exactly what the backend
 * allocates of it. `fitted` tells what had to give way. docs/memory.md explains the rest. [any thread, concurrently] */
TENON_API tenon_status tenon_model_plan(tenon_model *model, const tenon_context_options *options, tenon_text **json,
                                        tenon_error **error);

/* Makes the model's later plans leave so many bytes of each device's free memory, or of its budget, to others: for
 * example to another model, whose context is not full yet. Replaces the earlier amounts. A device that the model
 * doesn't use is passed over. At most 64 amounts. [any thread, concurrently] */
TENON_API tenon_status tenon_model_set_aside(tenon_model *model, const tenon_budget *amounts, uint32_t count,
                                             tenon_error **error);

/* Reports the plan that the context follows, in the same form. [any thread, concurrently] */
TENON_API tenon_status tenon_context_plan(const tenon_context *context, tenon_text **json, tenon_error **error);

/* One sequence's limit in tokens. [any thread, concurrently] */
TENON_API uint32_t tenon_context_length(const tenon_context *context);

/* The length of a row of the context's output. [any thread, concurrently] */
TENON_API uint32_t tenon_context_row_width(const tenon_context *context);

#endif
