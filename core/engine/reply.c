/* A request's way from text to events: template, tokens, steps, sampler, whole characters. */
#include <tenon/reply.h>

#include "engine/context.h"
#include "engine/request.h"
#include "engine/results.h"
#include "sdk/checked.h"
#include "sdk/os/memory.h"
#include "sdk/utf8.h"

struct tenon_reply {
    tenon_context *context;
    const struct tokenizer *tokenizer;
    struct sampler *sampler;
    float *logits;
    struct sequence *sequence; /* claimed until the reply is done */
    tenon_bytes prompt_ids;
    tenon_run pending; /* what the sequence lacks before the next token can be chosen */
    int32_t latest_token;
    uint32_t max_tokens;
    uint32_t text_flags;
    uint32_t finish;
    atomic_bool cancelled;

    tenon_bytes held; /* decoded, but not yet given out */
    tenon_bytes text; /* of the current event */
    tenon_event event;
    tenon_fault failure; /* sticks */
};

static tenon_status encode_prompt(tenon_reply *reply, const tenon_vocab *vocab, json_t *request, tenon_fault *fault)
{
    struct encode_request encode = {.match_control = true, .add_bos = true};
    const json_t *raw = request_field(request, "prompt");
    if (raw) {
        encode.text = json_string_value(raw);
        encode.length = json_string_length(raw);
        reply->text_flags = TENON_TEXT_CONTINUATION;
        return tokenizer_encode(reply->tokenizer, &encode, &reply->prompt_ids, fault);
    }
    struct prompt prompt = {0};
    tenon_status status = vocab_render(vocab, NULL, 0, request, &prompt, fault);
    if (status == TENON_OK) {
        encode.text = tenon_bytes_string(&prompt.text);
        encode.length = prompt.text.length;
        encode.literal = (const struct span *)prompt.literal.data;
        encode.literal_count = prompt.literal.length / sizeof *encode.literal;
        status = tokenizer_encode(reply->tokenizer, &encode, &reply->prompt_ids, fault);
    }
    prompt_free(&prompt);
    return status;
}

static uint32_t shared_prefix(const struct sequence *sequence, const int32_t *ids, uint32_t count)
{
    uint32_t length = 0;
    while (length < count && length < sequence->length && sequence->tokens[length] == ids[length])
        length++;
    return length;
}

/* Of equally useful sequences the shortest is taken, so that the least is forgotten. */
static tenon_status claim_sequence(tenon_reply *reply, const int32_t *ids, uint32_t count, tenon_fault *fault)
{
    tenon_context *context = reply->context;
    struct sequence *best = NULL;
    uint32_t reused = 0;
    for (uint32_t s = 0; s < context->plan.capacity.sequences; s++) {
        struct sequence *sequence = &context->sequences.list[s];
        if (sequence->claimed)
            continue;
        /* The last token is always computed, since its logits are needed. */
        const uint32_t length =
            sequence_reachable_length(&context->sequences, sequence, shared_prefix(sequence, ids, count - 1));
        if (!best || length > reused || (length == reused && sequence->length < best->length)) {
            best = sequence;
            reused = length;
        }
    }
    if (!best)
        return tenon_fail(fault, TENON_ERR_BUSY, "finish or free a reply, or create the context with more sequences",
                          "each of the context's %u sequences has a reply", context->plan.capacity.sequences);

    sequence_truncate(&context->sequences, best, reused);
    reply->pending = (tenon_run){.sequence = (uint32_t)(best - context->sequences.list),
                                 .tokens = ids + reused,
                                 .token_count = count - reused,
                                 .logit_rows = 1,
                                 .logits = reply->logits};
    TENON_TRY(context_check_run(context, &reply->pending, fault));
    best->claimed = true;
    reply->sequence = best;
    reply->event.prompt_tokens = count;
    reply->event.cached_tokens = reused;
    return TENON_OK;
}

static void release_sequence(tenon_reply *reply)
{
    if (!reply->sequence)
        return;
    context_lock(reply->context);
    reply->sequence->claimed = false;
    context_unlock(reply->context);
    reply->sequence = NULL;
}

static tenon_status start(tenon_reply *reply, json_t *request, tenon_fault *fault)
{
    const tenon_model *model = reply->context->model;
    const tenon_vocab *vocab = NULL;
    TENON_TRY(model_vocab(model, &vocab, fault));
    reply->tokenizer = model->vocab.tokenizer;

    struct reply_settings settings = {.sampling = sampling_defaults(model->source), .max_tokens = UINT32_MAX};
    TENON_TRY(request_read_settings(request, &settings, fault));
    TENON_TRY(sampler_create(&settings.sampling, tenon_model_logit_count(model), &reply->sampler, fault));
    reply->max_tokens = settings.max_tokens;
    reply->logits = tenon_allocate(tenon_model_logit_count(model), sizeof *reply->logits);
    if (!reply->logits)
        return tenon_fail_memory(fault, "the logits");

    TENON_TRY(encode_prompt(reply, vocab, request, fault));
    const size_t count = reply->prompt_ids.length / sizeof(int32_t);
    const uint32_t limit = tenon_context_length(reply->context);
    if (count == 0)
        return tenon_fail(fault, TENON_ERR_INVALID, "give some text", "the prompt is empty");
    if (count >= limit)
        return tenon_fail(fault, TENON_ERR_LIMIT, "use a longer context (-c), or a shorter prompt",
                          "the prompt has %zu tokens, but the context holds %u, the reply included", count, limit);

    context_lock(reply->context);
    const tenon_status status = claim_sequence(reply, (const int32_t *)reply->prompt_ids.data, (uint32_t)count, fault);
    context_unlock(reply->context);
    return status;
}

tenon_status tenon_reply_start(tenon_context *context, const char *request, uint64_t request_len, tenon_reply **reply,
                               tenon_error **error)
{
    if (!context || !request || !reply)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    *reply = tenon_allocate(1, sizeof **reply);
    if (!*reply)
        return conclude(tenon_fail_memory(&fault, "a reply"), &fault, error);
    (*reply)->context = context;
    (*reply)->event.size = sizeof(tenon_event);
    context->references++;

    json_t *json = NULL;
    tenon_status status = request_parse(request, request_len, &json, &fault);
    if (status == TENON_OK)
        status = start(*reply, json, &fault);
    json_decref(json);
    if (status != TENON_OK) {
        tenon_reply_free(*reply);
        *reply = NULL;
    }
    return conclude(status, &fault, error);
}

/* A model may have more logits than its vocabulary has tokens; those have no text. */
static tenon_status take_token(tenon_reply *reply, int32_t token, tenon_fault *fault)
{
    reply->event.generated_tokens++;
    reply->latest_token = token;
    reply->pending.tokens = &reply->latest_token;
    reply->pending.token_count = 1;
    reply->pending.logit_rows = 1;
    reply->pending.logits = reply->logits;
    if (tokenizer_is_stop(reply->tokenizer, token))
        reply->finish = TENON_FINISH_STOP;
    else if ((uint32_t)token < tokenizer_size(reply->tokenizer))
        TENON_TRY(tokenizer_decode(reply->tokenizer, &token, 1, reply->text_flags, &reply->held, fault));
    reply->text_flags = TENON_TEXT_CONTINUATION;
    return TENON_OK;
}

static uint32_t reason_to_finish(const tenon_reply *reply)
{
    if (reply->cancelled)
        return TENON_FINISH_CANCELLED;
    if (reply->event.generated_tokens == reply->max_tokens)
        return TENON_FINISH_MAX_TOKENS;
    if (reply->event.prompt_tokens + reply->event.generated_tokens == tenon_context_length(reply->context))
        return TENON_FINISH_CONTEXT;
    return 0;
}

/* One step. The lock is given up after each, so replies on other threads get their turns. */
static tenon_status advance(tenon_reply *reply, tenon_fault *fault)
{
    reply->finish = reason_to_finish(reply);
    if (reply->finish)
        return TENON_OK;
    bool finished = false;
    context_lock(reply->context);
    const tenon_status status = context_step(reply->context, &reply->pending, 1, &finished, fault);
    context_unlock(reply->context);
    if (status != TENON_OK || reply->pending.token_count > 0)
        return status;
    return take_token(reply, sampler_choose(reply->sampler, reply->logits), fault);
}

/* Moves the held bytes to the event's text, except for a character that the next token may complete. The model is
 * not to blame for one that a cancel cut short, so that never shows. */
static tenon_status give_out_text(tenon_reply *reply, tenon_fault *fault)
{
    tenon_bytes *held = &reply->held;
    const bool is_last = reply->finish && reply->finish != TENON_FINISH_CANCELLED;
    const size_t unfinished = is_last ? 0 : tenon_utf8_unfinished_length(held->data, held->length);
    const size_t ready = held->length - unfinished;
    if (!tenon_bytes_append_utf8(&reply->text, held->data, ready))
        return tenon_fail_memory(fault, "the reply's text");
    for (size_t i = 0; i < unfinished; i++)
        held->data[i] = held->data[ready + i];
    tenon_bytes_truncate(held, unfinished);
    return TENON_OK;
}

static tenon_status next_event(tenon_reply *reply, tenon_fault *fault)
{
    tenon_bytes_truncate(&reply->text, 0);
    while (reply->text.length == 0 && !reply->finish) {
        TENON_TRY(advance(reply, fault));
        TENON_TRY(give_out_text(reply, fault));
    }
    const bool done = reply->text.length == 0;
    reply->event.kind = done ? TENON_EVENT_DONE : TENON_EVENT_TEXT;
    reply->event.finish = done ? reply->finish : 0;
    reply->event.text = tenon_bytes_string(&reply->text);
    reply->event.text_len = reply->text.length;
    return TENON_OK;
}

tenon_status tenon_reply_next(tenon_reply *reply, const tenon_event **event, tenon_error **error)
{
    if (!reply || !event)
        return refuse_null(__func__, error);
    if (reply->failure.code == TENON_OK)
        reply->failure.code = next_event(reply, &reply->failure);
    const tenon_status status = reply->failure.code;
    if (status != TENON_OK || reply->finish)
        release_sequence(reply);
    *event = status == TENON_OK ? &reply->event : NULL;
    return conclude(status, &reply->failure, error);
}

void tenon_reply_cancel(tenon_reply *reply)
{
    if (reply)
        reply->cancelled = true;
}

void tenon_reply_free(tenon_reply *reply)
{
    if (!reply)
        return;
    release_sequence(reply);
    sampler_free(reply->sampler);
    tenon_free(reply->logits);
    tenon_bytes_free(&reply->prompt_ids);
    tenon_bytes_free(&reply->held);
    tenon_bytes_free(&reply->text);
    tenon_context_free(reply->context);
    tenon_free(reply);
}
