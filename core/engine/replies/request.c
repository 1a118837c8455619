#include "engine/replies/request.h"

#include <math.h>
#include <string.h>

#include "json/read.h"
#include "sdk/c_strings.h"
#include "sdk/utf8.h"
#include "text/chat/chat.h"
#include "text/fields.h"
#include "text/sampler/sampler.h"

static const char *const reply_fields[] = {
    "max_tokens",   "max_completion_tokens", "ignore_eos",     "logprobs",         "prompt_logprobs",
    "top_logprobs", "cache_prompt",          "context_length", "reasoning_budget", NULL};

tenon_status request_parse(const char *text, uint64_t length, json_t **request, tenon_fault *fault)
{
    struct json_trouble trouble;
    *request = json_read(text, length, 0, &trouble);
    if (!*request && trouble.kind == JSON_NO_MEMORY)
        return tenon_fail_memory(fault, "the request");
    if (!*request)
        return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST,
                          "the request is not JSON: line %zu, column %zu: %s", trouble.line, trouble.column,
                          trouble.what);
    if (json_is_object(*request))
        return TENON_OK;
    json_decref(*request);
    *request = NULL;
    return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST, "the request is not a JSON object");
}

tenon_status request_add_message(json_t *request, const char *message, uint64_t length, tenon_fault *fault)
{
    const size_t valid = tenon_utf8_valid_length(message, length);
    if (valid < length)
        return tenon_fail(fault, TENON_ERR_INVALID, "convert it to UTF-8", "the message is not UTF-8 at byte %zu",
                          valid);
    if (!field_of(request, "messages") && json_object_set_new(request, "messages", json_array()) != 0)
        return tenon_fail_memory(fault, "the request");
    json_t *messages = field_of(request, "messages");
    if (!json_is_array(messages))
        return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST, "\"messages\" must be an array");
    if (json_array_append_new(messages, json_pack("{s:s, s:s%}", "role", "user", "content", message, (size_t)length)))
        return tenon_fail_memory(fault, "the request");
    return TENON_OK;
}

static tenon_status check_names(json_t *request, tenon_fault *fault)
{
    for (void *entry = json_object_iter(request); entry; entry = json_object_iter_next(request, entry)) {
        const char *name = json_object_iter_key(entry);
        if (!tenon_is_listed(reply_fields, name) && !tenon_is_listed(chat_fields, name) &&
            !tenon_is_listed(sampler_fields, name))
            return tenon_fail(fault, TENON_ERR_INVALID, "leave it out", "the request's field \"%s\" is not supported",
                              name);
    }
    return TENON_OK;
}

static tenon_status read_count(const json_t *request, const char *name, uint32_t *count, tenon_fault *fault)
{
    const json_t *field = field_of(request, name);
    if (!field)
        return TENON_OK;
    const double number = fmin(json_number_value(field), UINT32_MAX);
    if (!json_is_number(field) || number < 0 || number != (uint32_t)number)
        return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST, "\"%s\" must be a whole number, 0 or more",
                          name);
    *count = (uint32_t)number;
    return TENON_OK;
}

static tenon_status read_logprobs(const json_t *request, struct reply_settings *settings, tenon_fault *fault)
{
    TENON_TRY(field_read_flag(request, "logprobs", &settings->scores_reply, fault));
    TENON_TRY(field_read_flag(request, "prompt_logprobs", &settings->scores_prompt, fault));
    TENON_TRY(read_count(request, "top_logprobs", &settings->top_logprobs, fault));
    if (settings->top_logprobs > MOST_TOP_LOGPROBS)
        return tenon_fail(fault, TENON_ERR_LIMIT, "ask for fewer", "\"top_logprobs\" is %u, but the limit is %d",
                          settings->top_logprobs, MOST_TOP_LOGPROBS);
    if (settings->top_logprobs > 0 && !settings->scores_reply && !settings->scores_prompt)
        return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST,
                          "\"top_logprobs\" needs \"logprobs\" or \"prompt_logprobs\" to be true");
    return TENON_OK;
}

tenon_status request_read_settings(json_t *request, struct reply_settings *settings, tenon_fault *fault)
{
    *settings = (struct reply_settings){
        .max_tokens = UINT32_MAX, .context_length = UINT32_MAX, .reasoning_budget = UINT32_MAX, .reuses_prefix = true};
    TENON_TRY(check_names(request, fault));
    TENON_TRY(read_count(request, "max_tokens", &settings->max_tokens, fault));
    TENON_TRY(read_count(request, "max_completion_tokens", &settings->max_tokens, fault));
    TENON_TRY(read_count(request, "context_length", &settings->context_length, fault));
    TENON_TRY(read_count(request, "reasoning_budget", &settings->reasoning_budget, fault));
    TENON_TRY(field_read_flag(request, "ignore_eos", &settings->ignores_stops, fault));
    TENON_TRY(field_read_flag(request, "cache_prompt", &settings->reuses_prefix, fault));
    TENON_TRY(read_logprobs(request, settings, fault));

    /* Logits are not kept, so a prompt that is to be scored is computed whole. */
    settings->reuses_prefix = settings->reuses_prefix && !settings->scores_prompt;
    return TENON_OK;
}
