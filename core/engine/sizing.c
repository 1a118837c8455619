#include "engine/sizing.h"

#include <string.h>

#include "engine/results.h"
#include "graph/fit/fit.h"
#include "model/source.h"
#include "sdk/bytes.h"
#include "sdk/checked.h"
#include "sdk/sized.h"
#include "sdk/types/types.h"

/* Rotary angles are F32 products, which tell positions apart only up to here. */
#define MOST_LENGTH (UINT32_C(1) << 24)
#define MOST_SEQUENCES 1024
#define MOST_STEP_TOKENS 65536
#define MOST_CHECKPOINTS 64

#define DEFAULT_LENGTH 8192
#define DEFAULT_STEP_TOKENS 512
#define DEFAULT_CHECKPOINTS 3

/* So that the logits of a prompt are not computed one token to a step. */
#define LEAST_DEFAULT_LOGIT_ROWS 16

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
    if (!options->output)
        options->output = LOGITS_OUTPUT;
    if (!options->kv_type)
        options->kv_type = "f16";
    if (!tenon_type_by_name(options->kv_type))
        return tenon_fail(fault, TENON_ERR_INVALID, "use f16, f32, q8_0 or q4_0", "\"%s\" is not a type of cache",
                          options->kv_type);
    return TENON_OK;
}

static struct capacity wanted_capacity(const tenon_model *model, const tenon_context_options *options)
{
    const uint32_t trained = model->trained_length;
    struct capacity capacity = {.length = options->length,
                                .sequences = options->sequences ? options->sequences : 1,
                                .step_tokens = options->step_tokens ? options->step_tokens : DEFAULT_STEP_TOKENS,
                                .step_outputs = options->step_outputs,
                                .checkpoints = options->checkpoints ? options->checkpoints : DEFAULT_CHECKPOINTS,
                                .kv_type = tenon_type_by_name(options->kv_type)};
    if (options->step_tokens == 0)
        capacity.step_tokens = (uint32_t)tenon_max(capacity.step_tokens, projector_least_step(&model->projector));
    if (capacity.length == 0)
        capacity.length = trained > 0 && trained < DEFAULT_LENGTH ? trained : DEFAULT_LENGTH;
    if (capacity.checkpoints == TENON_ZERO)
        capacity.checkpoints = 0;
    const bool gives_logits = strcmp(options->output, LOGITS_OUTPUT) == 0;
    if (gives_logits)
        capacity.draft_tokens = model->draft.most_guesses;
    if (capacity.step_outputs == 0 && gives_logits)
        capacity.step_outputs =
            (uint32_t)tenon_max(capacity.sequences + capacity.draft_tokens, LEAST_DEFAULT_LOGIT_ROWS);
    if (capacity.step_outputs == 0)
        capacity.step_outputs = capacity.step_tokens;
    return capacity;
}

static tenon_status find_output(const tenon_model *model, const char *name, uint32_t *output, tenon_fault *fault)
{
    const struct graph *graph = &model->network.graph;
    *output = graph_find_output(graph, name);
    if (*output < graph->output_count)
        return TENON_OK;
    tenon_bytes names = {0};
    for (uint32_t i = 0; i < graph->output_count; i++)
        tenon_bytes_print(&names, "%s\"%.100s\"", i > 0 ? ", " : "", graph->outputs[i].name);
    tenon_fault_set(fault, TENON_ERR_UNSUPPORTED,
                    strcmp(name, LOGITS_OUTPUT) == 0 ? "it cannot generate text: use it for embeddings"
                                                     : "choose one of its outputs, or upgrade its plugin",
                    "%s has no output called \"%.100s\", only %s", source_path(model->source), name,
                    tenon_bytes_string(&names));
    tenon_bytes_free(&names);
    return TENON_ERR_UNSUPPORTED;
}

static tenon_status fit(tenon_model *model, const tenon_context_options *options, struct plan *plan, tenon_fault *fault)
{
    struct network *network = &model->network;
    struct fit_request request = {.capacity = wanted_capacity(model, options),
                                  .least_step_tokens = projector_least_step(&model->projector),
                                  .length_is_open = options->length == 0,
                                  .checkpoints_are_open = options->checkpoints == 0};
    if (request.capacity.step_tokens < request.least_step_tokens)
        return tenon_fail(fault, TENON_ERR_INVALID, "use longer steps (-b), or smaller images (--image-max-tokens)",
                          "this model takes the %u tokens of an image in one step, but a step has only %u",
                          request.least_step_tokens, request.capacity.step_tokens);
    const uint32_t least_rows =
        1 + (model->draft.is_fixed ? request.capacity.draft_tokens : request.capacity.draft_tokens > 0);
    if (tenon_min(request.capacity.step_tokens, request.capacity.step_outputs) < least_rows)
        return tenon_fail(fault, TENON_ERR_INVALID, "use longer steps (-b), or fewer guesses",
                          "checking the draft's guesses takes %u rows, but a step has %u tokens and %u outputs",
                          least_rows, request.capacity.step_tokens, request.capacity.step_outputs);
    TENON_TRY(find_output(model, options->output, &request.output, fault));
    if (model->trained_length > 0 && options->length > model->trained_length)
        tenon_notice(&model->runtime->core,
                     "the context of %u tokens is longer than the %u that the model was trained for", options->length,
                     model->trained_length);
    TENON_TRY(fit_plan(plan, network, &request, fault));
    if (!network_is_settled(network))
        placement_announce(&network->placement, &network->graph, &network->devices);
    return TENON_OK;
}

tenon_status sizing_fit(tenon_model *model, const tenon_context_options *options, struct plan *plan, tenon_fault *fault)
{
    TENON_TRY(fit(model, options, plan, fault));
    for (uint32_t i = 0; i < plan->concession_count; i++)
        tenon_notice(&model->runtime->core, "%s", plan->concessions[i]);
    return model_prepare_to_load(model, fault);
}

static tenon_status report_plan(tenon_model *model, const tenon_context_options *given, tenon_text **json,
                                tenon_fault *fault)
{
    tenon_context_options options;
    TENON_TRY(sizing_read_options(given, &options, fault));
    TENON_TRY(model_refuse_callback(model, fault));
    struct plan plan = {0};
    turns_take(&model->lock);
    tenon_status status = fit(model, &options, &plan, fault);
    if (status == TENON_OK)
        status = text_from_json(plan_report(&plan, &model->network), json, fault);
    turns_give(&model->lock);
    plan_free(&plan);
    return status;
}

tenon_status tenon_model_plan(tenon_model *model, const tenon_context_options *given, tenon_text **json,
                              tenon_error **error)
{
    if (json)
        *json = NULL;
    if (!model || !json)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    return conclude(report_plan(model, given, json, &fault), &fault, error);
}
