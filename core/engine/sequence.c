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

uint32_t tenon_sequence_length(tenon_context *context, uint32_t sequence)
{
    if (!context || sequence >= context->sequences.count)
        return 0;
    context_lock(context);
    const uint32_t length = context->sequences.list[sequence].length;
    context_unlock(context);
    return length;
}

tenon_status tenon_sequence_truncate(tenon_context *context, uint32_t sequence, uint32_t length, uint32_t *kept,
                                     tenon_error **error)
{
    if (!context)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    struct sequence *chosen = NULL;
    context_lock(context);
    const tenon_status status = context_idle_sequence(context, sequence, &chosen, &fault);
    if (status == TENON_OK) {
        sequence_truncate(&context->sequences, chosen, length);
        if (kept)
            *kept = chosen->length;
    }
    context_unlock(context);
    return conclude(status, &fault, error);
}

tenon_status tenon_sequence_checkpoint(tenon_context *context, uint32_t sequence, tenon_error **error)
{
    if (!context)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    struct sequence *chosen = NULL;
    context_lock(context);
    tenon_status status = context_idle_sequence(context, sequence, &chosen, &fault);
    if (status == TENON_OK && context->sequences.forgets && context->sequences.most_checkpoints == 0)
        status = tenon_fail(&fault, TENON_ERR_LIMIT, "create it with checkpoints", "the context has no checkpoints");
    if (status == TENON_OK)
        sequence_checkpoint(&context->sequences, chosen, chosen->length, CHECKPOINT_ASKED);
    context_unlock(context);
    return conclude(status, &fault, error);
}

tenon_status tenon_sequence_copy(tenon_context *context, uint32_t to, uint32_t from, tenon_error **error)
{
    if (!context)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    struct sequence *target = NULL;
    struct sequence *source = NULL;
    context_lock(context);
    tenon_status status = context_idle_sequence(context, to, &target, &fault);
    if (status == TENON_OK)
        status = context_idle_sequence(context, from, &source, &fault);
    if (status == TENON_OK)
        sequence_share(&context->sequences, target, source);
    context_unlock(context);
    return conclude(status, &fault, error);
}
