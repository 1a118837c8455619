#include "text/sampler/penalties.h"

#include <math.h>

#include "sdk/checked.h"
#include "sdk/os/memory.h"
#include "text/sampler/blocks.h"

struct tokens {
    const int32_t *ids;
    size_t count;
};

static size_t history_length(const struct penalties *penalties)
{
    return penalties->history.length / sizeof(int32_t);
}

static struct tokens latest(const struct penalties *penalties, size_t most)
{
    const size_t count = tenon_min(most, history_length(penalties));
    if (count == 0)
        return (struct tokens){0};
    return (struct tokens){(const int32_t *)penalties->history.data + history_length(penalties) - count, count};
}

static size_t repeat_window(const struct sampling *sampling)
{
    return sampling->repeat_penalty != 1 ? sampling->repeat_last_n : 0;
}

static size_t dry_window(const struct sampling *sampling)
{
    return sampling->dry_multiplier != 0 ? sampling->dry_penalty_last_n : 0;
}

static bool counts_the_reply(const struct sampling *sampling)
{
    return sampling->presence_penalty != 0 || sampling->frequency_penalty != 0;
}

tenon_status penalties_start(struct penalties *penalties, const struct sampling *sampling,
                             const struct sampler_setup *setup, tenon_fault *fault)
{
    penalties->sampling = sampling;
    TENON_TRY(breakers_read(&penalties->breakers, setup, fault));
    const size_t window = tenon_max(repeat_window(sampling), dry_window(sampling));
    if (window == 0 && !counts_the_reply(sampling))
        return TENON_OK;

    penalties->tallies = tenon_allocate(setup->logit_count, sizeof *penalties->tallies);
    if (!penalties->tallies)
        return tenon_fail_memory(fault, "the sampler");
    for (size_t i = setup->prompt_count - tenon_min(window, setup->prompt_count); i < setup->prompt_count; i++) {
        if ((uint32_t)setup->prompt[i] >= setup->logit_count)
            return tenon_fail(fault, TENON_ERR_INVALID, "use the ids of this model's vocabulary",
                              "the prompt has token %d, but the model has %u tokens", setup->prompt[i],
                              setup->logit_count);
        TENON_TRY(penalties_record(penalties, setup->prompt[i], fault));
    }
    penalties->reply_start = history_length(penalties);
    return TENON_OK;
}

void penalties_free(struct penalties *penalties)
{
    tenon_bytes_free(&penalties->history);
    tenon_free(penalties->tallies);
    breakers_free(&penalties->breakers);
    tenon_bytes_free(&penalties->matches);
}

tenon_status penalties_record(struct penalties *penalties, int32_t token, tenon_fault *fault)
{
    if (!penalties->tallies)
        return TENON_OK;
    if (!tenon_bytes_append(&penalties->history, &token, sizeof token))
        return tenon_fail_memory(fault, "the sampler");
    return dry_window(penalties->sampling) > 0 ? breakers_record(&penalties->breakers, token, fault) : TENON_OK;
}

static void tally(struct penalties *penalties, struct tokens tokens)
{
    for (size_t i = 0; i < tokens.count; i++)
        penalties->tallies[tokens.ids[i]]++;
}

/* Clears the tally, so a token that comes again is not penalised again. */
static uint32_t take_tally(struct penalties *penalties, int32_t id)
{
    const uint32_t taken = penalties->tallies[id];
    penalties->tallies[id] = 0;
    return taken;
}

static void penalise_repeats(struct penalties *penalties, float *logits)
{
    const double penalty = penalties->sampling->repeat_penalty;
    const struct tokens window = latest(penalties, repeat_window(penalties->sampling));
    tally(penalties, window);
    for (size_t i = 0; i < window.count; i++) {
        float *logit = &logits[window.ids[i]];
        if (take_tally(penalties, window.ids[i]) > 0 && *logit > -INFINITY)
            *logit = nearest_finite(*logit > 0 ? *logit / penalty : *logit * penalty);
    }
}

static void penalise_the_reply(struct penalties *penalties, float *logits)
{
    const struct sampling *sampling = penalties->sampling;
    const struct tokens reply = latest(penalties, history_length(penalties) - penalties->reply_start);
    tally(penalties, reply);
    for (size_t i = 0; i < reply.count; i++) {
        const int32_t id = reply.ids[i];
        const double times = take_tally(penalties, id);
        if (times > 0)
            logits[id] = shifted_logit(logits[id], -(sampling->presence_penalty + times * sampling->frequency_penalty));
    }
}

/* Sets `matches[back]` to the number of tokens in which the window's end agrees with what ended `back` tokens
 * earlier. This is the Z algorithm, backwards: inside a match that is known, the answers repeat earlier ones. */
static void measure_matches(struct tokens window, uint32_t *matches)
{
    const int32_t *last = window.ids + window.count - 1;
    size_t known_start = 0;
    size_t known_end = 0;
    for (size_t back = 1; back < window.count; back++) {
        size_t length = back < known_end ? tenon_min(matches[back - known_start], known_end - back) : 0;
        while (back + length < window.count && *(last - length) == *(last - back - length))
            length++;
        matches[back] = (uint32_t)length;
        if (back + length > known_end) {
            known_start = back;
            known_end = back + length;
        }
    }
}

/* DRY: a token that would lengthen a repeated run is penalised by the length of the longest such run. */
static tenon_status penalise_runs(struct penalties *penalties, float *logits, tenon_fault *fault)
{
    const struct sampling *sampling = penalties->sampling;
    const struct tokens window = latest(penalties, dry_window(sampling));
    const uint32_t allowed = sampling->dry_allowed_length;
    const size_t unbroken = penalties->breakers.unbroken_tokens;
    if (window.count <= allowed || unbroken < allowed)
        return TENON_OK;
    tenon_bytes_truncate(&penalties->matches, 0);
    uint32_t *matches = tenon_bytes_extend(&penalties->matches, window.count * sizeof *matches);
    if (!matches)
        return tenon_fail_memory(fault, "the sampler");
    measure_matches(window, matches);

    /* A tally is 1 more than the run's excess over the allowed length. */
    const int32_t *end = window.ids + window.count;
    for (size_t back = 1; back < window.count; back++) {
        if (matches[back] >= allowed) {
            uint32_t *longest = &penalties->tallies[*(end - back)];
            *longest = (uint32_t)tenon_max(*longest, tenon_min(matches[back], unbroken) - allowed + 1);
        }
    }
    tenon_status status = TENON_OK;
    for (size_t back = 1; back < window.count; back++) {
        const int32_t id = *(end - back);
        const uint32_t longest = matches[back] >= allowed ? take_tally(penalties, id) : 0;
        if (longest == 0 || status != TENON_OK)
            continue;
        bool breaks = false;
        status = breakers_find_in_token(&penalties->breakers, id, &breaks, fault);
        const double penalty = sampling->dry_multiplier * pow(sampling->dry_base, longest - 1);
        if (!breaks)
            logits[id] = shifted_logit(logits[id], -fmin(penalty, FLT_MAX));
    }
    return status;
}

tenon_status penalties_apply(struct penalties *penalties, float *logits, tenon_fault *fault)
{
    penalise_repeats(penalties, logits);
    if (counts_the_reply(penalties->sampling))
        penalise_the_reply(penalties, logits);
    return penalise_runs(penalties, logits, fault);
}
