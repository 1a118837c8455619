/* From a host's inputs to checked ids, and room for their embeddings. */
#include "engine/embed/embed.h"

#include <string.h>

#include "engine/results.h"
#include "sdk/checked.h"
#include "sdk/os/memory.h"
#include "sdk/sized.h"

#define HEADER_REMEDY "see <tenon/embed.h>"
#define KNOWN_FLAGS (TENON_EMBED_UNNORMALIZED | TENON_EMBED_TRUNCATE | TENON_EMBED_CONTROL)

struct reading {
    tenon_context *context;
    tenon_embed_options options;
    tenon_embeddings *embeddings;
    tenon_bytes ids; /* of the input at hand */
    tenon_fault *fault;
};

static tenon_status read_options(struct reading *reading, const tenon_embed_options *given)
{
    tenon_embed_options *options = &reading->options;
    tenon_fault *fault = reading->fault;
    TENON_TRY(tenon_read_sized(options, sizeof *options, given, "tenon_embed_options", fault));
    if (reading->context->gives_logits)
        return tenon_fail(fault, TENON_ERR_INVALID, "create a context whose `output` is \"hidden\"",
                          "this context computes logits, but embeddings need hidden states");
    if (options->flags & ~(uint32_t)KNOWN_FLAGS)
        return tenon_fail(fault, TENON_ERR_INVALID, HEADER_REMEDY, "the flags 0x%x are unknown",
                          options->flags & ~(uint32_t)KNOWN_FLAGS);
    if (options->pooling > TENON_POOLING_NONE)
        return tenon_fail(fault, TENON_ERR_INVALID, HEADER_REMEDY, "there is no pooling %u", options->pooling);

    const uint32_t width = tenon_context_row_width(reading->context);
    if (options->dimensions > width)
        return tenon_fail(fault, TENON_ERR_INVALID, "ask for fewer",
                          "%u dimensions were asked for, but the model has %u", options->dimensions, width);
    if (options->dimensions == 0)
        options->dimensions = width;
    return embed_settle_pooling(reading->context->model->source, &options->pooling, fault);
}

static tenon_status read_ids(struct reading *reading, const tenon_embed_input *input)
{
    tenon_bytes_truncate(&reading->ids, 0);
    if (!input->text == !input->tokens)
        return tenon_fail(reading->fault, TENON_ERR_INVALID, HEADER_REMEDY, "it must have either text or tokens");
    if (input->tokens) {
        if (!tenon_bytes_append(&reading->ids, input->tokens, (size_t)input->token_count * sizeof *input->tokens))
            return tenon_fail_memory(reading->fault, "token ids");
        return TENON_OK;
    }
    const tenon_vocab *vocab = NULL;
    TENON_TRY(model_vocab(reading->context->model, &vocab, reading->fault));
    const struct encode_request request = {.text = input->text,
                                           .length = input->text_len,
                                           .match_control = reading->options.flags & TENON_EMBED_CONTROL,
                                           .add_bos = true};
    return tokenizer_encode(vocab->tokenizer, &request, &reading->ids, reading->fault);
}

/* Models that pool the last token were trained to sum a text up at its EOS. */
static tenon_status keep_final_eos(const struct reading *reading, int32_t *ids, size_t count, uint32_t kept)
{
    const tenon_vocab *vocab = NULL;
    const tenon_status status = model_vocab(reading->context->model, &vocab, reading->fault);
    if (status == TENON_OK && ids[count - 1] == tokenizer_eos(vocab->tokenizer))
        ids[kept - 1] = ids[count - 1];
    return status == TENON_ERR_NO_MEMORY ? status : TENON_OK;
}

static tenon_status fit_ids(const struct reading *reading, tenon_embedding *shown)
{
    int32_t *ids = (int32_t *)reading->ids.data;
    const size_t count = reading->ids.length / sizeof *ids;
    const uint32_t limit = tenon_context_length(reading->context);
    if (count == 0)
        return tenon_fail(reading->fault, TENON_ERR_INVALID, "give some text", "it is empty");
    if (count > limit && !(reading->options.flags & TENON_EMBED_TRUNCATE))
        return tenon_fail(reading->fault, TENON_ERR_LIMIT, "use a longer context (-c), or ask to truncate it",
                          "it has %zu tokens, but the context holds %u", count, limit);
    if (count > limit)
        TENON_TRY(keep_final_eos(reading, ids, count, limit));
    shown->tokens = (uint32_t)tenon_min(count, limit);
    shown->cut_tokens = (uint32_t)tenon_min(count - shown->tokens, UINT32_MAX);
    return context_check_tokens(reading->context, ids, shown->tokens, reading->fault);
}

static tenon_status read_input(struct reading *reading, const void *given, uint32_t stride, struct embedding *embedding)
{
    tenon_embed_input input;
    TENON_TRY(tenon_read_strided(&input, sizeof input, given, stride, "tenon_embed_input", reading->fault));
    TENON_TRY(read_ids(reading, &input));

    const tenon_embed_options *options = &reading->options;
    tenon_embedding *shown = &embedding->shown;
    *shown = (tenon_embedding){.size = sizeof *shown, .pooling = options->pooling, .dimensions = options->dimensions};
    TENON_TRY(fit_ids(reading, shown));
    shown->rows = options->pooling == TENON_POOLING_NONE ? shown->tokens : 1;

    tenon_arena *arena = &reading->embeddings->arena;
    int32_t *ids = tenon_arena_allocate(arena, shown->tokens, sizeof *ids);
    embedding->values = tenon_arena_allocate(arena, (uint64_t)shown->rows * shown->dimensions, sizeof(float));
    if (!ids || !embedding->values)
        return tenon_fail_memory(reading->fault, "its embedding");
    embedding->ids = memcpy(ids, reading->ids.data, shown->tokens * sizeof *ids);
    shown->values = embedding->values;
    return TENON_OK;
}

static tenon_status read_inputs(struct reading *reading, const tenon_embed_input *inputs, uint32_t count,
                                uint32_t stride)
{
    tenon_embeddings *embeddings = reading->embeddings;
    embeddings->list = tenon_arena_allocate(&embeddings->arena, count, sizeof *embeddings->list);
    if (!embeddings->list)
        return tenon_fail_memory(reading->fault, "embeddings");
    embeddings->count = count;
    for (uint32_t i = 0; i < count; i++) {
        const tenon_status status =
            read_input(reading, (const char *)inputs + (size_t)i * stride, stride, &embeddings->list[i]);
        if (status != TENON_OK) {
            tenon_fault_locate(reading->fault, "input %u of %u", i + 1, count);
            return status;
        }
    }
    return TENON_OK;
}

tenon_status tenon_embed(tenon_context *context, const tenon_embed_input *inputs, uint32_t input_count, uint32_t stride,
                         const tenon_embed_options *options, tenon_embeddings **embeddings, tenon_error **error)
{
    if (embeddings)
        *embeddings = NULL;
    if (!context || (!inputs && input_count > 0) || !embeddings)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    struct reading reading = {
        .context = context, .embeddings = tenon_allocate(1, sizeof **embeddings), .fault = &fault};
    tenon_status status =
        reading.embeddings ? read_options(&reading, options) : tenon_fail_memory(&fault, "embeddings");
    if (status == TENON_OK)
        status = read_inputs(&reading, inputs, input_count, stride);
    tenon_bytes_free(&reading.ids);
    if (status == TENON_OK)
        status = embed_compute(context, &reading.options, reading.embeddings, &fault);
    if (status == TENON_OK)
        *embeddings = reading.embeddings;
    else
        tenon_embeddings_free(reading.embeddings);
    return conclude(status, &fault, error);
}

const tenon_embedding *tenon_embeddings_get(const tenon_embeddings *embeddings, uint32_t input)
{
    return embeddings && input < embeddings->count ? &embeddings->list[input].shown : NULL;
}

void tenon_embeddings_free(tenon_embeddings *embeddings)
{
    if (!embeddings)
        return;
    tenon_arena_free(&embeddings->arena);
    tenon_free(embeddings);
}
