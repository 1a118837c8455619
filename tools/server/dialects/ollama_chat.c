/* POST /api/chat and /api/generate. */
#include "common/clock.h"
#include "server/dialects/openai.h"
#include "server/generation/settings.h"
#include "server/http/routes.h"

/* Pictures come before the text, as Ollama places them. A new reference. */
static json_t *content_with_images(struct exchange *exchange, struct order *order, const json_t *owner, json_t *text)
{
    const json_t *images = field(exchange, owner, "images", ARRAY);
    if (json_array_size(images) == 0)
        return string_of(text_in(text));
    json_t *parts = pack("[]");
    for (size_t i = 0; i < json_array_size(images); i++)
        add_item(parts, order_image(exchange, order, "images", json_array_get(images, i), false));
    add_item(parts, pack("{s:s, s:o}", "type", "text", "text", string_of(text_in(text))));
    return parts;
}

static json_t *read_message(struct exchange *exchange, struct order *order, const json_t *given)
{
    json_t *message = pack("{s:O?, s:o}", "role", required_field(exchange, given, "role", STRING), "content",
                           content_with_images(exchange, order, given, field(exchange, given, "content", STRING)));
    copy_field(exchange, given, "thinking", STRING, message, "thinking");
    copy_field(exchange, given, "tool_name", STRING, message, "name");
    copy_field(exchange, given, "tool_call_id", STRING, message, "tool_call_id");
    const json_t *calls = objects_field(exchange, given, "tool_calls");
    set_field(message, "tool_calls", pack("[]"));
    for (size_t i = 0; i < json_array_size(calls); i++) {
        const json_t *call = json_array_get(calls, i);
        const json_t *function = required_field(exchange, call, "function", OBJECT);
        add_item(json_object_get(message, "tool_calls"),
                 pack("{s:O*, s:s, s:{s:O?, s:O?}}", "id", field(exchange, call, "id", STRING), "type", "function",
                      "function", "name", json_object_get(function, "name"), "arguments",
                      json_object_get(function, "arguments")));
    }
    return message;
}

static void read_settings(struct exchange *exchange, struct order *order)
{
    const json_t *body = exchange->body;
    const json_t *options = field(exchange, body, "options", OBJECT);
    copy_settings(exchange, options, order->request);
    copy_max_tokens(exchange, options, "num_predict", order->request);
    copy_field(exchange, options, "num_ctx", INTEGER, order->extras, "context_length");
    copy_field(exchange, body, "truncate", BOOLEAN, order->request, "truncate");
    if (flag_field(exchange, body, "logprobs", false)) {
        set_field(order->request, "logprobs", json_true());
        copy_field(exchange, body, "top_logprobs", INTEGER, order->request, "top_logprobs");
    }

    json_t *format = field(exchange, body, "format", STRING | OBJECT);
    if (json_is_object(format))
        set_schema(order->request, format);
    else if (field_is(body, "format", "json"))
        set_field(order->request, "response_format", pack("{s:s}", "type", "json_object"));
    else if (text_in(format).length > 0)
        refuse_field(exchange, "format", "must be \"json\" or a schema");

    json_t *think = field(exchange, body, "think", BOOLEAN | STRING);
    if (!json_object_get(order->request, "messages"))
        return;
    copy_field(exchange, body, "chat_template_kwargs", OBJECT, order->request, "chat_template_kwargs");
    if (think)
        set_thinking(order->request, !json_is_false(think));
    set_effort(order->request, json_is_string(think) ? think : NULL);
}

static bool is_chat(const struct exchange *exchange)
{
    return has_suffix(exchange->path, "/chat");
}

/* Takes over `text` and `thinking`. */
static json_t *line_of(const struct exchange *exchange, const json_t *model, json_t *text, json_t *thinking)
{
    json_t *line = pack("{s:O, s:s, s:b}", "model", model, "created_at", describe_date(time(NULL)).text, "done", false);
    json_t *owner = is_chat(exchange) ? pack("{s:s}", "role", "assistant") : line;
    if (is_chat(exchange))
        set_field(line, "message", owner);
    set_field(owner, is_chat(exchange) ? "content" : "response", text);
    if (json_string_length(thinking) > 0)
        set_field(owner, "thinking", json_incref(thinking));
    json_decref(thinking);
    return line;
}

static void add_call(struct answer *answer, json_t *line, const struct block *call)
{
    json_t *message = json_object_get(line, "message");
    if (!json_object_get(message, "tool_calls"))
        set_field(message, "tool_calls", pack("[]"));
    add_item(json_object_get(message, "tool_calls"),
             pack("{s:s+, s:{s:I, s:s, s:o}}", "id", "call_", call->id, "function", "index", answer->counter++, "name",
                  call->tool, "arguments", arguments_of(call)));
}

static void send_line(struct answer *answer, json_t *line)
{
    if (json_array_size(answer->tokens) > 0)
        set_field(line, "logprobs", take_logprobs(answer));
    if (answer->order.is_streamed)
        stream_json(answer->exchange, NULL, line);
    else
        respond(answer->exchange, line);
}

static void extend(struct answer *answer, const struct block *block, struct text piece)
{
    json_t *line = line_of(answer->exchange, answer->model, string_of(block->kind == BLOCK_TEXT ? piece : text_of("")),
                           block->kind == BLOCK_REASONING ? string_of(piece) : NULL);
    if (block->kind == BLOCK_CALL)
        add_call(answer, line, block);
    send_line(answer, line);
}

static json_int_t nanoseconds(double seconds)
{
    return (json_int_t)(1e9 * seconds) + 1; /* clients divide by it */
}

static void finish(struct answer *answer)
{
    const bool is_whole = !answer->order.is_streamed;
    const struct usage *usage = &answer->usage;
    json_t *line =
        line_of(answer->exchange, answer->model, is_whole ? joined_text(answer, BLOCK_TEXT) : json_string(""),
                is_whole ? joined_text(answer, BLOCK_REASONING) : NULL);
    for (size_t i = 0; is_whole && i < answer->block_count; i++) {
        if (answer->blocks[i].kind == BLOCK_CALL)
            add_call(answer, line, &answer->blocks[i]);
    }
    json_object_update_new(line, pack("{s:b, s:s, s:I, s:I, s:I, s:I, s:I, s:I, s:O*}", "done", true, "done_reason",
                                      was_cut_short(answer) ? "length" : "stop", "total_duration",
                                      nanoseconds(clock_seconds() - answer->started), "load_duration",
                                      nanoseconds(answer->loading_seconds), "prompt_eval_count", usage->prompt_tokens,
                                      "prompt_eval_duration", nanoseconds(usage->prompt_seconds), "eval_count",
                                      usage->generated_tokens, "eval_duration", nanoseconds(usage->generated_seconds),
                                      "context", json_object_get(answer->ending, "history")));
    send_line(answer, line);
}

static const struct dialect dialect = {.extend = extend, .finish = finish};

/* What a request without a prompt means. */
static void load_or_unload(struct exchange *exchange)
{
    const struct entry *entry = requested_model(exchange);
    double keep_alive = 0;
    if (!entry || !read_keep_alive(exchange, &keep_alive))
        return;
    if (keep_alive == 0)
        residents_unload(&exchange->server->residents, entry);
    else if (!hold_model(exchange, entry))
        return;
    const json_t *model = pool_json(&exchange->pool, string_of(text_of(entry->name)));
    json_t *line = line_of(exchange, model, json_string(""), NULL);
    copy_field(exchange, exchange->body, "model", STRING, line, "model");
    set_field(line, "done", json_true());
    set_field(line, "done_reason", json_string(keep_alive == 0 ? "unload" : "load"));
    respond(exchange, line);
}

void ollama_chat(struct exchange *exchange)
{
    struct order order = new_order(exchange);
    const json_t *given = objects_field(exchange, exchange->body, "messages");
    if (json_array_size(given) == 0) {
        load_or_unload(exchange);
        return;
    }
    json_t *messages = pack("[]");
    for (size_t i = 0; i < json_array_size(given); i++)
        add_item(messages, read_message(exchange, &order, json_array_get(given, i)));
    set_field(order.request, "messages", messages);
    continue_assistants_message(order.request);
    copy_field(exchange, exchange->body, "tools", ARRAY, order.request, "tools");
    read_settings(exchange, &order);
    generate(exchange, order, &dialect);
}

static void read_turn(struct exchange *exchange, struct order *order, json_t *prompt)
{
    const json_t *body = exchange->body;
    json_t *messages = pack("[]");
    json_t *system = field(exchange, body, "system", STRING);
    if (text_in(system).length > 0)
        add_item(messages, pack("{s:s, s:O}", "role", "system", "content", system));
    add_item(messages,
             pack("{s:s, s:o}", "role", "user", "content", content_with_images(exchange, order, body, prompt)));
    set_field(order->request, "messages", messages);

    json_t *history = field(exchange, body, "context", ARRAY);
    if (json_array_size(json_object_get(order->extras, "images")) == 0)
        set_field(order->extras, "history", history ? json_incref(history) : pack("[]"));
    else if (json_array_size(history) > 0)
        refuse_field(exchange, "context", "cannot go with images; /api/chat can");
}

void ollama_generate(struct exchange *exchange)
{
    const json_t *body = exchange->body;
    struct order order = new_order(exchange);
    json_t *prompt = field(exchange, body, "prompt", STRING);
    if (text_in(prompt).length == 0 && json_array_size(json_object_get(body, "images")) == 0) {
        load_or_unload(exchange);
        return;
    }
    refuse_unless_neutral(exchange, body, "suffix", 0);
    refuse_unless_neutral(exchange, body, "template", 0);
    if (flag_field(exchange, body, "raw", false)) {
        static const char *const templates_own[] = {"system", "context", "images"};
        for (size_t i = 0; i < COUNT_OF(templates_own); i++)
            refuse_unless_neutral(exchange, body, templates_own[i], 0);
        set_field(order.request, "prompt", string_of(text_in(prompt)));
    } else {
        read_turn(exchange, &order, prompt);
    }
    read_settings(exchange, &order);
    generate(exchange, order, &dialect);
}
