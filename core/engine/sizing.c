#include "engine/sizing.h"

#include "engine/results.h"
#include "sdk/checked.h"
#include "sdk/sized.h"
#include "sdk/types/types.h"

/* Rotary angles are F32 products, which tell positions apart only up to here. */
#define MOST_LENGTH (UINT32_C(1) << 24)
#define MOST_SEQUENCES 1024
#define MOST_STEP_TOKENS 65536
#define MOST_CHECKPOINTS 64

#define DEFAULT_LENGTH 8192
#define LEAST_FITTED_LENGTH 256
#define DEFAULT_STEP_TOKENS 512
#define DEFAULT_CHECKPOINTS 3

static tenon_status check_limit(uint32_t asked, uint32_t limit, const char *what, tenon_fault *fault)
{
    if (asked > limit)
        return tenon_fail(fault, TENON_ERR_LIMIT, "ask for fewer", "%u %s were asked for, but the limit is %u", asked,
                          what, limit);
    return TENON_OK;
}

tenon_status sizing_read_options(const tenon_context_options *given, tenon_context_options *options, tenon_fault *fault)
{
    TENON_TRY(tenon_read_sized(options, sizeof *options, given, "tenon_context_options", fault));
    if (options->checkpoints != TENON_ZERO)
        TENON_TRY(check_limit(options->checkpoints, MOST_CHECKPOINTS, "checkpoints", fault));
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
                                .checkpoints = options->checkpoints == TENON_ZERO ? 0
                                               : options->checkpoints             ? options->checkpoints
                                                                                  : DEFAULT_CHECKPOINTS,
                                .kv_type = tenon_type_by_name(options->kv_type)};
    capacity.step_tokens = (uint32_t)tenon_min(options->step_tokens ? options->step_tokens : DEFAULT_STEP_TOKENS,
                                               (uint64_t)length * capacity.sequences);
    capacity.step_outputs =
        (uint32_t)tenon_min(options->step_outputs ? options->step_outputs : capacity.sequences, capacity.step_tokens);
    return capacity;
}

/* A length that the caller fixed is honoured or refused. One that was left open is halved until it fits. */
tenon_status sizing_fit(tenon_model *model, const tenon_context_options *options, struct plan *plan, tenon_fault *fault)
{
    const tenon_core *core = &model->runtime->core;
    const uint32_t trained = model->trained_length;
    const uint32_t usual = trained > 0 && trained < DEFAULT_LENGTH ? trained : DEFAULT_LENGTH;
    const uint32_t wanted = options->length ? options->length : usual;
    if (trained > 0 && wanted > trained)
        tenon_notice(core, "the context of %u tokens is longer than the %u that the model was trained for", wanted,
                     trained);

    for (uint32_t length = wanted;; length /= 2) {
        const struct capacity capacity = capacity_for(options, length);
        TENON_TRY(plan_create(plan, &model->network, &capacity, fault));
        const tenon_status status = plan_check_fit(plan, &model->network, fault);
        if (status == TENON_OK && length < wanted)
            tenon_notice(core, "the context is %u tokens, because %u do not fit in memory", length, wanted);
        if (status != TENON_ERR_NO_MEMORY || options->length || length / 2 < LEAST_FITTED_LENGTH)
            return status;
        plan_free(plan);
    }
}

tenon_status tenon_model_plan(tenon_model *model, const tenon_context_options *given, tenon_text **json,
                              tenon_error **error)
{
    if (!model || !json)
        return refuse_null(__func__, error);
    *json = NULL;
    tenon_fault fault = {0};
    tenon_context_options options;
    struct plan plan = {0};
    pthread_mutex_lock(&model->lock);
    tenon_status status = sizing_read_options(given, &options, &fault);
    if (status == TENON_OK)
        status = sizing_fit(model, &options, &plan, &fault);
    if (status == TENON_OK)
        status = text_from_json(plan_report(&plan, &model->network), json, &fault);
    pthread_mutex_unlock(&model->lock);
    plan_free(&plan);
    return conclude(status, &fault, error);
}
