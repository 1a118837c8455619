#include "text/chat/prompt.h"

#include "text/chat/parts.h"

static tenon_status read_ids(const json_t *list, uint32_t logit_count, tenon_bytes *ids, tenon_fault *fault)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const json_int_t value = json_is_integer(item) ? json_integer_value(item) : -1;
        if (value < 0 || value >= logit_count)
            return tenon_fail(fault, TENON_ERR_INVALID, CHAT_REMEDY, "prompt[%zu] must be a token id from 0 to %u", i,
                              logit_count - 1);
        const int32_t id = (int32_t)value;
        if (!tenon_bytes_append(ids, &id, sizeof id))
            return tenon_fail_memory(fault, "a prompt");
    }
    return TENON_OK;
}

static tenon_status encode(const struct chat *chat, json_t *request, const struct prompt_room *room, tenon_bytes *ids,
                           tenon_fault *fault)
{
    struct encode_request encoding = {.match_control = true, .add_bos = true};
    const json_t *raw = chat_field(request, "prompt");
    if (!raw == !chat_field(request, "messages"))
        return tenon_fail(fault, TENON_ERR_INVALID, CHAT_REMEDY, "a request needs either \"messages\" or \"prompt\"");
    if (json_is_array(raw))
        return read_ids(raw, room->logit_count, ids, fault);
    if (raw && !json_is_string(raw))
        return tenon_fail(fault, TENON_ERR_INVALID, CHAT_REMEDY, "\"prompt\" must be a string or a list of token ids");
    if (raw) {
        encoding.text = json_string_value(raw);
        encoding.length = json_string_length(raw);
        return tokenizer_encode(chat->tokenizer, &encoding, ids, fault);
    }
    struct prompt prompt = {0};
    tenon_status status = chat_render(chat, NULL, 0, request, &prompt, fault);
    if (status == TENON_OK) {
        encoding.text = tenon_bytes_string(&prompt.text);
        encoding.length = prompt.text.length;
        encoding.literal = (const struct span *)prompt.literal.data;
        encoding.literal_count = prompt.literal.length / sizeof *encoding.literal;
        status = tokenizer_encode(chat->tokenizer, &encoding, ids, fault);
    }
    prompt_free(&prompt);
    return status;
}

tenon_status chat_prompt_make(const struct chat *chat, json_t *request, const struct prompt_room *room,
                              struct chat_prompt *prompt, tenon_fault *fault)
{
    TENON_TRY(encode(chat, request, room, &prompt->id_bytes, fault));
    const size_t count = prompt->id_bytes.length / sizeof(int32_t);
    if (count == 0)
        return tenon_fail(fault, TENON_ERR_INVALID, "give some text", "the prompt is empty");
    if (count >= room->context_length)
        return tenon_fail(fault, TENON_ERR_LIMIT, "use a longer context (-c), or a shorter prompt",
                          "the prompt has %zu tokens, but the context holds %u, the reply included", count,
                          room->context_length);
    prompt->ids = (const int32_t *)prompt->id_bytes.data;
    prompt->count = (uint32_t)count;
    prompt->history_tokens = prompt->count - 1;
    return TENON_OK;
}

void chat_prompt_free(struct chat_prompt *prompt)
{
    tenon_bytes_free(&prompt->id_bytes);
}
