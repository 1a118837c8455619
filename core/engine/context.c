/* Sizing, planning and allocating a context. */
#include "engine/context.h"

#include "engine/results.h"
#include "sdk/checked.h"
#include "sdk/os/memory.h"
#include "sdk/sized.h"
#include "sdk/types/types.h"

/* Rotary angles are F32 products, which tell positions apart only up to here. */
#define MOST_LENGTH (UINT32_C(1) << 24)
#define MOST_SEQUENCES 1024
#define MOST_STEP_TOKENS 65536

#define DEFAULT_LENGTH 8192
#define LEAST_FITTED_LENGTH 256
#define DEFAULT_STEP_TOKENS 512

static tenon_status check_limit(uint32_t asked, uint32_t limit, const char *what, tenon_fault *fault)
{
    if (asked > limit)
        return tenon_fail(fault, TENON_ERR_LIMIT, "ask for fewer", "%u %s were asked for, but the limit is %u", asked,
                          what, limit);
    return TENON_OK;
}

static tenon_status read_options(const tenon_context_options *given, tenon_context_options *options, tenon_fault *fault)
{
    TENON_TRY(tenon_read_sized(options, sizeof *options, given, "tenon_context_options", fault));
    if (options->reserved != 0)
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "upgrade tenon, or leave it zero",
                          "tenon_context_options.reserved is set");
    TENON_TRY(check_limit(options->length, MOST_LENGTH, "tokens of context", fault));
    TENON_TRY(check_limit(options->sequences, MOST_SEQUENCES, "sequences", fault));
    TENON_TRY(check_limit(options->step_tokens, MOST_STEP_TOKENS, "tokens in a step", fault));
    if (!options->kv_type)
        options->kv_type = "f16";
    if (!tenon_type_by_name(options->kv_type))
        return tenon_fail(fault, TENON_ERR_INVALID, "use f16 or f32", "\"%s\" is not a type of cache",
                          options->kv_type);
    return TENON_OK;
}

static struct capacity capacity_for(const tenon_context_options *options, uint32_t length)
{
    struct capacity capacity = {.length = length,
                                .sequences = options->sequences ? options->sequences : 1,
                                .kv_type = tenon_type_by_name(options->kv_type)};
    capacity.step_tokens = (uint32_t)tenon_min(options->step_tokens ? options->step_tokens : DEFAULT_STEP_TOKENS,
                                               (uint64_t)length * capacity.sequences);
    capacity.step_outputs =
        (uint32_t)tenon_min(options->step_outputs ? options->step_outputs : capacity.sequences, capacity.step_tokens);
    return capacity;
}

/* A length that the caller fixed is honoured or refused. One that was left open is halved until it fits. */
static tenon_status fit_plan(tenon_context *context, const tenon_context_options *options, tenon_fault *fault)
{
    const tenon_model *model = context->model;
    const tenon_core *core = &model->runtime->core;
    const uint32_t trained = model->trained_length;
    const uint32_t usual = trained > 0 && trained < DEFAULT_LENGTH ? trained : DEFAULT_LENGTH;
    const uint32_t wanted = options->length ? options->length : usual;
    if (trained > 0 && wanted > trained)
        tenon_notice(core, "the context of %u tokens is longer than the %u that the model was trained for", wanted,
                     trained);

    for (uint32_t length = wanted;; length /= 2) {
        const struct capacity capacity = capacity_for(options, length);
        TENON_TRY(plan_create(&context->plan, &model->network, &capacity, fault));
        const tenon_status status = plan_check_fit(&context->plan, &model->network, fault);
        if (status == TENON_OK && length < wanted)
            tenon_notice(core, "the context is %u tokens, because %u do not fit in memory", length, wanted);
        if (status != TENON_ERR_NO_MEMORY || options->length || length / 2 < LEAST_FITTED_LENGTH)
            return status;
        plan_free(&context->plan);
    }
}

static struct state_kinds kinds_of_state(const struct graph *graph)
{
    struct state_kinds kinds = {.windows = graph->windows, .group_count = graph->group_count};
    for (uint32_t i = 0; i < graph->state_count; i++)
        kinds.recurrent = kinds.recurrent || graph->states[i].kind == TENON_STATE_RECURRENT;
    return kinds;
}

static tenon_status create(tenon_context *context, const tenon_context_options *given, tenon_fault *fault)
{
    tenon_context_options options;
    TENON_TRY(read_options(given, &options, fault));
    TENON_TRY(fit_plan(context, &options, fault));

    struct network *network = &context->model->network;
    const struct capacity *capacity = &context->plan.capacity;
    const struct load_progress progress = {.report = options.progress, .user = options.progress_user};
    const struct state_kinds kinds = kinds_of_state(&network->graph);
    TENON_TRY(weights_load(&network->weights, context->model->source, &network->devices, &progress, fault));
    TENON_TRY(executor_create(&context->executor, network, &context->plan, fault));
    TENON_TRY(sequences_create(&context->sequences, capacity, &kinds, fault));
    TENON_TRY(batch_create(&context->batch, &network->graph, capacity, &context->sequences, fault));
    context->runs = tenon_allocate(capacity->sequences, sizeof *context->runs);
    return context->runs ? TENON_OK : tenon_fail_memory(fault, "a context");
}

void context_lock(tenon_context *context)
{
    pthread_mutex_lock(&context->model->lock);
}

void context_unlock(tenon_context *context)
{
    pthread_mutex_unlock(&context->model->lock);
}

tenon_status tenon_context_create(tenon_model *model, const tenon_context_options *options, tenon_context **context,
                                  tenon_error **error)
{
    if (!model || !context)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    *context = tenon_allocate(1, sizeof **context);
    if (!*context)
        return conclude(tenon_fail_memory(&fault, "a context"), &fault, error);
    (*context)->references = 1;
    (*context)->model = model;
    model->references++;

    context_lock(*context);
    const tenon_status status = create(*context, options, &fault);
    context_unlock(*context);
    if (status != TENON_OK) {
        tenon_context_free(*context);
        *context = NULL;
    }
    return conclude(status, &fault, error);
}

void tenon_context_free(tenon_context *context)
{
    if (!context || --context->references > 0)
        return;
    context_lock(context);
    executor_free(&context->executor);
    context_unlock(context);
    tenon_free(context->runs);
    batch_free(&context->batch);
    sequences_free(&context->sequences);
    plan_free(&context->plan);
    tenon_model_free(context->model);
    tenon_free(context);
}

tenon_status tenon_context_plan(const tenon_context *context, tenon_text **json, tenon_error **error)
{
    if (!context || !json)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    return conclude(text_from_json(plan_report(&context->plan, &context->model->network), json, &fault), &fault, error);
}

uint32_t tenon_context_length(const tenon_context *context)
{
    return context ? context->plan.capacity.length : 0;
}
