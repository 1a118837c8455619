/* Lengthening a context's sequences. */
#include <inttypes.h>

#include "engine/context.h"
#include "engine/results.h"
#include "engine/units.h"
#include "model/source.h"
#include "sdk/sized.h"
#include "sdk/types/finite.h"
#include "sdk/types/types.h"

tenon_status context_run(tenon_context *context, const struct step_work *work, tenon_fault *fault)
{
    const struct graph *graph = &context->model->network.graph;
    TENON_TRY(executor_run(&context->executor, work, fault));
    for (const struct logit_read *read = work->reads; read < work->reads + work->read_count; read++) {
        const uint64_t count = (uint64_t)read->row_count * graph_output_width(graph, read->output);
        if (!tenon_blocks_are_finite(tenon_type_by_id(TENON_TYPE_F32), read->to, count))
            return tenon_fail(fault, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL,
                              "%s gave logits that are NaN or infinite, so its weights are probably damaged",
                              source_path(graph->passes[work->pass].source));
    }
    return TENON_OK;
}

tenon_status context_step_batch(tenon_context *context, struct batch *batch, tenon_run *runs, uint32_t run_count,
                                bool *finished, tenon_fault *fault)
{
    for (uint32_t r = 0; r < run_count; r++) {
        if (runs[r].token_count > 0)
            TENON_TRY(units_unshare(context, batch->work.pass, batch->sequences,
                                    &batch->sequences->list[runs[r].sequence], fault));
    }
    *finished = !batch_fill(batch, runs, run_count);
    if (*finished)
        return TENON_OK;
    const tenon_status status = context_run(context, &batch->work, fault);
    if (status == TENON_OK)
        batch_commit(batch);
    else
        batch_abandon(batch);
    return status;
}

tenon_status context_step(tenon_context *context, tenon_run *runs, uint32_t run_count, bool *finished,
                          tenon_fault *fault)
{
    return context_step_batch(context, &context->batch, runs, run_count, finished, fault);
}

tenon_status context_check_tokens(const tenon_context *context, const int32_t *tokens, uint32_t count,
                                  tenon_fault *fault)
{
    const uint32_t token_count = context->model->network.graph.passes[PASS_MODEL].token_count;
    for (uint32_t i = 0; i < count; i++) {
        if ((uint32_t)tokens[i] >= token_count)
            return tenon_fail(fault, TENON_ERR_INVALID, "use ids from this model's own vocabulary",
                              "the token id %d is out of range: the model has %u tokens, with ids from 0 to %u",
                              tokens[i], token_count, token_count - 1);
    }
    return TENON_OK;
}

tenon_status context_check_room(const tenon_context *context, const struct sequence *sequence, uint32_t count,
                                tenon_fault *fault)
{
    const uint32_t limit = context->plan.capacity.length;
    const uint64_t length = (uint64_t)sequence->length + count;
    if (length > limit)
        return tenon_fail(fault, TENON_ERR_LIMIT, "use a longer context (-c), or fewer tokens",
                          "the sequence would have %" PRIu64 " tokens, but the context holds %u", length, limit);
    return TENON_OK;
}

tenon_status context_check_run(const tenon_context *context, const tenon_run *run, tenon_fault *fault)
{
    TENON_TRY(context_check_room(context, &context->sequences.list[run->sequence], run->token_count, fault));
    return context_check_tokens(context, run->tokens, run->token_count, fault);
}

/* Copies the host's run to the end of `context->runs`, which holds `count` so far. */
static tenon_status accept_run(tenon_context *context, const void *given, uint32_t stride, uint32_t count,
                               tenon_fault *fault)
{
    const char *remedy = "see tenon_run in <tenon/sequence.h>";
    tenon_run run;
    TENON_TRY(tenon_read_strided(&run, sizeof run, given, stride, "tenon_run", fault));
    struct sequence *sequence = NULL;
    TENON_TRY(context_idle_sequence(context, run.sequence, &sequence, fault));
    for (uint32_t r = 0; r < count; r++) {
        if (context->runs[r].sequence == run.sequence)
            return tenon_fail(fault, TENON_ERR_INVALID, remedy, "two runs name sequence %u", run.sequence);
    }
    if ((run.token_count > 0 && !run.tokens) || (run.logit_rows > 0 && !run.logits))
        return tenon_fail(fault, TENON_ERR_INVALID, remedy, "run %u has NULL for its tokens or its logits", count);
    if (run.logit_rows > run.token_count)
        return tenon_fail(fault, TENON_ERR_INVALID, remedy, "run %u wants %u rows of logits from %u tokens", count,
                          run.logit_rows, run.token_count);
    TENON_TRY(context_check_run(context, &run, fault));
    context->runs[count] = run;
    return TENON_OK;
}

static bool has_tokens(const tenon_run *runs, uint32_t run_count)
{
    for (uint32_t r = 0; r < run_count; r++) {
        if (runs[r].token_count > 0)
            return true;
    }
    return false;
}

static tenon_status evaluate(tenon_context *context, const tenon_run *runs, uint32_t run_count, uint32_t stride,
                             tenon_fault *fault)
{
    for (uint32_t r = 0; r < run_count; r++)
        TENON_TRY(accept_run(context, (const char *)runs + (size_t)r * stride, stride, r, fault));
    for (bool finished = false; !finished;) {
        TENON_TRY(context_step(context, context->runs, run_count, &finished, fault));
        if (has_tokens(context->runs, run_count))
            context_yield(context);
    }
    return TENON_OK;
}

tenon_status tenon_evaluate(tenon_context *context, const tenon_run *runs, uint32_t run_count, uint32_t stride,
                            tenon_error **error)
{
    if (!context || (!runs && run_count > 0))
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    tenon_status status = context_enter(context, &fault);
    if (status == TENON_OK) {
        status = evaluate(context, runs, run_count, stride, &fault);
        context_unlock(context);
    }
    return conclude(status, &fault, error);
}
