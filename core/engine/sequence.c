/* What a host does to a sequence without computing. */
#include "engine/context.h"
#include "engine/results.h"

tenon_status context_idle_sequence(tenon_context *context, uint32_t index, struct sequence **sequence,
                                   tenon_fault *fault)
{
    if (index >= context->sequences.count)
        return tenon_fail(fault, TENON_ERR_INVALID, "create the context with more sequences",
                          "there is no sequence %u: the context has %u", index, context->sequences.count);
    *sequence = &context->sequences.list[index];
    if ((*sequence)->claimed)
        return tenon_fail(fault, TENON_ERR_BUSY, "wait for the reply to end, or free it",
                          "a reply is using sequence %u", index);
    return TENON_OK;
}

/* Needs only the context's lock, so it does not wait for the model's other contexts. */
uint32_t tenon_sequence_length(tenon_context *context, uint32_t sequence)
{
    tenon_fault fault = {0};
    if (!context || sequence >= context->sequences.count || model_refuse_callback(context->model, &fault) != TENON_OK)
        return 0;
    turns_take(&context->lock);
    const uint32_t length = context->sequences.list[sequence].length;
    turns_give(&context->lock);
    return length;
}

/* Takes the locks only if it succeeds. */
static tenon_status enter_sequence(tenon_context *context, uint32_t index, struct sequence **sequence,
                                   tenon_fault *fault)
{
    TENON_TRY(context_enter(context, fault));
    const tenon_status status = context_idle_sequence(context, index, sequence, fault);
    if (status != TENON_OK)
        context_unlock(context);
    return status;
}

tenon_status tenon_sequence_truncate(tenon_context *context, uint32_t sequence, uint32_t length, uint32_t *kept,
                                     tenon_error **error)
{
    if (!context)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    struct sequence *chosen = NULL;
    const tenon_status status = enter_sequence(context, sequence, &chosen, &fault);
    if (status == TENON_OK) {
        sequence_truncate(&context->sequences, chosen, length);
        if (kept)
            *kept = chosen->length;
        context_unlock(context);
    }
    return conclude(status, &fault, error);
}

static tenon_status keep_checkpoint(tenon_context *context, uint32_t index, tenon_fault *fault)
{
    if (context->sequences.forgets && context->sequences.most_checkpoints == 0)
        return tenon_fail(fault, TENON_ERR_LIMIT, "create it with checkpoints", "the context has no checkpoints");
    struct sequence *chosen = NULL;
    TENON_TRY(enter_sequence(context, index, &chosen, fault));
    sequence_checkpoint(&context->sequences, chosen, chosen->length, CHECKPOINT_ASKED);
    context_unlock(context);
    return TENON_OK;
}

tenon_status tenon_sequence_checkpoint(tenon_context *context, uint32_t sequence, tenon_error **error)
{
    if (!context)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    return conclude(keep_checkpoint(context, sequence, &fault), &fault, error);
}

static tenon_status copy(tenon_context *context, uint32_t to, uint32_t from, tenon_fault *fault)
{
    struct sequence *target = NULL;
    struct sequence *source = NULL;
    TENON_TRY(enter_sequence(context, to, &target, fault));
    const tenon_status status = context_idle_sequence(context, from, &source, fault);
    if (status == TENON_OK)
        sequence_share(&context->sequences, target, source);
    context_unlock(context);
    return status;
}

tenon_status tenon_sequence_copy(tenon_context *context, uint32_t to, uint32_t from, tenon_error **error)
{
    if (!context)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    return conclude(copy(context, to, from, &fault), &fault, error);
}
