/* Questions about tokens and prompts, which compute nothing. */
#include "server/worker/worker.h"

json_t *tokenized(struct question *question, struct text text, uint32_t flags)
{
    const tenon_vocab *vocab = question->worker->vocab;
    uint64_t count = 0;
    tenon_tokenize(vocab, text.data, text.length, flags, NULL, 0, &count, NULL);
    int32_t *ids = pool_allocate(&question->pool, count, sizeof *ids);
    if (!passes(question, tenon_tokenize(vocab, text.data, text.length, flags, ids, count, &count, &question->error)))
        return NULL;
    json_t *array = pack("[]");
    for (uint64_t i = 0; i < count; i++)
        add_item(array, json_integer(ids[i]));
    return array;
}

int32_t *ids_in(struct question *question, const json_t *array)
{
    int32_t *ids = pool_allocate(&question->pool, json_array_size(array), sizeof *ids);
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *id = json_array_get(array, i);
        ids[i] = (int32_t)json_integer_value(id);
        if (!json_is_integer(id) || ids[i] != json_integer_value(id)) {
            send_error(&question->channel, TENON_ERR_INVALID,
                       pool_format(&question->pool, "item %zu of the tokens is not a token's id", i),
                       "Send whole numbers.");
            return NULL;
        }
    }
    return ids;
}

json_t *describe_token(const tenon_vocab *vocab, int32_t id)
{
    tenon_text *text = NULL;
    const bool has_text =
        tenon_detokenize(vocab, &id, 1, TENON_TEXT_CONTROL | TENON_TEXT_CONTINUATION, &text, NULL) == TENON_OK;
    const struct text piece = has_text ? (struct text){tenon_text_data(text), tenon_text_length(text)} : text_of("");
    json_t *bytes = pack("[]");
    for (size_t i = 0; i < piece.length; i++)
        add_item(bytes, json_integer((unsigned char)piece.data[i]));
    json_t *token = pack("{s:i, s:o, s:o}", "id", id, "token", string_of(piece), "bytes", bytes);
    tenon_text_free(text);
    return token;
}

/* A piece that is part of a character is given as its bytes. */
static json_t *with_piece(const tenon_vocab *vocab, const json_t *id)
{
    json_t *token = describe_token(vocab, (int32_t)json_integer_value(id));
    const bool is_text =
        json_string_length(json_object_get(token, "token")) == json_array_size(json_object_get(token, "bytes"));
    json_t *pair = pack("{s:O, s:O}", "id", id, "piece", json_object_get(token, is_text ? "token" : "bytes"));
    json_decref(token);
    return pair;
}

void answer_tokenize(struct question *question)
{
    const json_t *message = question->message;
    const uint32_t flags = (field_is_true(message, "control") ? TENON_TEXT_CONTROL : 0) |
                           (field_is_true(message, "bos") ? TENON_TEXT_ADD_BOS : 0);
    json_t *tokens = tokenized(question, text_in(json_object_get(message, "text")), flags);
    for (size_t i = 0; field_is_true(message, "pieces") && i < json_array_size(tokens); i++)
        json_array_set_new(tokens, i, with_piece(question->worker->vocab, json_array_get(tokens, i)));
    if (tokens)
        channel_send(&question->channel, pack("{s:o}", "tokens", tokens));
}

json_t *detokenized(struct question *question, const json_t *tokens)
{
    const int32_t *ids = ids_in(question, tokens);
    tenon_text *text = NULL;
    if (!ids || !passes(question, tenon_detokenize(question->worker->vocab, ids, json_array_size(tokens),
                                                   TENON_TEXT_CONTROL, &text, &question->error)))
        return NULL;
    json_t *string = string_of((struct text){tenon_text_data(text), tenon_text_length(text)});
    tenon_text_free(text);
    return string;
}

void answer_detokenize(struct question *question)
{
    json_t *text = detokenized(question, json_object_get(question->message, "tokens"));
    if (text)
        channel_send(&question->channel, pack("{s:o}", "content", text));
}

struct text request_text(struct question *question, const json_t *request)
{
    struct buffer text = {0};
    buffer_append_json(&text, request);
    pool_keep(&question->pool, text.data);
    return buffer_text(&text);
}

json_t *preview(struct question *question, const json_t *request)
{
    const struct text text = request_text(question, request);
    tenon_text *report = NULL;
    if (!passes(question,
                tenon_preview_prompt(question->worker->vocab, text.data, text.length, &report, &question->error)))
        return NULL;
    return pool_json(&question->pool, parsed_report(report));
}

/* The template gets no images here, so each adds its tokens and its two markers. */
void answer_preview(struct question *question)
{
    json_t *request = json_object_get(question->message, "request");
    const json_t *messages = json_object_get(request, "messages");
    for (size_t m = 0; m < json_array_size(messages); m++) {
        json_t *parts = json_object_get(json_array_get(messages, m), "content");
        for (size_t p = 0; p < json_array_size(parts); p++) {
            if (field_is(json_array_get(parts, p), "type", "image"))
                json_array_set_new(parts, p, pack("{s:s, s:s}", "type", "text", "text", ""));
        }
    }
    struct pictures pictures = {0};
    const json_t *prompt = decode_pictures(question, &pictures) ? preview(question, request) : NULL;
    json_int_t count = (json_int_t)json_array_size(json_object_get(prompt, "tokens"));
    for (uint32_t i = 0; i < pictures.count; i++)
        count += tenon_image_tokens(pictures.list[i]) + 2;
    free_pictures(&pictures);
    if (prompt)
        channel_send(&question->channel, pack("{s:O?, s:I}", "text", json_object_get(prompt, "text"), "count", count));
}
