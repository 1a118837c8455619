#include "text/sampler/sampler.h"

#include "sdk/os/entropy.h"
#include "sdk/os/memory.h"
#include "text/sampler/biases.h"
#include "text/sampler/draw.h"
#include "text/sampler/penalties.h"

#define GOLDEN_STEP UINT64_C(0x9E3779B97F4A7C15)

struct sampler {
    struct sampling sampling;
    uint32_t top_k; /* 1 if the settings leave no choice; 0 for all */
    uint64_t random_state;
    tenon_bytes biases;
    struct penalties penalties;
    struct candidates candidates;
};

static uint32_t effective_top_k(const struct sampling *sampling, uint32_t logit_count)
{
    if (sampling->temperature == 0 || sampling->top_p == 0)
        return 1;
    return sampling->top_k < logit_count ? sampling->top_k : 0;
}

static tenon_status start(struct sampler *sampler, const struct sampler_setup *setup, tenon_fault *fault)
{
    if (setup->logit_count == 0 || setup->logit_count > INT32_MAX)
        return tenon_fail(fault, TENON_ERR_INVALID, "use a model that predicts tokens", "cannot sample from %u logits",
                          setup->logit_count);
    TENON_TRY(sampling_read(setup->source, setup->request, &sampler->sampling, fault));
    TENON_TRY(biases_read(&sampler->biases, setup, fault));
    TENON_TRY(penalties_start(&sampler->penalties, &sampler->sampling, setup, fault));
    sampler->top_k = effective_top_k(&sampler->sampling, setup->logit_count);
    sampler->random_state = tenon_scramble(sampler->sampling.seed);
    if (!candidates_allocate(&sampler->candidates, setup->logit_count, sampler->top_k))
        return tenon_fail_memory(fault, "the sampler");
    return TENON_OK;
}

tenon_status sampler_create(const struct sampler_setup *setup, struct sampler **sampler, tenon_fault *fault)
{
    *sampler = tenon_allocate(1, sizeof **sampler);
    if (!*sampler)
        return tenon_fail_memory(fault, "the sampler");
    const tenon_status status = start(*sampler, setup, fault);
    if (status != TENON_OK) {
        sampler_free(*sampler);
        *sampler = NULL;
    }
    return status;
}

void sampler_free(struct sampler *sampler)
{
    if (!sampler)
        return;
    tenon_bytes_free(&sampler->biases);
    penalties_free(&sampler->penalties);
    candidates_free(&sampler->candidates);
    tenon_free(sampler);
}

static tenon_status draw(struct sampler *sampler, int32_t *token, tenon_fault *fault)
{
    struct candidates *candidates = &sampler->candidates;
    sampler->random_state += GOLDEN_STEP;
    const uint64_t random_bits = tenon_scramble(sampler->random_state);
    const uint32_t place = sampler->top_k == 1 ? 0 : draw_candidate(candidates, &sampler->sampling, random_bits);
    *token = candidates_id(candidates, place);
    return penalties_record(&sampler->penalties, *token, fault);
}

tenon_status sampler_choose(struct sampler *sampler, const float *logits, const uint64_t *allowed, int32_t *token,
                            tenon_fault *fault)
{
    struct candidates *candidates = &sampler->candidates;
    candidates_load(candidates, logits, allowed);
    biases_apply(&sampler->biases, candidates->logits);
    TENON_TRY(penalties_apply(&sampler->penalties, candidates->logits, fault));
    candidates_find_peaks(candidates);
    if (candidates->best == -INFINITY)
        return tenon_fail(fault, TENON_ERR_INVALID, "ban fewer tokens, or loosen the grammar",
                          "no token can come next: \"logit_bias\" and the grammar forbid them all");

    if (sampler->top_k > 0)
        candidates_keep_top_k(candidates, sampler->top_k);
    return draw(sampler, token, fault);
}

bool sampler_takes_shortlist(const struct sampler *sampler)
{
    const bool changes_logits = sampler->biases.length > 0 || sampler->penalties.tallies;
    return !changes_logits && sampler->top_k > 0 && sampler->top_k <= SHORTLIST_LENGTH;
}

tenon_status sampler_choose_from(struct sampler *sampler, const struct shortlist *shortlist, int32_t *token,
                                 tenon_fault *fault)
{
    candidates_load_shortlist(&sampler->candidates, shortlist, sampler->top_k);
    return draw(sampler, token, fault);
}
