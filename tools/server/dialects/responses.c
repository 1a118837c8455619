/* POST /v1/responses. Each block is an item of the output. */
#include "server/dialects/responses.h"

#include "server/http/routes.h"

static const struct {
    const char *id_prefix;
    const char *events; /* before ".delta" and ".done" */
} kinds[] = {[BLOCK_TEXT] = {"msg_", "response.output_text"},
             [BLOCK_REASONING] = {"rs_", "response.reasoning_text"},
             [BLOCK_CALL] = {"fc_", "response.function_call_arguments"}};

static json_t *part_of(const struct block *block)
{
    json_t *text = string_of(buffer_text(&block->text));
    if (block->kind == BLOCK_REASONING)
        return pack("{s:s, s:o}", "type", "reasoning_text", "text", text);
    return pack("{s:s, s:o, s:[], s:[]}", "type", "output_text", "text", text, "annotations", "logprobs");
}

static json_t *item_of(const struct answer *answer, const struct block *block, bool is_done)
{
    json_t *item = NULL;
    if (block->kind == BLOCK_CALL) {
        item = pack("{s:s, s:s+, s:o}", "type", "function_call", "call_id", "call_", block->id, "arguments",
                    string_of(buffer_text(&block->text)));
        name_responses_call(answer->exchange, block->tool, item);
    } else {
        item = block->kind == BLOCK_TEXT ? pack("{s:s, s:s}", "type", "message", "role", "assistant")
                                         : pack("{s:s, s:[]}", "type", "reasoning", "summary");
        set_field(item, "content", is_done ? pack("[o]", part_of(block)) : pack("[]"));
    }
    set_field(item, "id", pack("s+", kinds[block->kind].id_prefix, block->id));
    set_field(item, "status", json_string(is_done ? "completed" : "in_progress"));
    return item;
}

static json_t *usage_of(const struct usage *usage)
{
    return pack("{s:I, s:{s:I}, s:I, s:{s:I}, s:I}", "input_tokens", usage->prompt_tokens, "input_tokens_details",
                "cached_tokens", usage->cached_tokens, "output_tokens", usage->generated_tokens,
                "output_tokens_details", "reasoning_tokens", usage->reasoning_tokens, "total_tokens",
                usage->prompt_tokens + usage->generated_tokens);
}

static json_t *response_of(const struct answer *answer, const char *status)
{
    static const char *const echoed[] = {"instructions", "max_output_tokens",
                                         "metadata",     "parallel_tool_calls",
                                         "reasoning",    "temperature",
                                         "text",         "tool_choice",
                                         "tools",        "top_p",
                                         "truncation"};
    json_t *response =
        pack("{s:s+, s:s, s:I, s:s, s:O, s:[], s:n, s:n, s:b, s:s, s:[], s:b}", "id", "resp_", answer->id, "object",
             "response", "created_at", answer->created, "status", status, "model", answer->model, "output", "error",
             "incomplete_details", "parallel_tool_calls", true, "tool_choice", "auto", "tools", "store", false);
    for (size_t i = 0; i < COUNT_OF(echoed); i++)
        copy_field(answer->exchange, answer->exchange->body, echoed[i], ANY_SHAPE, response, echoed[i]);
    for (size_t i = 0; i < answer->block_count; i++)
        add_item(json_object_get(response, "output"), item_of(answer, &answer->blocks[i], true));
    if (answer->ending)
        set_field(response, "usage", usage_of(&answer->usage));
    if (was_cut_short(answer))
        set_field(response, "incomplete_details", pack("{s:s}", "reason", "max_output_tokens"));
    return response;
}

static void send_event(struct answer *answer, const char *stem, const char *stage, json_t *event)
{
    json_t *type = pack("s++", stem, ".", stage);
    set_field(event, "type", type);
    set_field(event, "sequence_number", json_integer(answer->counter++));
    stream_json(answer->exchange, json_string_value(type), event);
}

static void send_for_block(struct answer *answer, const struct block *block, const char *stem, const char *stage,
                           json_t *event)
{
    set_field(event, "output_index", json_integer((json_int_t)answer->block_count - 1));
    if (!json_object_get(event, "item"))
        set_field(event, "item_id", pack("s+", kinds[block->kind].id_prefix, block->id));
    if (!json_object_get(event, "item") && block->kind != BLOCK_CALL)
        set_field(event, "content_index", json_integer(0));
    if (block->kind == BLOCK_TEXT && stem == kinds[BLOCK_TEXT].events)
        set_field(event, "logprobs", pack("[]"));
    send_event(answer, stem, stage, event);
}

static void begin(struct answer *answer)
{
    send_event(answer, "response", "created", pack("{s:o}", "response", response_of(answer, "in_progress")));
    send_event(answer, "response", "in_progress", pack("{s:o}", "response", response_of(answer, "in_progress")));
}

static void open_item(struct answer *answer, const struct block *block)
{
    send_for_block(answer, block, "response.output_item", "added",
                   pack("{s:o}", "item", item_of(answer, block, false)));
    if (block->kind != BLOCK_CALL)
        send_for_block(answer, block, "response.content_part", "added", pack("{s:o}", "part", part_of(block)));
}

static void extend(struct answer *answer, const struct block *block, struct text piece)
{
    send_for_block(answer, block, kinds[block->kind].events, "delta", pack("{s:o}", "delta", string_of(piece)));
}

static void close_item(struct answer *answer, const struct block *block)
{
    json_t *text = string_of(buffer_text(&block->text));
    json_t *event = pack("{s:o}", block->kind == BLOCK_CALL ? "arguments" : "text", text);
    if (block->kind == BLOCK_CALL)
        name_responses_call(answer->exchange, block->tool, event);
    send_for_block(answer, block, kinds[block->kind].events, "done", event);
    if (block->kind != BLOCK_CALL)
        send_for_block(answer, block, "response.content_part", "done", pack("{s:o}", "part", part_of(block)));
    send_for_block(answer, block, "response.output_item", "done", pack("{s:o}", "item", item_of(answer, block, true)));
}

static void send_failure(struct answer *answer)
{
    json_t *response = response_of(answer, "failed");
    set_field(
        response, "error",
        pack("{s:s, s:o}", "code", "server_error", "message", string_of(text_of(answer->exchange->failure.cause))));
    send_event(answer, "response", "failed", pack("{s:o}", "response", response));
}

static void finish(struct answer *answer)
{
    const char *status = was_cut_short(answer) ? "incomplete" : "completed";
    if (answer->order.is_streamed)
        send_event(answer, "response", status, pack("{s:o}", "response", response_of(answer, status)));
    else
        respond(answer->exchange, response_of(answer, status));
}

void openai_responses(struct exchange *exchange)
{
    static const struct dialect dialect = {.begin = begin,
                                           .open = open_item,
                                           .extend = extend,
                                           .close = close_item,
                                           .fail = send_failure,
                                           .finish = finish};
    generate(exchange, read_responses_request(exchange), &dialect);
}
