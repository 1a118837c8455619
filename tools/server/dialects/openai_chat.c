/* POST /v1/chat/completions, whose request is nearly the library's own. */
#include "server/dialects/openai.h"
#include "server/generation/settings.h"
#include "server/http/routes.h"

static void take_images(struct exchange *exchange, struct order *order, json_t *parts)
{
    for (size_t p = 0; p < json_array_size(parts); p++) {
        const json_t *part = json_array_get(parts, p);
        if (!field_is(part, "type", "image_url") && !field_is(part, "type", "input_image"))
            continue;
        const json_t *image = json_object_get(part, "image_url");
        const json_t *url = json_is_object(image) ? json_object_get(image, "url") : image;
        json_array_set_new(parts, p, order_image(exchange, order, "image_url", url, true));
    }
}

void read_openai_chat(struct exchange *exchange, struct order *order)
{
    static const char *const shared[] = {"messages",
                                         "tools",
                                         "tool_choice",
                                         "parallel_tool_calls",
                                         "chat_template_kwargs",
                                         "add_generation_prompt",
                                         "continue_final_message"};
    static const char *const lacking[] = {"functions", "function_call", "audio", "web_search_options", "chat_template"};
    const json_t *body = exchange->body;
    const json_t *messages = required_field(exchange, body, "messages", ARRAY);
    for (size_t m = 0; m < json_array_size(messages); m++)
        take_images(exchange, order, json_object_get(json_array_get(messages, m), "content"));
    field(exchange, body, "chat_template_kwargs", OBJECT);
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        copy_field(exchange, body, shared[i], ANY_SHAPE, order->request, shared[i]);
    for (size_t i = 0; i < COUNT_OF(lacking); i++)
        refuse_unless_neutral(exchange, body, lacking[i], 0);
    set_effort(order->request, field(exchange, body, "reasoning_effort", STRING));
    if (array_has(field(exchange, body, "modalities", ARRAY), "audio"))
        refuse_field(exchange, "modalities", "asks for audio, which is not supported");
}

static json_t *chat_choice(struct answer *answer, const char *key, json_t *message)
{
    const bool is_scored = field_is_true(answer->order.request, "logprobs");
    return pack("{s:o, s:o}", key, message, "logprobs",
                is_scored ? pack("{s:o}", "content", take_logprobs(answer)) : json_null());
}

static void send_delta(struct answer *answer, json_t *delta, bool is_final)
{
    add_choice(answer, "chat.completion.chunk", "chatcmpl-", chat_choice(answer, "delta", delta), is_final);
}

static json_t *call_of(const struct block *block)
{
    return pack("{s:s+, s:s, s:{s:s, s:o}}", "id", "call_", block->id, "type", "function", "function", "name",
                block->tool, "arguments", string_of(buffer_text(&block->text)));
}

static void begin(struct answer *answer)
{
    answer->counter = 0;
    send_delta(answer, pack("{s:s, s:n}", "role", "assistant", "content"), false);
}

/* llama-server's clients read one name for reasoning, and Ollama's the other. */
static void set_reasoning(json_t *message, json_t *text)
{
    set_field(message, "reasoning_content", json_incref(text));
    set_field(message, "reasoning", text);
}

static void extend(struct answer *answer, const struct block *block, struct text piece)
{
    json_t *delta = pack("{}");
    if (block->kind == BLOCK_CALL) {
        json_t *call = call_of(block);
        set_field(call, "index", json_integer(answer->counter++));
        set_field(delta, "tool_calls", pack("[o]", call));
    } else if (block->kind == BLOCK_REASONING) {
        set_reasoning(delta, string_of(piece));
    } else {
        set_field(delta, "content", string_of(piece));
    }
    send_delta(answer, delta, false);
}

static json_t *whole_message(const struct answer *answer)
{
    json_t *message = pack("{s:s, s:o}", "role", "assistant", "content", joined_text(answer, BLOCK_TEXT));
    json_t *calls = pool_json(&answer->exchange->pool, pack("[]"));
    bool has_reasoning = false;
    for (size_t i = 0; i < answer->block_count; i++) {
        has_reasoning |= answer->blocks[i].kind == BLOCK_REASONING;
        if (answer->blocks[i].kind == BLOCK_CALL)
            add_item(calls, call_of(&answer->blocks[i]));
    }
    if (has_reasoning)
        set_reasoning(message, joined_text(answer, BLOCK_REASONING));
    if (json_array_size(calls) > 0)
        set_field(message, "tool_calls", json_incref(calls));
    if (json_array_size(calls) > 0 && json_string_length(json_object_get(message, "content")) == 0)
        set_field(message, "content", json_null());
    return message;
}

static void finish(struct answer *answer)
{
    if (answer->order.is_streamed)
        send_delta(answer, pack("{}"), true);
    else
        add_choice(answer, "chat.completion", "chatcmpl-", chat_choice(answer, "message", whole_message(answer)), true);
}

void openai_chat(struct exchange *exchange)
{
    static const struct dialect dialect = {.begin = begin, .extend = extend, .finish = finish};
    struct order order = new_order(exchange);
    read_openai_chat(exchange, &order);
    read_openai_settings(exchange, &order);
    copy_field(exchange, exchange->body, "logprobs", BOOLEAN, order.request, "logprobs");
    if (count_field(exchange, exchange->body, "top_logprobs", 0, INT32_MAX, 0) > 0)
        copy_field(exchange, exchange->body, "top_logprobs", INTEGER, order.request, "top_logprobs");
    generate(exchange, order, &dialect);
}
