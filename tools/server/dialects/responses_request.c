#include "server/dialects/responses.h"
#include "server/generation/settings.h"

/* The model sees a namespace's tools under longer names. */
#define NAMESPACE_JOINT "__"

static json_t *full_name(const json_t *space, const json_t *name)
{
    const char *start = text_in(space).data;
    return pack("s++", start, *start ? NAMESPACE_JOINT : "", text_in(name).data);
}

void name_responses_call(const struct exchange *exchange, const char *tool, json_t *call)
{
    const json_t *spaces = json_object_get(exchange->body, "tools");
    set_field(call, "name", json_string(tool));
    for (size_t s = 0; s < json_array_size(spaces); s++) {
        const json_t *space = json_array_get(spaces, s);
        const json_t *members = json_object_get(space, "tools");
        const char *rest = after_prefix(tool, string_field(space, "name"));
        const char *name = rest ? after_prefix(rest, NAMESPACE_JOINT) : NULL;
        for (size_t m = 0; name && m < json_array_size(members); m++) {
            if (field_is(json_array_get(members, m), "name", name))
                json_object_update_new(call,
                                       pack("{s:s, s:s}", "name", name, "namespace", string_field(space, "name")));
        }
    }
}

/* A string as it is, or parts with their pictures taken out. A new reference. */
static json_t *read_content(struct exchange *exchange, struct order *order, json_t *content)
{
    for (size_t p = 0; p < json_array_size(content); p++) {
        const json_t *part = json_array_get(content, p);
        if (field_is(part, "type", "input_image"))
            json_array_set_new(content, p,
                               order_image(exchange, order, "image_url", json_object_get(part, "image_url"), true));
    }
    return content ? json_incref(content) : json_null();
}

/* The items of one turn of the model's become one message. */
static json_t *assistants_turn(json_t *messages)
{
    if (!field_is(json_array_get(messages, json_array_size(messages) - 1), "role", "assistant"))
        add_item(messages, pack("{s:s, s:[]}", "role", "assistant", "tool_calls"));
    return json_array_get(messages, json_array_size(messages) - 1);
}

static json_t *reasoning_text(const json_t *item)
{
    const json_t *content = json_object_get(item, "content");
    const json_t *parts = json_array_size(content) > 0 ? content : json_object_get(item, "summary");
    struct buffer text = {0};
    for (size_t p = 0; p < json_array_size(parts); p++) {
        const struct text part = text_in(json_object_get(json_array_get(parts, p), "text"));
        buffer_append(&text, part.data, part.length);
    }
    json_t *string = string_of(buffer_text(&text));
    buffer_free(&text);
    return string;
}

static void read_message(struct exchange *exchange, struct order *order, const json_t *item, json_t *messages)
{
    json_t *role = required_field(exchange, item, "role", STRING);
    json_t *content = read_content(exchange, order, required_field(exchange, item, "content", STRING | ARRAY));
    if (field_is(item, "role", "assistant") && !json_object_get(assistants_turn(messages), "content"))
        set_field(assistants_turn(messages), "content", content);
    else
        add_item(messages, pack("{s:O?, s:o, s:[]}", "role", role, "content", content, "tool_calls"));
}

static void read_item(struct exchange *exchange, struct order *order, const json_t *item, json_t *messages)
{
    if (!field(exchange, item, "type", STRING) || field_is(item, "type", "message")) {
        read_message(exchange, order, item, messages);
    } else if (field_is(item, "type", "reasoning")) {
        set_field(assistants_turn(messages), "reasoning_content", reasoning_text(item));
    } else if (field_is(item, "type", "function_call")) {
        add_item(
            json_object_get(assistants_turn(messages), "tool_calls"),
            pack("{s:O*, s:s, s:{s:o, s:O?}}", "id", field(exchange, item, "call_id", STRING), "type", "function",
                 "function", "name",
                 full_name(field(exchange, item, "namespace", STRING), required_field(exchange, item, "name", STRING)),
                 "arguments", required_field(exchange, item, "arguments", STRING)));
    } else if (field_is(item, "type", "function_call_output")) {
        json_t *output = read_content(exchange, order, required_field(exchange, item, "output", STRING | ARRAY));
        add_item(messages, pack("{s:s, s:O*, s:o}", "role", "tool", "tool_call_id",
                                field(exchange, item, "call_id", STRING), "content", output));
    } else {
        refuse(exchange, 400, "Send messages, reasoning, function calls and their outputs.",
               "the field \"input\" has an item of type \"%.100s\", which is not supported",
               string_field(item, "type"));
    }
}

static json_t *read_messages(struct exchange *exchange, struct order *order)
{
    json_t *messages = pack("[]");
    json_t *instructions = field(exchange, exchange->body, "instructions", STRING);
    if (text_in(instructions).length > 0)
        add_item(messages, pack("{s:s, s:O}", "role", "system", "content", instructions));
    json_t *input = required_field(exchange, exchange->body, "input", STRING | ARRAY);
    if (json_is_string(input))
        add_item(messages, pack("{s:s, s:O}", "role", "user", "content", input));
    const json_t *items = json_is_array(input) ? objects_field(exchange, exchange->body, "input") : NULL;
    for (size_t i = 0; i < json_array_size(items); i++)
        read_item(exchange, order, json_array_get(items, i), messages);
    return messages;
}

/* The vendor's own tools, such as its web search, are ones that the model simply doesn't have. */
static void add_tools(struct exchange *exchange, const json_t *owner, const json_t *space, json_t *tools)
{
    const json_t *given = objects_field(exchange, owner, "tools");
    for (size_t i = 0; i < json_array_size(given); i++) {
        const json_t *tool = json_array_get(given, i);
        if (field_is(tool, "type", "namespace") && !space)
            add_tools(exchange, tool, required_field(exchange, tool, "name", STRING), tools);
        else if (field_is(tool, "type", "custom") || field_is(tool, "type", "namespace"))
            refuse_field(exchange, "tools", "has a custom tool or a nested namespace, which is not supported");
        else if (field_is(tool, "type", "function"))
            add_item(tools, pack("{s:s, s:{s:o, s:O*, s:O*, s:O*}}", "type", "function", "function", "name",
                                 full_name(space, required_field(exchange, tool, "name", STRING)), "description",
                                 field(exchange, tool, "description", STRING), "parameters",
                                 field(exchange, tool, "parameters", OBJECT), "strict",
                                 field(exchange, tool, "strict", BOOLEAN)));
    }
}

static void read_tools(struct exchange *exchange, json_t *request)
{
    json_t *tools = pack("[]");
    add_tools(exchange, exchange->body, NULL, tools);
    set_field(request, "tools", tools);
    copy_field(exchange, exchange->body, "parallel_tool_calls", BOOLEAN, request, "parallel_tool_calls");
    json_t *choice = field(exchange, exchange->body, "tool_choice", STRING | OBJECT);
    if (json_is_string(choice))
        set_field(request, "tool_choice", json_incref(choice));
    else if (field_is(choice, "type", "function"))
        set_field(request, "tool_choice",
                  pack("{s:s, s:{s:O?}}", "type", "function", "function", "name", json_object_get(choice, "name")));
    else if (choice)
        refuse_field(exchange, "tool_choice", "may only name a function");
}

struct order read_responses_request(struct exchange *exchange)
{
    static const char *const lacking[] = {"previous_response_id", "conversation", "background", "prompt",
                                          "top_logprobs"};
    const json_t *body = exchange->body;
    struct order order = new_order(exchange);
    for (size_t i = 0; i < COUNT_OF(lacking); i++)
        refuse_unless_neutral(exchange, body, lacking[i], 0);
    set_field(order.request, "messages", read_messages(exchange, &order));
    read_tools(exchange, order.request);
    copy_settings(exchange, body, order.request);
    copy_max_tokens(exchange, body, "max_output_tokens", order.request);
    copy_field(exchange, body, "chat_template_kwargs", OBJECT, order.request, "chat_template_kwargs");
    set_effort(order.request, field(exchange, field(exchange, body, "reasoning", OBJECT), "effort", STRING));
    if (field(exchange, body, "truncation", STRING) && field_is(body, "truncation", "auto"))
        set_field(order.request, "truncate", json_true());

    json_t *format = field(exchange, field(exchange, body, "text", OBJECT), "format", OBJECT);
    if (field_is(format, "type", "json_schema"))
        set_schema(order.request, required_field(exchange, format, "schema", OBJECT));
    else if (format)
        set_field(order.request, "response_format", json_incref(format));
    return order;
}
