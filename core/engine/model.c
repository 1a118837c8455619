#include "engine/model.h"

#include <string.h>

#include "engine/architecture.h"
#include "engine/results.h"
#include "files/quantize/quantize.h"
#include "model/damage/agreement.h"
#include "model/damage/damage.h"
#include "model/digest.h"
#include "model/purpose.h"
#include "model/rows.h"
#include "model/source.h"
#include "sdk/arch/keys.h"
#include "sdk/checksum.h"
#include "sdk/os/memory.h"
#include "sdk/sized.h"

/* Adapters, and quantising while loading. */
static tenon_status vary_weights(tenon_model *model, const tenon_model_options *options, tenon_fault *fault)
{
    const struct adapter_target target = {model->source, &model->vocab.arch, options->allow_zeros};
    TENON_TRY(adapters_open(&model->adapters, &target, options->adapters, options->adapter_count, fault));
    if (!options->quant)
        return TENON_OK;
    TENON_TRY(mix_find(options->quant, &model->mix, fault));
    const struct quantizing quantizing = {
        .mix = model->mix, .options = &(tenon_convert_options){0}, .importance = &(struct importance){0}};
    return quantize_source(model->source, &quantizing, fault);
}

/* A folder's tokenizer is read now, while its files are known to be whole. */
static tenon_status take_copies(tenon_model *model, tenon_fault *fault)
{
    TENON_TRY(model_prepare_to_load(model, fault));
    for (enum pass pass = PASS_MODEL; pass < PASS_COUNT; pass++)
        TENON_TRY(source_take_copies(model->builders[pass].source, fault));
    for (uint32_t a = 0; a < model->adapters.count; a++)
        TENON_TRY(source_take_copies(model->adapters.list[a].source, fault));
    return TENON_OK;
}

static tenon_status open_model(tenon_model *model, const char *path, const tenon_model_options *given,
                               tenon_fault *fault)
{
    tenon_model_options options;
    TENON_TRY(tenon_read_sized(&options, sizeof options, given, "tenon_model_options", fault));
    TENON_TRY(tenon_check_reserved(options.reserved, "tenon_model_options", fault));
    TENON_TRY(rows_check_threads(options.threads, fault));

    tenon_runtime *runtime = model->runtime;
    struct arch_choice *arch = &model->vocab.arch;
    TENON_TRY(source_open(&runtime->core, path, &model->source, fault));
    TENON_TRY(source_require_model(model->source, fault));
    if (options.allow_zeros)
        damage_allow_zeros(model->source);
    TENON_TRY(architecture_find(runtime, model->source, arch, fault));
    TENON_TRY(architecture_translate(arch, model->source, fault));
    TENON_TRY(vary_weights(model, &options, fault));
    model->trained_length = tenon_count_key(model->source, ".context_length", 0);
    model->builders[PASS_MODEL] =
        (struct pass_builder){.source = model->source, .build = arch->arch.build, .adapters = &model->adapters};
    TENON_TRY(draft_open(model, &options, fault));
    TENON_TRY(projector_open(model, &options, fault));

    model->network.devices =
        (struct devices){.registry = runtime->registry, .core = &runtime->core, .threads = options.threads};
    TENON_TRY(network_create(&model->network, model->builders, &options, fault));
    TENON_TRY(source_blame(model->source, agreement_check_tensors(model->source, fault), fault));
    TENON_TRY(adapters_check_used(&model->adapters, fault));
    TENON_TRY(draft_check(model, fault));
    TENON_TRY(projector_check(model, fault));
    return options.private_copy ? take_copies(model, fault) : TENON_OK;
}

tenon_status tenon_model_open(tenon_runtime *runtime, const char *path, const tenon_model_options *options,
                              tenon_model **model, tenon_error **error)
{
    if (model)
        *model = NULL;
    if (!runtime || !path || !model)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    *model = tenon_allocate(1, sizeof **model);
    if (!*model)
        return conclude(tenon_fail_memory(&fault, "a model"), &fault, error);
    (*model)->references = 1;
    (*model)->runtime = runtime_retain(runtime);
    (*model)->vocab = (tenon_vocab){.runtime = runtime, .belongs_to_model = true};
    turns_init(&(*model)->lock);
    pthread_mutex_init(&(*model)->vocab_lock, NULL);

    const tenon_status status = open_model(*model, path, options, &fault);
    if (status != TENON_OK) {
        tenon_model_free(*model);
        *model = NULL;
    }
    return conclude(status, &fault, error);
}

void tenon_model_free(tenon_model *model)
{
    if (!model || --model->references > 0)
        return;
    network_free(&model->network);
    model_drop_vocab(model);
    for (enum pass pass = PASS_MODEL + 1; pass < PASS_COUNT; pass++)
        source_close(model->builders[pass].source);
    adapters_close(&model->adapters);
    source_close(model->source);
    tenon_runtime_free(model->runtime);
    turns_free(&model->lock);
    pthread_mutex_destroy(&model->vocab_lock);
    tenon_free(model);
}

tenon_status model_refuse_callback(tenon_model *model, tenon_fault *fault)
{
    if (turns_is_mine(&model->lock))
        return tenon_fail(fault, TENON_ERR_BUSY, "wait until the call that it reports on has returned",
                          "a callback cannot use the model that called it");
    return TENON_OK;
}

uint64_t model_digest(const tenon_model *model)
{
    uint64_t digest = source_digest(model->source);
    if (model->mix)
        digest = tenon_checksum(model->mix->name, strlen(model->mix->name), digest);
    return adapters_digest(&model->adapters, digest);
}

uint32_t tenon_model_logit_count(const tenon_model *model)
{
    if (!model)
        return 0;
    const struct graph *graph = &model->network.graph;
    const uint32_t logits = graph_find_output(graph, LOGITS_OUTPUT);
    return logits < graph->output_count ? graph_output_width(graph, logits) : 0;
}

uint32_t tenon_model_trained_length(const tenon_model *model)
{
    return model ? model->trained_length : 0;
}
