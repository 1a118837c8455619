#include "engine/replies/generation.h"

#include "engine/context.h"
#include "sdk/checked.h"
#include "text/sampler/logprobs.h"

static tenon_status receive_piece(void *receiver, const struct answer_piece *piece, tenon_fault *fault)
{
    struct generation *generation = receiver;
    tenon_event event = generation->totals;
    event.kind = piece->kind;
    event.text = piece->text;
    event.text_len = piece->length;
    event.tool_name = piece->tool_name;
    return events_append(&generation->events, &event, fault);
}

tenon_status generation_start(struct generation *generation, tenon_context *context, json_t *request,
                              tenon_fault *fault)
{
    const tenon_vocab *vocab = NULL;
    TENON_TRY(context_require_logits(context, fault));
    TENON_TRY(model_vocab(context->model, &vocab, fault));
    TENON_TRY(request_read_settings(request, &generation->settings, fault));
    generation->tokenizer = vocab->tokenizer;
    generation->logit_count = tenon_model_logit_count(context->model);
    generation->context_length =
        (uint32_t)tenon_min(tenon_context_length(context), generation->settings.context_length);

    const struct prompt_images *images = &generation->attachments.for_prompt;
    if (images->count > 0 && generation->settings.scores_prompt)
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "leave \"prompt_logprobs\" out",
                          "a prompt with images cannot be scored");

    struct chat_prompt *prompt = &generation->prompt;
    const struct prompt_room room = {.context_length = generation->context_length,
                                     .max_tokens = generation->settings.max_tokens,
                                     .logit_count = generation->logit_count,
                                     .images = images->count > 0 ? images : NULL};
    TENON_TRY(chat_prompt_make(vocab->chat, request, &room, prompt, fault));
    TENON_TRY(context_check_tokens(context, prompt->ids, prompt->count, fault));
    generation->totals = event_blank();
    generation->totals.prompt_tokens = prompt->count;
    generation->totals.cut_tokens = prompt->cut_tokens;

    const struct sampler_setup setup = {.source = vocab->source,
                                        .tokenizer = vocab->tokenizer,
                                        .logit_count = generation->logit_count,
                                        .request = request,
                                        .prompt = prompt->ids,
                                        .prompt_count = prompt->count};
    TENON_TRY(sampler_create(&setup, &generation->sampler, fault));
    const struct answer_options options = {.logit_count = generation->logit_count,
                                           .ignore_stops = generation->settings.ignores_stops,
                                           .has_budget = generation->settings.reasoning_budget != UINT32_MAX,
                                           .reasoning_budget = generation->settings.reasoning_budget,
                                           .receive = receive_piece,
                                           .receiver = generation};
    TENON_TRY(answer_create(vocab->chat, request, prompt, &options, &generation->answer, fault));
    attachments_identify(&generation->attachments, prompt);
    return TENON_OK;
}

void generation_free(struct generation *generation)
{
    events_free(&generation->events);
    answer_free(generation->answer);
    sampler_free(generation->sampler);
    chat_prompt_free(&generation->prompt);
    attachments_free(&generation->attachments);
}

/* A model may have more logits than its vocabulary has tokens; those have no text. */
static tenon_status spell(const struct generation *generation, int32_t token, tenon_bytes *text, tenon_fault *fault)
{
    if ((uint32_t)token >= tokenizer_size(generation->tokenizer))
        return TENON_OK;
    tenon_bytes bytes = {0};
    tenon_status status = tokenizer_decode(generation->tokenizer, &token, 1, SPELLED_IN_FULL, &bytes, fault);
    if (status == TENON_OK && !tenon_bytes_append_utf8(text, tenon_bytes_string(&bytes), bytes.length))
        status = tenon_fail_memory(fault, "a token's text");
    tenon_bytes_free(&bytes);
    return status;
}

/* `logits` is NULL for the prompt's first token, which nothing predicts. */
static tenon_status report_token(struct generation *generation, uint32_t kind, int32_t token, const float *logits,
                                 tenon_fault *fault)
{
    int32_t top_tokens[MOST_TOP_LOGPROBS];
    float top_logprobs[MOST_TOP_LOGPROBS];
    tenon_event event = generation->totals;
    event.kind = kind;
    event.token = token;
    if (logits) {
        event.top_count = tenon_min(generation->settings.top_logprobs, generation->logit_count);
        event.top_tokens = top_tokens;
        event.top_logprobs = top_logprobs;
        const struct likeliest top = {
            .count = (uint32_t)event.top_count, .tokens = top_tokens, .logprobs = top_logprobs};
        event.logprob = logprobs_read(logits, generation->logit_count, token, &top);
    }
    tenon_bytes text = {0};
    tenon_status status = spell(generation, token, &text, fault);
    event.text = tenon_bytes_string(&text);
    event.text_len = text.length;
    if (status == TENON_OK)
        status = events_append(&generation->events, &event, fault);
    tenon_bytes_free(&text);
    return status;
}

bool generation_takes_shortlists(const struct generation *generation)
{
    return !generation->settings.scores_prompt && !generation->settings.scores_reply &&
           answer_is_free(generation->answer) && sampler_takes_shortlist(generation->sampler);
}

static tenon_status choose(struct generation *generation, const float *logits, bool is_shortlist, tenon_fault *fault)
{
    if (is_shortlist)
        return sampler_choose_from(generation->sampler, (const struct shortlist *)logits, &generation->latest_token,
                                   fault);
    const uint64_t *allowed = NULL;
    TENON_TRY(answer_allowed(generation->answer, &allowed, fault));
    return sampler_choose(generation->sampler, logits, allowed, &generation->latest_token, fault);
}

static tenon_status generate(struct generation *generation, const float *logits, bool is_shortlist, tenon_fault *fault)
{
    TENON_TRY(choose(generation, logits, is_shortlist, fault));
    generation->totals.generated_tokens++;
    if (generation->settings.scores_reply)
        TENON_TRY(report_token(generation, TENON_EVENT_TOKEN, generation->latest_token, logits, fault));
    TENON_TRY(answer_take(generation->answer, generation->latest_token, fault));
    generation->totals.reasoning_tokens = answer_reasoning_tokens(generation->answer);
    generation->finish = answer_finish(generation->answer);
    return TENON_OK;
}

tenon_status generation_take(struct generation *generation, uint32_t index, const float *logits, bool is_shortlist,
                             tenon_fault *fault)
{
    const struct chat_prompt *prompt = &generation->prompt;
    if (index == 1 && generation->settings.scores_prompt)
        TENON_TRY(report_token(generation, TENON_EVENT_PROMPT_TOKEN, prompt->ids[0], NULL, fault));
    if (index < prompt->count)
        return report_token(generation, TENON_EVENT_PROMPT_TOKEN, prompt->ids[index], logits, fault);

    if (generation->settings.max_tokens > 0)
        TENON_TRY(generate(generation, logits, is_shortlist, fault));
    if (generation->totals.generated_tokens == generation->settings.max_tokens)
        return generation_end(generation, TENON_FINISH_MAX_TOKENS, fault);
    if (index + 1 == generation->context_length)
        return generation_end(generation, TENON_FINISH_CONTEXT, fault);
    return TENON_OK;
}

tenon_status generation_end(struct generation *generation, uint32_t finish, tenon_fault *fault)
{
    if (generation->finish)
        return TENON_OK;
    TENON_TRY(answer_end(generation->answer, finish == TENON_FINISH_CANCELLED, fault));
    const uint32_t own_finish = answer_finish(generation->answer);
    generation->finish = own_finish ? own_finish : finish;
    return TENON_OK;
}

tenon_event generation_done(const struct generation *generation)
{
    size_t length = 0;
    tenon_event event = generation->totals;
    event.kind = TENON_EVENT_DONE;
    event.finish = generation->finish;
    event.text = answer_stop_string(generation->answer, &length);
    event.text_len = length;
    return event;
}
