#include "engine/context.h"

#include <string.h>

#include "engine/results.h"
#include "engine/sizing.h"
#include "sdk/os/memory.h"

tenon_status context_prepare_pass(tenon_context *context, enum pass pass, struct sequences *sequences,
                                  struct batch *batch, tenon_fault *fault)
{
    const struct graph *graph = &context->model->network.graph;
    const struct graph_pass *kept = &graph->passes[pass];
    const struct state_kinds kinds = {
        .windows = kept->windows, .group_count = kept->group_count, .recurrent = kept->recurrent};
    TENON_TRY(sequences_create(sequences, &context->plan.passes[pass].capacity, &kinds, fault));
    return batch_create(batch, graph, &context->plan, pass, sequences, fault);
}

static tenon_status create(tenon_context *context, const tenon_context_options *given, tenon_fault *fault)
{
    tenon_context_options options;
    TENON_TRY(sizing_read_options(given, &options, fault));
    TENON_TRY(sizing_fit(context->model, &options, &context->plan, fault));

    struct network *network = &context->model->network;
    const struct capacity *capacity = &context->plan.capacity;
    const struct load_progress progress = {.report = options.progress, .user = options.progress_user};
    TENON_TRY(weights_load(&network->weights, context->plan.output, &network->devices, &progress, fault));
    TENON_TRY(executor_create(&context->executor, network, &context->plan, fault));
    TENON_TRY(context_prepare_pass(context, PASS_MODEL, &context->sequences, &context->batch, fault));
    TENON_TRY(viewer_create(context, fault));
    context->state_count = network->graph.state_count;
    context->gives_logits = strcmp(options.output, LOGITS_OUTPUT) == 0;
    if (context->gives_logits)
        TENON_TRY(round_create(&context->scheduler.round, context, fault));
    context->runs = tenon_allocate(capacity->sequences, sizeof *context->runs);
    return context->runs ? TENON_OK : tenon_fail_memory(fault, "a context");
}

tenon_status context_require_logits(const tenon_context *context, tenon_fault *fault)
{
    if (context->gives_logits)
        return TENON_OK;
    return tenon_fail(fault, TENON_ERR_INVALID, "create another context of the model, with its output left NULL",
                      "a reply needs logits, but this context computes another output");
}

void context_lock(tenon_context *context)
{
    turns_take(&context->lock);
    turns_take(&context->model->lock);
}

void context_unlock(tenon_context *context)
{
    turns_give(&context->model->lock);
    turns_give(&context->lock);
}

void context_yield(tenon_context *context)
{
    turns_give(&context->model->lock);
    turns_take(&context->model->lock);
}

tenon_status context_enter(tenon_context *context, tenon_fault *fault)
{
    TENON_TRY(model_refuse_callback(context->model, fault));
    context_lock(context);
    return TENON_OK;
}

tenon_status tenon_context_create(tenon_model *model, const tenon_context_options *options, tenon_context **context,
                                  tenon_error **error)
{
    if (context)
        *context = NULL;
    if (!model || !context)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    *context = tenon_allocate(1, sizeof **context);
    if (!*context)
        return conclude(tenon_fail_memory(&fault, "a context"), &fault, error);
    (*context)->references = 1;
    (*context)->model = model;
    model->references++;
    turns_init(&(*context)->lock);
    scheduler_init(&(*context)->scheduler);

    tenon_status status = context_enter(*context, &fault);
    if (status == TENON_OK) {
        status = create(*context, options, &fault);
        context_unlock(*context);
    }
    if (status != TENON_OK) {
        tenon_context_free(*context);
        *context = NULL;
    }
    return conclude(status, &fault, error);
}

/* A callback has the model's lock already, and is never called during a step. */
static void release_devices(tenon_context *context)
{
    const bool is_in_callback = turns_is_mine(&context->model->lock);
    if (!is_in_callback)
        context_lock(context);
    executor_free(&context->executor);
    if (!is_in_callback)
        context_unlock(context);
}

void tenon_context_free(tenon_context *context)
{
    if (!context || --context->references > 0)
        return;
    release_devices(context);
    turns_free(&context->lock);
    scheduler_free(&context->scheduler);
    tenon_free(context->runs);
    viewer_free(&context->viewer);
    batch_free(&context->batch);
    sequences_free(&context->sequences);
    plan_free(&context->plan);
    tenon_model_free(context->model);
    tenon_free(context);
}

tenon_status tenon_context_plan(const tenon_context *context, tenon_text **json, tenon_error **error)
{
    if (json)
        *json = NULL;
    if (!context || !json)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    return conclude(text_from_json(plan_report(&context->plan, &context->model->network), json, &fault), &fault, error);
}

uint32_t tenon_context_length(const tenon_context *context)
{
    return context ? context->plan.capacity.length : 0;
}

uint32_t tenon_context_row_width(const tenon_context *context)
{
    return context ? context->plan.row_width : 0;
}
