/* Choosing the next token from a row of logits. */
#ifndef TENON_CORE_TEXT_SAMPLER_H
#define TENON_CORE_TEXT_SAMPLER_H

#include <tenon/plugin/source.h>

/* On its way out: text/sampler/sampler.h has these names now. */
#define sampler_create old_sampler_create
#define sampler_free old_sampler_free
#define sampler_choose old_sampler_choose

/* Applied in this order, as transformers does: temperature, top-k, top-p, min-p. */
struct sampling {
    float temperature; /* 0: always the best token */
    uint32_t top_k;    /* 0: off */
    float top_p;       /* 1: off */
    float min_p;       /* 0: off */
    uint64_t seed;
};

/* What the file recommends under "general.sampling." or "generation.", the usual values where it is silent, and a
 * fresh seed. */
struct sampling sampling_defaults(const tenon_source *source);

struct sampler;

/* Refuses settings out of range, by their names in a request. */
tenon_status sampler_create(const struct sampling *sampling, uint32_t logit_count, struct sampler **sampler,
                            tenon_fault *fault);

/* Accepts NULL. */
void sampler_free(struct sampler *sampler);

/* The logits are finite or minus infinity. Allocates nothing. */
int32_t sampler_choose(struct sampler *sampler, const float *logits);

#endif
