/* Embeddings, as numbers or as base64 of little-endian floats. */
#include <poll.h>

#include <openssl/evp.h>

#include "server/worker/worker.h"

static int32_t is_abandoned(void *user, uint64_t done_tokens, uint64_t total_tokens)
{
    (void)done_tokens;
    (void)total_tokens;
    const struct question *question = user;
    return poll(&(struct pollfd){.fd = question->channel.socket, .events = POLLRDHUP}, 1, 0) > 0;
}

static json_t *encoded(const tenon_embedding *embedding, bool as_base64, struct pool *pool)
{
    const size_t count = (size_t)embedding->rows * embedding->dimensions;
    if (as_base64) {
        unsigned char *digits = pool_allocate(pool, 2 * count * sizeof(float) + 4, 1);
        EVP_EncodeBlock(digits, (const unsigned char *)embedding->values, (int)(count * sizeof(float)));
        return json_string((char *)digits);
    }
    json_t *numbers = pack("[]");
    for (size_t i = 0; i < count; i++)
        add_item(numbers, json_real(embedding->values[i]));
    return numbers;
}

static void send_embeddings(struct question *question, const tenon_embeddings *embeddings, uint32_t count)
{
    json_t *vectors = pack("[]");
    json_int_t tokens = 0;
    for (uint32_t i = 0; i < count; i++) {
        const tenon_embedding *embedding = tenon_embeddings_get(embeddings, i);
        add_item(vectors, encoded(embedding, field_is_true(question->message, "base64"), &question->pool));
        tokens += embedding->tokens;
    }
    channel_send(&question->channel, pack("{s:o, s:I}", "vectors", vectors, "tokens", tokens));
}

void answer_embed(struct question *question)
{
    struct worker *worker = question->worker;
    const json_t *message = question->message;
    const json_t *given = json_object_get(message, "inputs");
    const uint32_t count = (uint32_t)json_array_size(given);
    tenon_embed_input *inputs = pool_allocate(&question->pool, count, sizeof *inputs);
    for (uint32_t i = 0; i < count; i++) {
        const json_t *input = json_array_get(given, i);
        inputs[i] = (tenon_embed_input){.size = sizeof *inputs,
                                        .text = json_string_value(input),
                                        .text_len = json_string_length(input),
                                        .token_count = (uint32_t)json_array_size(input)};
        if (json_is_array(input))
            inputs[i].tokens = ids_in(question, input);
        if (json_is_array(input) && !inputs[i].tokens)
            return;
    }
    const tenon_embed_options options = {.size = sizeof options,
                                         .pooling = worker->pooling,
                                         .dimensions = (uint32_t)integer_field(message, "dimensions"),
                                         .flags = (field_is_true(message, "truncate") ? TENON_EMBED_TRUNCATE : 0) |
                                                  (field_is_true(message, "unscaled") ? TENON_EMBED_UNNORMALIZED : 0),
                                         .progress = is_abandoned,
                                         .progress_user = question};
    if (!passes(question, make_embedder(worker, &question->error)))
        return;
    tenon_embeddings *embeddings = NULL;
    pthread_mutex_lock(&worker->embedder_lock);
    const tenon_status status =
        tenon_embed(worker->embedder, inputs, count, sizeof *inputs, &options, &embeddings, &question->error);
    pthread_mutex_unlock(&worker->embedder_lock);
    if (passes(question, status))
        send_embeddings(question, embeddings, count);
    tenon_embeddings_free(embeddings);
}
