/* Prompts without a reply: the one that it would get, and what a template alone makes of a request. */
#include "engine/replies/request.h"
#include "engine/results.h"
#include "engine/vocab.h"
#include "json/report.h"
#include "text/prompt/conversation.h"
#include "text/prompt/prompt.h"

static tenon_status render(const struct chat *chat, json_t *request, struct prompt *rendered, tenon_fault *fault)
{
    struct conversation conversation = {0};
    tenon_status status = conversation_read(chat, request, &conversation, fault);
    if (status == TENON_OK)
        status = conversation_render(&conversation, 0, conversation.adds_generation_prompt, rendered, fault);
    conversation_free(&conversation);
    return status;
}

/* `text` is NULL for a raw prompt. */
static json_t *describe(const struct chat_prompt *prompt, const tenon_bytes *text)
{
    json_t *tokens = json_array();
    for (uint32_t i = 0; i < prompt->count; i++)
        tokens = report_append(tokens, json_integer(prompt->ids[i]));
    json_t *shown = text ? report_text(tenon_bytes_string(text), text->length) : json_null();
    return report_set(report_set(json_object(), "text", shown), "tokens", tokens);
}

static tenon_status preview(const tenon_vocab *vocab, json_t *request, tenon_text **json, tenon_fault *fault)
{
    const struct prompt_room room = {
        .context_length = UINT32_MAX, .max_tokens = 0, .logit_count = tenon_vocab_size(vocab)};
    const bool is_chat = json_is_array(json_object_get(request, "messages"));
    struct chat_prompt prompt = {0};
    struct prompt rendered = {0};
    tenon_status status = chat_prompt_make(vocab->chat, request, &room, &prompt, fault);
    if (status == TENON_OK && is_chat)
        status = render(vocab->chat, request, &rendered, fault);
    if (status == TENON_OK)
        status = text_from_json(describe(&prompt, is_chat ? &rendered.text : NULL), json, fault);
    prompt_free(&rendered);
    chat_prompt_free(&prompt);
    return status;
}

tenon_status tenon_preview_prompt(const tenon_vocab *vocab, const char *request, uint64_t request_len,
                                  tenon_text **json, tenon_error **error)
{
    if (json)
        *json = NULL;
    if (!vocab || !request || !json)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    json_t *parsed = NULL;
    tenon_status status = request_parse(request, request_len, &parsed, &fault);
    if (status == TENON_OK)
        status = preview(vocab, parsed, json, &fault);
    json_decref(parsed);
    return conclude(status, &fault, error);
}

tenon_status tenon_render_prompt(const tenon_vocab *vocab, const char *source, uint64_t source_len, const char *request,
                                 uint64_t request_len, tenon_text **prompt, tenon_error **error)
{
    if (prompt)
        *prompt = NULL;
    if ((!vocab && !source) || !request || !prompt)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    json_t *json = NULL;
    struct prompt rendered = {0};
    tenon_status status = request_parse(request, request_len, &json, &fault);
    if (status == TENON_OK)
        status = chat_render(vocab ? vocab->chat : NULL, source, source_len, json, &rendered, &fault);
    if (status == TENON_OK)
        status = text_from_bytes(&rendered.text, prompt, &fault);
    prompt_free(&rendered);
    json_decref(json);
    return conclude(status, &fault, error);
}
