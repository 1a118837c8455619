/* POST /v1/messages and /v1/messages/count_tokens. */
#include "server/dialects/anthropic.h"

#include <tenon/reply.h>

#include "server/http/routes.h"

/* While it is being opened, a block has no text yet. */
static json_t *block_of(const struct block *block)
{
    const struct text text = buffer_text(&block->text);
    if (block->kind == BLOCK_TEXT)
        return pack("{s:s, s:o}", "type", "text", "text", string_of(text));
    if (block->kind == BLOCK_REASONING)
        return pack("{s:s, s:o, s:s}", "type", "thinking", "thinking", string_of(text), "signature", "");
    return pack("{s:s, s:s+, s:s, s:o}", "type", "tool_use", "id", "toolu_", block->id, "name", block->tool, "input",
                text.length > 0 ? arguments_of(block) : pack("{}"));
}

static json_t *usage_of(const struct usage *usage)
{
    return pack("{s:I, s:I, s:i, s:I}", "input_tokens", usage->prompt_tokens - usage->cached_tokens,
                "cache_read_input_tokens", usage->cached_tokens, "cache_creation_input_tokens", 0, "output_tokens",
                usage->generated_tokens);
}

static json_t *stop_of(const struct answer *answer)
{
    static const char *const reasons[] = {[TENON_FINISH_STOP] = "end_turn",
                                          [TENON_FINISH_MAX_TOKENS] = "max_tokens",
                                          [TENON_FINISH_CONTEXT] = "max_tokens",
                                          [TENON_FINISH_STOP_STRING] = "stop_sequence",
                                          [TENON_FINISH_TOOL_CALLS] = "tool_use"};
    const size_t finish = (size_t)finish_of(answer);
    return pack("{s:s?, s:O?}", "stop_reason", finish < COUNT_OF(reasons) ? reasons[finish] : "end_turn",
                "stop_sequence", finish == TENON_FINISH_STOP_STRING ? json_object_get(answer->ending, "text") : NULL);
}

static json_t *message_of(const struct answer *answer)
{
    json_t *message = pack("{s:s+, s:s, s:s, s:O, s:[], s:o}", "id", "msg_", answer->id, "type", "message", "role",
                           "assistant", "model", answer->model, "content", "usage", usage_of(&answer->usage));
    for (size_t i = 0; i < answer->block_count; i++)
        add_item(json_object_get(message, "content"), block_of(&answer->blocks[i]));
    json_object_update_new(message, stop_of(answer));
    return message;
}

static void send_event(struct answer *answer, const char *type, json_t *event)
{
    set_field(event, "type", json_string(type));
    stream_json(answer->exchange, type, event);
}

static void send_for_block(struct answer *answer, const char *type, json_t *event)
{
    set_field(event, "index", json_integer((json_int_t)answer->block_count - 1));
    send_event(answer, type, event);
}

static void begin(struct answer *answer)
{
    send_event(answer, "message_start", pack("{s:o}", "message", message_of(answer)));
}

static void open_block(struct answer *answer, const struct block *block)
{
    send_for_block(answer, "content_block_start", pack("{s:o}", "content_block", block_of(block)));
}

static void extend(struct answer *answer, const struct block *block, struct text piece)
{
    static const char *const names[][2] = {[BLOCK_TEXT] = {"text_delta", "text"},
                                           [BLOCK_REASONING] = {"thinking_delta", "thinking"},
                                           [BLOCK_CALL] = {"input_json_delta", "partial_json"}};
    send_for_block(
        answer, "content_block_delta",
        pack("{s:{s:s, s:o}}", "delta", "type", names[block->kind][0], names[block->kind][1], string_of(piece)));
}

static void close_block(struct answer *answer, const struct block *block)
{
    if (block->kind == BLOCK_REASONING)
        send_for_block(answer, "content_block_delta",
                       pack("{s:{s:s, s:s}}", "delta", "type", "signature_delta", "signature", ""));
    send_for_block(answer, "content_block_stop", pack("{}"));
}

static void ping(struct answer *answer)
{
    send_event(answer, "ping", pack("{}"));
}

static void finish(struct answer *answer)
{
    if (!answer->order.is_streamed) {
        respond(answer->exchange, message_of(answer));
        return;
    }
    send_event(answer, "message_delta",
               pack("{s:o, s:o}", "delta", stop_of(answer), "usage", usage_of(&answer->usage)));
    send_event(answer, "message_stop", pack("{}"));
}

void anthropic_messages(struct exchange *exchange)
{
    static const struct dialect dialect = {
        .begin = begin, .open = open_block, .extend = extend, .close = close_block, .idle = ping, .finish = finish};
    generate(exchange, read_anthropic_request(exchange), &dialect);
}

void anthropic_count_tokens(struct exchange *exchange)
{
    const json_t *prompt = preview_order(exchange, read_anthropic_request(exchange));
    if (prompt)
        respond(exchange, pack("{s:I}", "input_tokens", integer_field(prompt, "count")));
}
