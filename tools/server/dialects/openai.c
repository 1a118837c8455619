#include "server/dialects/openai.h"

#include <tenon/reply.h>

#include "server/generation/settings.h"

#define MOST_REPEATS 128

void read_openai_settings(struct exchange *exchange, struct order *order)
{
    const json_t *body = exchange->body;
    order->repeats = (size_t)count_field(exchange, body, "n", 1, MOST_REPEATS, 1);
    flag_field(exchange, field(exchange, body, "stream_options", OBJECT), "include_usage", false);
    copy_settings(exchange, body, order->request);
    copy_max_tokens(exchange, body, "n_predict", order->request);
    copy_max_tokens(exchange, body, "max_tokens", order->request);
    copy_max_tokens(exchange, body, "max_completion_tokens", order->request);

    /* llama-server puts a schema beside the type "json_object". */
    const json_t *format = field(exchange, body, "response_format", OBJECT);
    json_t *schema = field(exchange, format, "schema", OBJECT);
    if (schema)
        set_schema(order->request, schema);
    else
        copy_field(exchange, body, "response_format", OBJECT, order->request, "response_format");
}

const char *openai_finish_reason(const struct answer *answer)
{
    return was_cut_short(answer) ? "length" : finish_of(answer) == TENON_FINISH_TOOL_CALLS ? "tool_calls" : "stop";
}

static json_t *envelope(const struct answer *answer, const char *object, const char *id_prefix, json_t *choices)
{
    return pack("{s:s+, s:s, s:I, s:O, s:s+, s:o}", "id", id_prefix, answer->id, "object", object, "created",
                answer->created, "model", answer->model, "system_fingerprint", "tenon-", tenon_version(), "choices",
                choices);
}

static json_t *usage_of(const struct answer *answer)
{
    const struct usage *usage = &answer->usage;
    return pack("{s:I, s:I, s:I, s:{s:I}, s:{s:I}}", "prompt_tokens", usage->prompt_tokens, "completion_tokens",
                usage->generated_tokens, "total_tokens", usage->prompt_tokens + usage->generated_tokens,
                "prompt_tokens_details", "cached_tokens", usage->cached_tokens, "completion_tokens_details",
                "reasoning_tokens", usage->reasoning_tokens);
}

void add_choice(struct answer *answer, const char *object, const char *id_prefix, json_t *choice, bool is_final)
{
    struct exchange *exchange = answer->exchange;
    const bool is_streamed = answer->order.is_streamed;
    const bool is_end = is_final && is_last_choice(answer);
    set_field(choice, "index", json_integer((json_int_t)answer->choice));
    set_field(choice, "finish_reason", is_final ? json_string(openai_finish_reason(answer)) : json_null());
    if (is_streamed) {
        json_t *chunk = envelope(answer, object, id_prefix, pack("[o]", choice));
        if (is_end)
            set_field(chunk, "timings", timings_of(answer));
        stream_json(exchange, NULL, chunk);
    } else {
        add_item(answer->choices, choice);
    }
    if (!is_end)
        return;

    json_t *last = envelope(answer, object, id_prefix, json_incref(answer->choices));
    set_field(last, "usage", usage_of(answer));
    set_field(last, "timings", timings_of(answer));
    if (!is_streamed)
        respond(exchange, last);
    else if (field_is_true(json_object_get(exchange->body, "stream_options"), "include_usage"))
        stream_json(exchange, NULL, last);
    else
        json_decref(last);
    if (is_streamed)
        buffer_print(&exchange->output, "data: [DONE]\n\n");
}

static json_t *logprob_of(const json_t *token)
{
    return pack("{s:O, s:O, s:O, s:O}", "id", json_object_get(token, "id"), "token", json_object_get(token, "token"),
                "logprob", json_object_get(token, "logprob"), "bytes", json_object_get(token, "bytes"));
}

json_t *take_logprobs(struct answer *answer)
{
    json_t *tokens = take_tokens(answer);
    for (size_t i = 0; i < json_array_size(tokens); i++) {
        const json_t *token = json_array_get(tokens, i);
        const json_t *top = json_object_get(token, "top");
        json_t *rivals = pack("[]");
        for (size_t t = 0; t < json_array_size(top); t++)
            add_item(rivals, logprob_of(json_array_get(top, t)));
        json_t *entry = logprob_of(token);
        set_field(entry, "top_logprobs", rivals);
        json_array_set_new(tokens, i, entry);
    }
    return tokens;
}
