/* POST /v1/completions: texts or token ids that are continued as they are. */
#include "server/dialects/openai.h"
#include "server/http/routes.h"

static json_int_t count_characters(struct text text)
{
    json_int_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += (text.data[i] & 0xC0) != 0x80;
    return count;
}

/* Tokens may share a spelling, and then the likeliest has it. */
static json_t *rivals_of(const json_t *token)
{
    json_t *rivals = pack("{}");
    const json_t *top = json_object_get(token, "top");
    for (size_t t = 0; t <= json_array_size(top); t++) {
        const json_t *rival = t < json_array_size(top) ? json_array_get(top, t) : token;
        const struct text text = text_in(json_object_get(rival, "token"));
        if (!json_object_getn(rivals, text.data, text.length))
            json_object_setn(rivals, text.data, text.length, json_object_get(rival, "logprob"));
    }
    return rivals;
}

/* The counter is the offset of the next token, or -1 before an echoed prompt's first, which nothing predicts. */
static json_t *columns_of_logprobs(struct answer *answer)
{
    json_t *columns = pack("{s:[], s:[], s:[], s:[]}", "tokens", "token_logprobs", "top_logprobs", "text_offset");
    json_t *tokens = take_tokens(answer);
    for (size_t i = 0; i < json_array_size(tokens); i++) {
        const json_t *token = json_array_get(tokens, i);
        const bool is_predicted = answer->counter >= 0;
        answer->counter += !is_predicted;
        add_item(json_object_get(columns, "tokens"), json_incref(json_object_get(token, "token")));
        add_item(json_object_get(columns, "token_logprobs"),
                 is_predicted ? json_incref(json_object_get(token, "logprob")) : json_null());
        add_item(json_object_get(columns, "top_logprobs"), is_predicted ? rivals_of(token) : json_null());
        add_item(json_object_get(columns, "text_offset"), json_integer(answer->counter));
        answer->counter += count_characters(text_in(json_object_get(token, "token")));
    }
    json_decref(tokens);
    return columns;
}

static void begin(struct answer *answer)
{
    answer->counter = field_is_true(answer->order.extras, "echo") ? -1 : 0;
}

static void send_text(struct answer *answer, json_t *text, bool is_final)
{
    json_t *logprobs = field_is_true(answer->order.request, "logprobs") ? columns_of_logprobs(answer) : json_null();
    add_choice(answer, "text_completion", "cmpl-", pack("{s:o, s:o}", "text", text, "logprobs", logprobs), is_final);
}

static void extend(struct answer *answer, const struct block *block, struct text piece)
{
    (void)block;
    send_text(answer, string_of(piece), false);
}

static void finish(struct answer *answer)
{
    if (!answer->order.is_streamed)
        begin(answer);
    send_text(answer, answer->order.is_streamed ? json_string("") : joined_text(answer, BLOCK_TEXT), true);
}

void openai_completions(struct exchange *exchange)
{
    static const struct dialect dialect = {.begin = begin, .extend = extend, .finish = finish};
    const json_t *body = exchange->body;
    struct order order = new_order(exchange);
    read_openai_settings(exchange, &order);
    refuse_unless_neutral(exchange, body, "suffix", 0);
    refuse_unless_neutral(exchange, body, "best_of", (double)order.repeats);

    json_t *prompt = required_field(exchange, body, "prompt", STRING | ARRAY);
    const json_t *first = json_array_get(prompt, 0);
    order.prompts = first && !json_is_integer(first) ? prompt : pool_json(&exchange->pool, pack("[O?]", prompt));
    if (json_array_size(order.prompts) * order.repeats > MOST_CHOICES)
        refuse(exchange, 400, "Send fewer.", "\"prompt\" and \"n\" ask for over %d answers", MOST_CHOICES);

    const bool echoes = flag_field(exchange, body, "echo", false);
    set_field(order.extras, "echo", json_boolean(echoes));
    const json_int_t rivals = count_field(exchange, body, "logprobs", 0, INT32_MAX, -1);
    if (rivals >= 0) {
        set_field(order.request, "logprobs", json_true());
        set_field(order.request, "prompt_logprobs", json_boolean(echoes));
        set_field(order.request, "top_logprobs", json_integer(rivals));
    }
    generate(exchange, order, &dialect);
}
