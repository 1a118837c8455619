#include "server/dialects/anthropic.h"
#include "server/generation/settings.h"

/* Claude Code starts with such a block, and changes it in every request. It would spoil the prefix cache. */
#define BILLING_HEADER "x-anthropic-billing-header:"

static void read_system(struct exchange *exchange, json_t *messages)
{
    const json_t *system = field(exchange, exchange->body, "system", STRING | ARRAY);
    const json_t *blocks = json_is_array(system) ? objects_field(exchange, exchange->body, "system") : NULL;
    struct buffer joined = {0};
    buffer_append(&joined, text_in(system).data, text_in(system).length);
    for (size_t i = 0; i < json_array_size(blocks); i++) {
        const struct text text = text_in(required_field(exchange, json_array_get(blocks, i), "text", STRING));
        if (after_prefix(text.data, BILLING_HEADER))
            continue;
        buffer_append(&joined, "\n\n", joined.length > 0 ? 2 : 0);
        buffer_append(&joined, text.data, text.length);
    }
    if (joined.length > 0)
        add_item(messages, pack("{s:s, s:o}", "role", "system", "content", string_of(buffer_text(&joined))));
    buffer_free(&joined);
}

static void add_part(struct exchange *exchange, struct order *order, const json_t *block, json_t *parts)
{
    const json_t *source = json_object_get(block, "source");
    if (field_is(block, "type", "text"))
        add_item(parts, pack("{s:s, s:O?}", "type", "text", "text", required_field(exchange, block, "text", STRING)));
    else if (field_is(block, "type", "image") && field_is(source, "type", "base64"))
        add_item(parts, order_image(exchange, order, "source", json_object_get(source, "data"), false));
    else if (field_is(block, "type", "image"))
        add_item(parts, order_image(exchange, order, "source", json_object_get(source, "url"), true));
    else
        refuse(exchange, 400, "Send text, images, thinking, tool calls and their results.",
               "the field \"content\" has a block of type \"%.100s\", which is not supported",
               string_field(block, "type"));
}

/* Templates show a result's text alone, so its pictures go to the user's own `parts`, which follow. */
static json_t *read_result(struct exchange *exchange, struct order *order, const json_t *result, json_t *parts)
{
    json_t *content = field(exchange, result, "content", STRING | ARRAY);
    json_t *texts = json_is_string(content) ? json_incref(content) : pack("[]");
    for (size_t i = 0; i < json_array_size(content); i++) {
        const json_t *block = json_array_get(content, i);
        add_part(exchange, order, block, field_is(block, "type", "image") ? parts : texts);
    }
    return pack("{s:s, s:O*, s:o}", "role", "tool", "tool_call_id", field(exchange, result, "tool_use_id", STRING),
                "content", texts);
}

static void read_message(struct exchange *exchange, struct order *order, const json_t *given, json_t *messages)
{
    json_t *role = required_field(exchange, given, "role", STRING);
    json_t *content = required_field(exchange, given, "content", STRING | ARRAY);
    json_t *parts = json_is_string(content) ? json_incref(content) : pack("[]");
    json_t *message =
        pool_json(&exchange->pool, pack("{s:O?, s:o, s:[]}", "role", role, "content", parts, "tool_calls"));
    bool has_results = false;
    for (size_t i = 0; i < json_array_size(content); i++) {
        const json_t *block = json_array_get(content, i);
        if (field_is(block, "type", "tool_result")) {
            add_item(messages, read_result(exchange, order, block, parts));
            has_results = true;
        } else if (field_is(block, "type", "tool_use")) {
            add_item(json_object_get(message, "tool_calls"),
                     pack("{s:O*, s:s, s:{s:O?, s:O?}}", "id", field(exchange, block, "id", STRING), "type", "function",
                          "function", "name", required_field(exchange, block, "name", STRING), "arguments",
                          required_field(exchange, block, "input", OBJECT)));
        } else if (field_is(block, "type", "thinking")) {
            copy_field(exchange, block, "thinking", STRING, message, "reasoning_content");
        } else if (!field_is(block, "type", "redacted_thinking")) {
            add_part(exchange, order, block, parts);
        }
    }
    if (!has_results || json_array_size(parts) > 0)
        add_item(messages, json_incref(message));
}

static void read_tool_choice(struct exchange *exchange, json_t *request)
{
    const json_t *choice = field(exchange, exchange->body, "tool_choice", OBJECT);
    if (field_is(choice, "type", "tool"))
        set_field(request, "tool_choice",
                  pack("{s:s, s:{s:O?}}", "type", "function", "function", "name",
                       required_field(exchange, choice, "name", STRING)));
    else if (field_is(choice, "type", "any"))
        set_field(request, "tool_choice", json_string("required"));
    else if (field_is(choice, "type", "none"))
        set_field(request, "tool_choice", json_string("none"));
    else if (choice && !field_is(choice, "type", "auto"))
        refuse_field(exchange, "tool_choice", "must have the type auto, any, tool or none");
    if (flag_field(exchange, choice, "disable_parallel_tool_use", false))
        set_field(request, "parallel_tool_calls", json_false());
}

/* A tool of another type is the vendor's own, which the model simply doesn't have. */
static json_t *read_tools(struct exchange *exchange)
{
    const json_t *given = objects_field(exchange, exchange->body, "tools");
    json_t *tools = pack("[]");
    for (size_t i = 0; i < json_array_size(given); i++) {
        const json_t *tool = json_array_get(given, i);
        if (!field(exchange, tool, "type", STRING) || field_is(tool, "type", "custom"))
            add_item(tools, pack("{s:s, s:{s:O?, s:O*, s:O*, s:O*}}", "type", "function", "function", "name",
                                 required_field(exchange, tool, "name", STRING), "description",
                                 field(exchange, tool, "description", STRING), "parameters",
                                 field(exchange, tool, "input_schema", OBJECT), "strict",
                                 field(exchange, tool, "strict", BOOLEAN)));
    }
    return tools;
}

struct order read_anthropic_request(struct exchange *exchange)
{
    const json_t *body = exchange->body;
    struct order order = new_order(exchange);
    json_t *request = order.request;
    json_t *messages = pack("[]");
    set_field(request, "messages", messages);
    read_system(exchange, messages);
    required_field(exchange, body, "messages", ARRAY);
    const json_t *given = objects_field(exchange, body, "messages");
    for (size_t i = 0; i < json_array_size(given); i++)
        read_message(exchange, &order, json_array_get(given, i), messages);
    continue_assistants_message(request);

    set_field(request, "tools", read_tools(exchange));
    read_tool_choice(exchange, request);
    copy_settings(exchange, body, request);
    copy_max_tokens(exchange, body, "max_tokens", request);
    copy_field(exchange, body, "stop_sequences", ARRAY, request, "stop");
    copy_field(exchange, body, "chat_template_kwargs", OBJECT, request, "chat_template_kwargs");
    const json_t *thinking = field(exchange, body, "thinking", OBJECT);
    if (thinking)
        set_thinking(request, !field_is(thinking, "type", "disabled"));
    copy_reasoning_budget(exchange, thinking, "budget_tokens", request);

    const json_t *output = field(exchange, body, "output_config", OBJECT);
    const json_t *format = field(exchange, output, "format", OBJECT);
    if (!format)
        format = field(exchange, body, "output_format", OBJECT);
    if (format)
        set_schema(request, required_field(exchange, format, "schema", OBJECT));
    set_effort(request, field(exchange, output, "effort", STRING));
    return order;
}
