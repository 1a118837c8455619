/* POST /v1/embeddings, /api/embed and /api/embeddings. */
#include "common/clock.h"
#include "server/http/fields.h"
#include "server/http/routes.h"
#include "server/models/calls.h"

#define MOST_INPUTS 4096

/* For a text, an array of ids, or an array of either. */
static json_t *embedding_question(struct exchange *exchange, const char *name)
{
    json_t *input = required_field(exchange, exchange->body, name, STRING | ARRAY);
    const bool is_one = !json_is_array(input) || json_is_integer(json_array_get(input, 0));
    json_t *inputs = is_one ? pack("[O?]", input) : json_incref(input);
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        if (!json_is_string(json_array_get(inputs, i)) && !json_is_array(json_array_get(inputs, i)))
            refuse_field(exchange, name, "must hold strings, or arrays of token ids");
    }
    if (json_array_size(inputs) > MOST_INPUTS || json_array_size(inputs) == 0)
        refuse(exchange, 400, "Correct the request.", "the field \"%s\" must have from 1 to %d items", name,
               MOST_INPUTS);
    return pack("{s:s, s:o, s:I}", "ask", "embed", "inputs", inputs, "dimensions",
                count_field(exchange, exchange->body, "dimensions", 0, INT32_MAX, 0));
}

void openai_embeddings(struct exchange *exchange)
{
    const json_t *body = exchange->body;
    json_t *question = embedding_question(exchange, "input");
    const bool as_base64 = field_is(body, "encoding_format", "base64");
    if (field(exchange, body, "encoding_format", STRING) && !as_base64 && !field_is(body, "encoding_format", "float"))
        refuse_field(exchange, "encoding_format", "must be \"float\" or \"base64\"");
    set_field(question, "base64", json_boolean(as_base64));
    const json_t *result = ask_model(exchange, question);
    if (!result)
        return;
    const json_t *vectors = json_object_get(result, "vectors");
    json_t *data = pack("[]");
    for (size_t i = 0; i < json_array_size(vectors); i++)
        add_item(data, pack("{s:s, s:I, s:O}", "object", "embedding", "index", (json_int_t)i, "embedding",
                            json_array_get(vectors, i)));
    const json_int_t tokens = integer_field(result, "tokens");
    respond(exchange, pack("{s:s, s:s, s:o, s:{s:I, s:I}}", "object", "list", "model", string_field(body, "model"),
                           "data", data, "usage", "prompt_tokens", tokens, "total_tokens", tokens));
}

void ollama_embed(struct exchange *exchange)
{
    const double started = clock_seconds();
    const json_t *body = exchange->body;
    const json_t *input = field(exchange, body, "input", STRING | ARRAY);
    if (json_string_length(input) + json_array_size(input) == 0) {
        if (hold_model(exchange, requested_model(exchange)))
            respond(exchange, pack("{s:s, s:[]}", "model", string_field(body, "model"), "embeddings"));
        return;
    }
    json_t *question = embedding_question(exchange, "input");
    set_field(question, "truncate", json_boolean(flag_field(exchange, body, "truncate", true)));
    const json_t *result = ask_model(exchange, question);
    if (result)
        respond(exchange, pack("{s:s, s:O, s:I, s:I}", "model", string_field(body, "model"), "embeddings",
                               json_object_get(result, "vectors"), "prompt_eval_count", integer_field(result, "tokens"),
                               "total_duration", (json_int_t)(1e9 * (clock_seconds() - started))));
}

void ollama_embeddings(struct exchange *exchange)
{
    required_field(exchange, exchange->body, "prompt", STRING);
    json_t *question = embedding_question(exchange, "prompt");
    set_field(question, "unscaled", json_true());
    const json_t *result = ask_model(exchange, question);
    if (result)
        respond(exchange, pack("{s:O}", "embedding", json_array_get(json_object_get(result, "vectors"), 0)));
}
