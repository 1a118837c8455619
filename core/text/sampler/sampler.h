/* Choosing the next token from a row of logits, as a request asks (docs/sampling.md). */
#ifndef TENON_CORE_TEXT_SAMPLER_SAMPLER_H
#define TENON_CORE_TEXT_SAMPLER_SAMPLER_H

#include <jansson.h>

#include "text/sampler/shortlist.h"
#include "text/tokenizer/tokenizer.h"

/* The fields of a request that the sampler reads, and then NULL. */
extern const char *const sampler_fields[];

struct sampler_setup {
    const tenon_source *source;        /* for the settings that the file recommends */
    const struct tokenizer *tokenizer; /* must outlive the sampler, unlike the rest */
    uint32_t logit_count;
    const json_t *request;
    const int32_t *prompt; /* ids below `logit_count` */
    size_t prompt_count;
};

struct sampler;

/* Refuses a bad setting by its name in the request. */
tenon_status sampler_create(const struct sampler_setup *setup, struct sampler **sampler, tenon_fault *fault);

/* Accepts NULL. */
void sampler_free(struct sampler *sampler);

/* Chooses a token and remembers it for the penalties. The logits are finite or minus infinity. `allowed` is NULL, or
 * has a bit for each logit: id 70 is bit 6 of word 1. Fails if that and the request's bans leave no token. */
tenon_status sampler_choose(struct sampler *sampler, const float *logits, const uint64_t *allowed, int32_t *token,
                            tenon_fault *fault);

/* Whether only the logits of a shortlist can ever matter. */
bool sampler_takes_shortlist(const struct sampler *sampler);

/* For such a sampler: the token that sampler_choose() would give for the whole row, with everything allowed. */
tenon_status sampler_choose_from(struct sampler *sampler, const struct shortlist *shortlist, int32_t *token,
                                 tenon_fault *fault);

#endif
