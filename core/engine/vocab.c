#include "engine/vocab.h"

#include <inttypes.h>
#include <string.h>

#include "engine/architecture.h"
#include "engine/replies/request.h"
#include "engine/results.h"
#include "model/source.h"
#include "sdk/checked.h"
#include "sdk/os/memory.h"

/* A vocabulary is usable without its plugin, and with one that cannot make sense of the model's settings. */
static tenon_status consult_plugin(tenon_vocab *vocab, tenon_fault *fault)
{
    tenon_status status = architecture_find(vocab->runtime, vocab->source, &vocab->arch, fault);
    if (status != TENON_OK) {
        vocab->arch = (struct arch_choice){0};
    } else if ((status = architecture_translate(&vocab->arch, vocab->source, fault)) != TENON_OK) {
        tenon_notice(&vocab->runtime->core, "using the vocabulary alone: %s", fault->cause);
        source_clear_failure(vocab->source);
    }
    return status == TENON_ERR_NO_MEMORY ? status : TENON_OK;
}

tenon_status vocab_complete(tenon_vocab *vocab, tenon_fault *fault)
{
    TENON_TRY(tokenizer_create(vocab->source, architecture_tokenizer(&vocab->arch), &vocab->tokenizer, fault));
    return chat_create(vocab->source, vocab->tokenizer, architecture_parser(&vocab->arch), &vocab->chat, fault);
}

void vocab_release(tenon_vocab *vocab)
{
    chat_free(vocab->chat);
    tokenizer_free(vocab->tokenizer);
}

static tenon_status open_vocab(tenon_vocab *vocab, const char *path, tenon_fault *fault)
{
    TENON_TRY(source_open(&vocab->runtime->core, path, &vocab->source, fault));
    TENON_TRY(vocab_import(vocab->source, fault));
    TENON_TRY(consult_plugin(vocab, fault));
    return vocab_complete(vocab, fault);
}

tenon_status tenon_vocab_open(tenon_runtime *runtime, const char *path, tenon_vocab **vocab, tenon_error **error)
{
    if (vocab)
        *vocab = NULL;
    if (!runtime || !path || !vocab)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    *vocab = tenon_allocate(1, sizeof **vocab);
    if (!*vocab)
        return conclude(tenon_fail_memory(&fault, "a vocabulary"), &fault, error);
    (*vocab)->runtime = runtime_retain(runtime);
    const tenon_status status = open_vocab(*vocab, path, &fault);
    if (status != TENON_OK) {
        tenon_vocab_free(*vocab);
        *vocab = NULL;
    }
    return conclude(status, &fault, error);
}

void tenon_vocab_free(tenon_vocab *vocab)
{
    if (!vocab || vocab->belongs_to_model)
        return;
    vocab_release(vocab);
    source_close(vocab->source);
    tenon_runtime_free(vocab->runtime);
    tenon_free(vocab);
}

uint32_t tenon_vocab_size(const tenon_vocab *vocab)
{
    return vocab ? tokenizer_size(vocab->tokenizer) : 0;
}

uint32_t tenon_vocab_is_stop(const tenon_vocab *vocab, int32_t id)
{
    return vocab && tokenizer_is_stop(vocab->tokenizer, id);
}

static tenon_status check_flags(uint32_t flags, uint32_t known, tenon_fault *fault)
{
    if (flags & ~known)
        return tenon_fail(fault, TENON_ERR_INVALID, "pass only the TENON_TEXT_* flags of this function",
                          "the flags 0x%x mean nothing here", flags & ~known);
    return TENON_OK;
}

tenon_status tenon_tokenize(const tenon_vocab *vocab, const char *text, uint64_t text_len, uint32_t flags, int32_t *ids,
                            uint64_t capacity, uint64_t *count, tenon_error **error)
{
    if (count)
        *count = 0;
    if (!vocab || (!text && text_len > 0) || (!ids && capacity > 0) || !count)
        return refuse_null(__func__, error);
    const struct encode_request request = {.text = text ? text : "",
                                           .length = text_len,
                                           .match_control = flags & TENON_TEXT_CONTROL,
                                           .add_bos = flags & TENON_TEXT_ADD_BOS};
    tenon_fault fault = {0};
    tenon_bytes all = {0};
    tenon_status status = check_flags(flags, TENON_TEXT_CONTROL | TENON_TEXT_ADD_BOS, &fault);
    if (status == TENON_OK)
        status = tokenizer_encode(vocab->tokenizer, &request, &all, &fault);
    if (status == TENON_OK) {
        *count = all.length / sizeof *ids;
        if (*count > 0 && capacity > 0)
            memcpy(ids, all.data, tenon_min(*count, capacity) * sizeof *ids);
        if (*count > capacity)
            status = tenon_fail(&fault, TENON_ERR_TOO_SMALL, "call again with room for them all",
                                "the text has %" PRIu64 " tokens, but there is room for %" PRIu64, *count, capacity);
    }
    tenon_bytes_free(&all);
    return conclude(status, &fault, error);
}

tenon_status tenon_detokenize(const tenon_vocab *vocab, const int32_t *ids, uint64_t count, uint32_t flags,
                              tenon_text **text, tenon_error **error)
{
    if (text)
        *text = NULL;
    if (!vocab || (!ids && count > 0) || !text)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    tenon_bytes bytes = {0};
    tenon_status status = check_flags(flags, TENON_TEXT_CONTROL | TENON_TEXT_CONTINUATION, &fault);
    if (status == TENON_OK)
        status = tokenizer_decode(vocab->tokenizer, ids, count, flags, &bytes, &fault);
    if (status == TENON_OK)
        status = text_from_bytes(&bytes, text, &fault);
    tenon_bytes_free(&bytes);
    return conclude(status, &fault, error);
}
