/* A model's vocabulary, which is made on first use. */
#include "engine/architecture.h"
#include "engine/model.h"
#include "engine/results.h"
#include "model/damage/agreement.h"
#include "model/source.h"
#include "sdk/arch/source.h"
#include "sdk/os/memory.h"

void model_drop_vocab(tenon_model *model)
{
    tenon_vocab *vocab = &model->vocab;
    vocab_release(vocab);
    if (vocab->source != model->source)
        source_close(vocab->source);
    *vocab = (tenon_vocab){.runtime = vocab->runtime, .arch = vocab->arch, .belongs_to_model = true};
}

/* The plugin mends the tokenizer's keys as it translates, which it has done without them. So the folder is opened once
 * more, without the notices that were given the first time. */
static tenon_status reopen_with_tokenizer(tenon_model *model, tenon_fault *fault)
{
    TENON_TRY(source_open_again(model->source, &model->vocab.source, fault));
    tenon_source *source = model->vocab.source;
    source->core = model->source->core;
    const tenon_status status = vocab_import(source, fault);
    tenon_trim_heap();
    TENON_TRY(status);
    source->core = NULL;
    TENON_TRY(architecture_translate(&model->vocab.arch, source, fault));
    source->core = model->source->core;
    return TENON_OK;
}

static tenon_status make_vocab(tenon_model *model, tenon_fault *fault)
{
    tenon_vocab *vocab = &model->vocab;
    if (tenon_is_hugging_face(model->source))
        TENON_TRY(reopen_with_tokenizer(model, fault));
    else
        vocab->source = model->source;
    TENON_TRY(vocab_complete(vocab, fault));
    return agreement_check_tokens(vocab->source, fault);
}

/* Any failure but a lack of memory would only happen again. */
tenon_status model_vocab(tenon_model *model, const tenon_vocab **vocab, tenon_fault *fault)
{
    pthread_mutex_lock(&model->vocab_lock);
    tenon_status status = model->vocab_fault.code;
    if (status != TENON_OK) {
        *fault = model->vocab_fault;
    } else if (!model->vocab.tokenizer && (status = make_vocab(model, fault)) != TENON_OK) {
        model_drop_vocab(model);
        source_clear_failure(model->source);
        if (status != TENON_ERR_NO_MEMORY)
            model->vocab_fault = *fault;
    }
    pthread_mutex_unlock(&model->vocab_lock);
    *vocab = status == TENON_OK ? &model->vocab : NULL;
    return status;
}

/* Token ids can be evaluated without a vocabulary, so its failure waits until somebody needs one. */
tenon_status model_prepare_to_load(tenon_model *model, tenon_fault *fault)
{
    const tenon_vocab *vocab = NULL;
    if (tenon_is_hugging_face(model->source) && model_vocab(model, &vocab, fault) == TENON_ERR_NO_MEMORY)
        return TENON_ERR_NO_MEMORY;
    return TENON_OK;
}

tenon_status tenon_model_vocab(tenon_model *model, const tenon_vocab **vocab, tenon_error **error)
{
    if (vocab)
        *vocab = NULL;
    if (!model || !vocab)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    return conclude(model_vocab(model, vocab, &fault), &fault, error);
}
