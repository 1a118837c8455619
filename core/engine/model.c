#include "engine/model.h"

#include "engine/architecture.h"
#include "engine/results.h"
#include "model/source.h"
#include "sdk/arch/keys.h"
#include "sdk/os/memory.h"
#include "sdk/sized.h"

#define MOST_THREADS 1024

/* Token ids can be evaluated without a vocabulary, so its failure waits until somebody needs one. */
static tenon_status postpone_vocab_failure(tenon_model *model, tenon_status status, tenon_fault *fault)
{
    if (status == TENON_OK || status == TENON_ERR_NO_MEMORY)
        return status;
    model->vocab_fault = *fault;
    source_clear_failure(model->source);
    return TENON_OK;
}

static tenon_status open_model(tenon_model *model, const char *path, const tenon_model_options *given,
                               tenon_fault *fault)
{
    tenon_model_options options;
    TENON_TRY(tenon_read_sized(&options, sizeof options, given, "tenon_model_options", fault));
    if (options.threads > MOST_THREADS)
        return tenon_fail(fault, TENON_ERR_LIMIT, "ask for fewer", "%u threads were asked for, but the limit is %d",
                          options.threads, MOST_THREADS);

    tenon_runtime *runtime = model->runtime;
    tenon_vocab *vocab = &model->vocab;
    TENON_TRY(source_open(&runtime->core, path, &model->source, fault));
    tenon_source *source = model->source;
    *vocab = (tenon_vocab){.runtime = runtime, .source = source, .belongs_to_model = true};

    TENON_TRY(source_require_model(source, fault));
    TENON_TRY(architecture_find(runtime, source, &vocab->arch, fault));
    TENON_TRY(postpone_vocab_failure(model, vocab_import(source, fault), fault));
    TENON_TRY(architecture_translate(&vocab->arch, source, fault));
    model->trained_length = tenon_count_key(source, ".context_length", 0);

    model->network.devices =
        (struct devices){.registry = runtime->registry, .core = &runtime->core, .threads = options.threads};
    TENON_TRY(network_create(&model->network, source, &vocab->arch.arch, options.device, fault));
    if (model->vocab_fault.code != TENON_OK)
        return TENON_OK;
    return postpone_vocab_failure(model, vocab_complete(vocab, fault), fault);
}

tenon_status tenon_model_open(tenon_runtime *runtime, const char *path, const tenon_model_options *options,
                              tenon_model **model, tenon_error **error)
{
    if (!runtime || !path || !model)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    *model = tenon_allocate(1, sizeof **model);
    if (!*model)
        return conclude(tenon_fail_memory(&fault, "a model"), &fault, error);
    (*model)->references = 1;
    (*model)->runtime = runtime_retain(runtime);
    pthread_mutex_init(&(*model)->lock, NULL);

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
    vocab_release(&model->vocab);
    source_close(model->source);
    tenon_runtime_free(model->runtime);
    pthread_mutex_destroy(&model->lock);
    tenon_free(model);
}

tenon_status model_vocab(const tenon_model *model, const tenon_vocab **vocab, tenon_fault *fault)
{
    *vocab = &model->vocab;
    if (model->vocab_fault.code == TENON_OK)
        return TENON_OK;
    *vocab = NULL;
    *fault = model->vocab_fault;
    return fault->code;
}

tenon_status tenon_model_vocab(tenon_model *model, const tenon_vocab **vocab, tenon_error **error)
{
    if (!model || !vocab)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    return conclude(model_vocab(model, vocab, &fault), &fault, error);
}

uint32_t tenon_model_logit_count(const tenon_model *model)
{
    return model ? (uint32_t)model->network.graph.logits->shape.dims[0] : 0;
}

uint32_t tenon_model_trained_length(const tenon_model *model)
{
    return model ? model->trained_length : 0;
}
