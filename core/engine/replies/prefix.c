#include "engine/replies/prefix.h"

#include "sdk/checked.h"
#include "state/rewind.h"

/* A checkpoint may cost a step, which is worth about as much as this many tokens of a prompt. */
#define LEAST_BRANCH_GAIN 16

static uint32_t shared_length(const struct sequence *sequence, const int32_t *ids, uint32_t count)
{
    const uint32_t most = (uint32_t)tenon_min(count, sequence->length);
    uint32_t length = 0;
    while (length < most && sequence->tokens[length] == ids[length])
        length++;
    return length;
}

/* A few of an image's ids could agree by chance, so it is reused whole or not at all. */
static uint32_t outside_images(const struct chat_prompt *prompt, uint32_t length)
{
    const struct image_span *image = chat_prompt_next_image(prompt, length);
    return image && image->start < length ? image->start : length;
}

static uint32_t reusable_length(const struct sequences *sequences, const struct sequence *sequence,
                                const struct chat_prompt *prompt, uint32_t shared)
{
    uint32_t length = sequence_reachable_length(sequences, sequence, shared);
    while (outside_images(prompt, length) < length)
        length = sequence_reachable_length(sequences, sequence, outside_images(prompt, length));
    return length;
}

static uint64_t recency(const struct sequence *sequence)
{
    return sequence->length > 0 ? sequence->last_used : 0;
}

/* The conversation's own sequence, if it is free. Otherwise the one that has lain unused for longest, since a prefix
 * can be shared from wherever it is. */
static struct sequence *choose_sequence(struct sequences *sequences, const struct chat_prompt *prompt)
{
    struct sequence *continued = NULL;
    struct sequence *stalest = NULL;
    uint32_t longest = 0;
    for (uint32_t s = 0; s < sequences->count; s++) {
        struct sequence *sequence = &sequences->list[s];
        if (sequence->claimed)
            continue;
        const uint32_t shared = shared_length(sequence, prompt->ids, prompt->count);
        const uint32_t history = sequence->history_length ? sequence->history_length : sequence->length;
        if (shared >= history && shared > longest) {
            continued = sequence;
            longest = shared;
        }
        if (!stalest || recency(sequence) < recency(stalest))
            stalest = sequence;
    }
    return continued ? continued : stalest;
}

bool prefix_claim(struct sequences *sequences, struct job *job)
{
    job->sequence = choose_sequence(sequences, &job->generation.prompt);
    if (!job->sequence)
        return false;
    job->sequence->claimed = true;
    job->generation.totals.sequence = (uint32_t)(job->sequence - sequences->list);
    prefix_reuse(sequences, job);
    return true;
}

void prefix_reuse(struct sequences *sequences, struct job *job)
{
    struct generation *generation = &job->generation;
    const struct chat_prompt *prompt = &generation->prompt;

    /* The last token is always computed, since its logits are needed. */
    const uint32_t most = generation->settings.reuses_prefix ? prompt->count - 1 : 0;
    const struct sequence *source = job->sequence;
    uint32_t reused = 0;
    for (uint32_t s = 0; s < sequences->count; s++) {
        const struct sequence *sequence = &sequences->list[s];
        const uint32_t shared = outside_images(prompt, shared_length(sequence, prompt->ids, most));
        const uint32_t reachable = reusable_length(sequences, sequence, prompt, shared);
        if (reachable > reused || (reachable == reused && sequence == job->sequence)) {
            source = sequence;
            reused = reachable;
        }
        job->branch_length = (uint32_t)tenon_max(job->branch_length, shared);
    }
    if (job->branch_length < reused + LEAST_BRANCH_GAIN ||
        job->branch_length + LEAST_BRANCH_GAIN > prompt->history_tokens)
        job->branch_length = 0;

    sequence_share(sequences, job->sequence, source);
    sequence_truncate(sequences, job->sequence, reused);
    job->sequence->history_length = prompt->history_tokens;
    generation->totals.cached_tokens = reused;
    prefix_keep(sequences, job, 0);
}

uint32_t prefix_step_limit(const struct sequences *sequences, const struct job *job)
{
    const struct chat_prompt *prompt = &job->generation.prompt;
    const uint32_t length = job->sequence->length;
    const struct image_span *image = chat_prompt_next_image(prompt, length);
    const uint32_t end = image ? (uint32_t)tenon_max(image->start, length) : prompt->count;
    if (sequences->recurrent && sequences->most_checkpoints > 0) {
        if (length < job->branch_length)
            return (uint32_t)tenon_min(job->branch_length, end);
        if (length < prompt->history_tokens)
            return (uint32_t)tenon_min(prompt->history_tokens, end);
    }
    return end;
}

void prefix_keep(struct sequences *sequences, const struct job *job, uint32_t earlier_length)
{
    const struct chat_prompt *prompt = &job->generation.prompt;
    if (job->branch_length > earlier_length)
        sequence_checkpoint(sequences, job->sequence, job->branch_length, CHECKPOINT_BRANCH);
    if (prompt->history_tokens > earlier_length)
        sequence_checkpoint(sequences, job->sequence, prompt->history_tokens,
                            prompt->ends_with_user ? CHECKPOINT_QUESTION : CHECKPOINT_PROMPT);
}
