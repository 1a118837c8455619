/* Hidden states, pooled as they come. Inputs go in groups: several that fit in one step, or a long one alone. The
 * context's other callers get their turns between groups, and the model's other contexts between steps. */
#include <math.h>
#include <string.h>

#include "engine/embed/embed.h"
#include "sdk/checked.h"
#include "sdk/os/memory.h"

struct work {
    tenon_context *context;
    const tenon_embed_options *options;
    uint32_t width;
    uint32_t step_tokens;
    float *states; /* of one step */
    double *sum;   /* of the states that the vector at hand has so far */
    uint64_t done_tokens;
    uint64_t total_tokens;
};

/* Nothing that follows the first token can change its state. */
static uint32_t tokens_to_compute(const struct embedding *embedding)
{
    return embedding->shown.pooling == TENON_POOLING_FIRST ? 1 : embedding->shown.tokens;
}

/* An input's share of the step that begins at its token `start`. */
static tenon_run piece_of(const struct work *work, const struct embedding *embedding, uint32_t start)
{
    const uint32_t left = tokens_to_compute(embedding) - start;
    const uint32_t count = (uint32_t)tenon_min(left, work->step_tokens);
    const bool wants_only_last = embedding->shown.pooling == TENON_POOLING_LAST;
    return (tenon_run){
        .tokens = embedding->ids + start, .token_count = count, .logit_rows = wants_only_last ? count == left : count};
}

/* Stores the mean of the `count` states that were summed, and starts afresh. */
static void finish_vector(struct work *work, uint32_t count, float *vector)
{
    const uint32_t dimensions = work->options->dimensions;
    double squares = 0;
    for (uint32_t i = 0; i < dimensions; i++)
        squares += work->sum[i] * work->sum[i];
    const bool normalizes = !(work->options->flags & TENON_EMBED_UNNORMALIZED) && squares > 0;
    const double divisor = normalizes ? sqrt(squares) : count;
    for (uint32_t i = 0; i < dimensions; i++)
        vector[i] = (float)(work->sum[i] / divisor);
    memset(work->sum, 0, dimensions * sizeof *work->sum);
}

static void pool_state(struct work *work, struct embedding *embedding, uint32_t position, const float *state)
{
    const tenon_embedding *shown = &embedding->shown;
    for (uint32_t i = 0; i < shown->dimensions; i++)
        work->sum[i] += state[i];
    if (shown->pooling == TENON_POOLING_NONE)
        finish_vector(work, 1, embedding->values + (size_t)position * shown->dimensions);
    else if (shown->pooling != TENON_POOLING_MEAN)
        finish_vector(work, 1, embedding->values);
    else if (position + 1 == shown->tokens)
        finish_vector(work, shown->tokens, embedding->values);
}

static tenon_status compute_step(struct work *work, struct embedding *group, uint32_t count, uint32_t start,
                                 tenon_fault *fault)
{
    tenon_run *runs = work->context->runs;
    float *state = work->states;
    for (uint32_t i = 0; i < count; i++) {
        runs[i] = piece_of(work, &group[i], start);
        runs[i].sequence = i;
        runs[i].logits = state;
        state += (size_t)runs[i].logit_rows * work->width;
    }
    for (bool finished = false; !finished;)
        TENON_TRY(context_step(work->context, runs, count, &finished, fault));

    state = work->states;
    for (uint32_t i = 0; i < count; i++) {
        const tenon_run piece = piece_of(work, &group[i], start);
        const uint32_t end = start + piece.token_count;
        for (uint32_t position = end - piece.logit_rows; position < end; position++, state += work->width)
            pool_state(work, &group[i], position, state);
        work->done_tokens += piece.token_count;
    }
    const tenon_embed_options *options = work->options;
    if (options->progress && options->progress(options->progress_user, work->done_tokens, work->total_tokens) != 0)
        return tenon_fail(fault, TENON_ERR_CANCELLED, "embed the inputs again", "the embedding was cancelled");
    return TENON_OK;
}

static tenon_status compute_group(struct work *work, struct embedding *group, uint32_t count, tenon_fault *fault)
{
    struct sequences *sequences = &work->context->sequences;
    for (uint32_t i = 0; i < count; i++)
        sequence_truncate(sequences, &sequences->list[i], 0);
    for (uint32_t start = 0; start < tokens_to_compute(&group[0]); start += work->step_tokens) {
        if (start > 0)
            context_yield(work->context);
        TENON_TRY(compute_step(work, group, count, start, fault));
    }
    return TENON_OK;
}

static uint32_t group_size(const struct work *work, const struct embedding *list, uint32_t count)
{
    const uint64_t most = tenon_min(count, work->context->plan.capacity.sequences);
    uint32_t tokens = tokens_to_compute(&list[0]);
    uint32_t size = 1;
    for (; size < most && tokens + tokens_to_compute(&list[size]) <= work->step_tokens; size++)
        tokens += tokens_to_compute(&list[size]);
    return size;
}

static tenon_status compute_groups(struct work *work, tenon_embeddings *embeddings, tenon_fault *fault)
{
    tenon_status status = TENON_OK;
    for (uint32_t done = 0, size = 0; done < embeddings->count && status == TENON_OK; done += size) {
        size = group_size(work, embeddings->list + done, embeddings->count - done);
        TENON_TRY(context_enter(work->context, fault));
        status = compute_group(work, embeddings->list + done, size, fault);
        context_unlock(work->context);
    }
    return status;
}

tenon_status embed_compute(tenon_context *context, const tenon_embed_options *options, tenon_embeddings *embeddings,
                           tenon_fault *fault)
{
    struct work work = {.context = context,
                        .options = options,
                        .width = tenon_context_row_width(context),
                        .step_tokens = context->plan.capacity.step_tokens};
    for (uint32_t i = 0; i < embeddings->count; i++)
        work.total_tokens += tokens_to_compute(&embeddings->list[i]);
    work.states = tenon_allocate(tenon_min(work.total_tokens, work.step_tokens) * work.width, sizeof *work.states);
    work.sum = tenon_allocate(options->dimensions, sizeof *work.sum);
    const tenon_status status =
        work.states && work.sum ? compute_groups(&work, embeddings, fault) : tenon_fail_memory(fault, "hidden states");
    tenon_free(work.states);
    tenon_free(work.sum);
    return status;
}
