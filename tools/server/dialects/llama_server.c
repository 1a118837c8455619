/* llama-server's own routes. */
#include <tenon/reply.h>

#include "server/dialects/openai.h"
#include "server/http/routes.h"

/* What stands for a picture in a prompt. */
#define MEDIA_MARKER "<__media__>"

static json_t *piece_of(struct answer *answer, json_t *text)
{
    json_t *piece = pack("{s:i, s:o, s:b, s:[]}", "index", 0, "content", text, "stop", false, "tokens");
    for (size_t i = 0; i < json_array_size(answer->tokens); i++)
        add_item(json_object_get(piece, "tokens"),
                 json_incref(json_object_get(json_array_get(answer->tokens, i), "id")));
    json_t *logprobs = take_logprobs(answer);
    if (integer_field(answer->order.request, "top_logprobs") > 0)
        set_field(piece, "completion_probabilities", json_incref(logprobs));
    json_decref(logprobs);
    return piece;
}

static void extend(struct answer *answer, const struct block *block, struct text piece)
{
    (void)block;
    stream_json(answer->exchange, NULL, piece_of(answer, string_of(piece)));
}

static void finish(struct answer *answer)
{
    const struct usage *usage = &answer->usage;
    const char *reason = was_cut_short(answer)                           ? "limit"
                         : finish_of(answer) == TENON_FINISH_STOP_STRING ? "word"
                                                                         : "eos";
    json_t *last = piece_of(answer, answer->order.is_streamed ? json_string("") : joined_text(answer, BLOCK_TEXT));
    json_object_update_new(last,
                           pack("{s:b, s:O, s:s, s:O, s:b, s:I, s:I, s:I, s:o}", "stop", true, "model", answer->model,
                                "stop_type", reason, "stopping_word", json_object_get(answer->ending, "text"),
                                "truncated", finish_of(answer) == TENON_FINISH_CONTEXT, "tokens_predicted",
                                usage->generated_tokens, "tokens_evaluated", usage->prompt_tokens, "tokens_cached",
                                usage->cached_tokens, "timings", timings_of(answer)));
    if (answer->order.is_streamed)
        stream_json(answer->exchange, NULL, last);
    else
        respond(answer->exchange, last);
}

static void read_prompt(struct exchange *exchange, struct order *order)
{
    json_t *prompt = required_field(exchange, exchange->body, "prompt", STRING | ARRAY | OBJECT);
    if (json_is_object(prompt)) {
        const json_t *images = field(exchange, prompt, "multimodal_data", ARRAY);
        for (size_t i = 0; i < json_array_size(images); i++)
            json_decref(order_image(exchange, order, "multimodal_data", json_array_get(images, i), false));
        set_field(order->extras, "marker", json_string(MEDIA_MARKER));
        prompt = required_field(exchange, prompt, "prompt_string", STRING);
    }
    if (prompt)
        set_field(order->request, "prompt", json_incref(prompt));
}

void llama_completion(struct exchange *exchange)
{
    static const struct dialect dialect = {.extend = extend, .finish = finish};
    const json_t *body = exchange->body;
    struct order order = new_order(exchange);
    read_prompt(exchange, &order);
    refuse_unless_neutral(exchange, body, "n", 1);
    refuse_unless_neutral(exchange, body, "n_cmpl", 1);
    refuse_unless_neutral(exchange, body, "post_sampling_probs", 0);
    read_openai_settings(exchange, &order);
    const json_int_t rivals = count_field(exchange, body, "n_probs", 0, INT32_MAX, 0);
    if (rivals > 0 || flag_field(exchange, body, "return_tokens", false)) {
        set_field(order.request, "logprobs", json_true());
        set_field(order.request, "top_logprobs", json_integer(rivals));
    }
    generate(exchange, order, &dialect);
}

static void pass_on(struct exchange *exchange, json_t *question)
{
    json_t *result = ask_model(exchange, question);
    if (result)
        respond(exchange, json_incref(result));
}

void llama_tokenize(struct exchange *exchange)
{
    const json_t *body = exchange->body;
    pass_on(exchange, pack("{s:s, s:O?, s:b, s:b, s:b}", "ask", "tokenize", "text",
                           required_field(exchange, body, "content", STRING), "bos",
                           flag_field(exchange, body, "add_special", false), "control",
                           flag_field(exchange, body, "parse_special", true), "pieces",
                           flag_field(exchange, body, "with_pieces", false)));
}

void llama_detokenize(struct exchange *exchange)
{
    pass_on(exchange, pack("{s:s, s:O?}", "ask", "detokenize", "tokens",
                           required_field(exchange, exchange->body, "tokens", ARRAY)));
}

void llama_apply_template(struct exchange *exchange)
{
    struct order order = new_order(exchange);
    read_openai_chat(exchange, &order);
    const json_t *prompt = preview_order(exchange, order);
    if (prompt)
        respond(exchange, pack("{s:O?}", "prompt", json_object_get(prompt, "text")));
}

void llama_props(struct exchange *exchange)
{
    const struct entry *entry = requested_model(exchange);
    if (!hold_model(exchange, entry))
        return;
    const json_t *report =
        pool_json(&exchange->pool, residents_report(&exchange->server->residents, exchange->resident));
    const json_t *plan = json_object_get(report, "plan");
    const bool has_tools = array_has(json_object_get(report, "capabilities"), "tools");
    respond(exchange,
            pack("{s:{s:I, s:{}}, s:I, s:s, s:s, s:s, s:{s:b, s:b}, s:{s:b, s:b}, s:s, s:s+}",
                 "default_generation_settings", "n_ctx", integer_field(plan, "context"), "params", "total_slots",
                 integer_field(plan, "sequences"), "model_path", entry->path, "model_alias", entry->name,
                 "chat_template", string_field(report, "template"), "chat_template_caps", "supports_tools", has_tools,
                 "supports_tool_calls", has_tools, "modalities", "vision", field_is_true(report, "takes_images"),
                 "audio", false, "media_marker", MEDIA_MARKER, "build_info", "tenon ", tenon_version()));
}
