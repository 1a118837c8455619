#include "text/chat/parts.h"

#include <tenon/vocab.h>

#include "model/source.h"
#include "sdk/arch/text.h"
#include "sdk/os/memory.h"
#include "text/chat/lazy_index.h"

const char *const chat_fields[] = {
    "messages",
    "prompt",
    "tools",
    "chat_template_kwargs",
    "reasoning_effort",
    "add_generation_prompt",
    "continue_final_message",
    "truncate",
    "stop",
    "response_format",
    "grammar",
    "tool_choice",
    "parallel_tool_calls",
    NULL,
};

static tenon_status spell(const struct tokenizer *tokenizer, int32_t id, tenon_bytes *text, tenon_fault *fault)
{
    if (id == NO_TOKEN)
        return TENON_OK;
    return tokenizer_decode(tokenizer, &id, 1, SPELLED_IN_FULL, text, fault);
}

static tenon_status open_parser(struct chat *chat, tenon_fault *fault)
{
    if (!chat->parser || !chat->parser->open)
        return TENON_OK;
    chat->markup = chat->parser->open(chat->source);
    const tenon_status status = source_check(chat->source, fault);
    source_clear_failure(chat->source);
    return status;
}

static tenon_status fill(struct chat *chat, tenon_fault *fault)
{
    chat->index = lazy_index_create();
    if (!chat->index)
        return tenon_fail_memory(fault, "a vocabulary");
    TENON_TRY(open_parser(chat, fault));
    TENON_TRY(spell(chat->tokenizer, tokenizer_bos(chat->tokenizer), &chat->bos, fault));
    return spell(chat->tokenizer, tokenizer_eos(chat->tokenizer), &chat->eos, fault);
}

tenon_status chat_create(tenon_source *source, const struct tokenizer *tokenizer, const tenon_parser *parser,
                         struct chat **chat, tenon_fault *fault)
{
    *chat = tenon_allocate(1, sizeof **chat);
    if (!*chat)
        return tenon_fail_memory(fault, "a vocabulary");
    (*chat)->source = source;
    (*chat)->tokenizer = tokenizer;
    (*chat)->parser = parser;
    const tenon_status status = fill(*chat, fault);
    if (status != TENON_OK) {
        chat_free(*chat);
        *chat = NULL;
    }
    return status;
}

void chat_free(struct chat *chat)
{
    if (!chat)
        return;
    tenon_bytes_free(&chat->bos);
    tenon_bytes_free(&chat->eos);
    lazy_index_free(chat->index);
    tenon_free(chat);
}

static bool read_template(const tenon_source *source, const char *key, struct chat_template *chat_template)
{
    tenon_datum datum;
    if (!source->api->get_key(source, key, 0, &datum) || datum.kind != TENON_DATUM_TEXT || datum.text_len == 0)
        return false;
    chat_template->source = datum.text;
    chat_template->source_length = datum.text_len;
    return true;
}

static tenon_status find_template(const struct chat *chat, const json_t *request, struct chat_template *chat_template,
                                  tenon_fault *fault)
{
    const tenon_source *source = chat->source;
    const bool has_tools = json_array_size(json_object_get(request, "tools")) > 0;
    if ((has_tools && read_template(source, TENON_KEY_CHAT_TEMPLATE ".tool_use", chat_template)) ||
        read_template(source, TENON_KEY_CHAT_TEMPLATE, chat_template))
        return TENON_OK;
    if (!read_template(source, TENON_KEY_DEFAULT_TEMPLATE, chat_template))
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "give a raw prompt (--raw), or use an instruction-tuned model",
                          "%s has no chat template", source_path(source));
    tenon_notice(source->core, "%s has no chat template, so the usual one for its architecture is used",
                 source_path(source));
    return TENON_OK;
}

tenon_status chat_choose_template(const struct chat *chat, const json_t *request, struct chat_template *chat_template,
                                  tenon_fault *fault)
{
    chat_template->bos_token = tenon_bytes_string(&chat->bos);
    chat_template->eos_token = tenon_bytes_string(&chat->eos);
    return chat_template->source ? TENON_OK : find_template(chat, request, chat_template, fault);
}

tenon_status chat_render(const struct chat *chat, const char *source, size_t source_length, json_t *request,
                         struct prompt *prompt, tenon_fault *fault)
{
    struct chat_template chat_template = {.source = source, .source_length = source_length};
    if (chat)
        TENON_TRY(chat_choose_template(chat, request, &chat_template, fault));
    return prompt_render(&chat_template, request, prompt, fault);
}
