/* A request's "dry_sequence_breakers": texts across which DRY sees no repetition. */
#ifndef TENON_CORE_TEXT_SAMPLER_BREAKERS_H
#define TENON_CORE_TEXT_SAMPLER_BREAKERS_H

#include "text/sampler/sampler.h"

#define MOST_BREAKERS 64
#define MOST_BREAKER_BYTES 64

struct breakers {
    const struct tokenizer *tokenizer;
    struct {
        char text[MOST_BREAKER_BYTES];
        size_t length;
    } list[MOST_BREAKERS];
    size_t count;

    size_t unbroken_tokens; /* recorded since the one in which a breaker ended */
    tenon_bytes recent;     /* the end of the recorded text, where a breaker may have begun */
    tenon_bytes spelling;
};

/* Fills in zeroed breakers, which need breakers_free() either way. */
tenon_status breakers_read(struct breakers *breakers, const struct sampler_setup *setup, tenon_fault *fault);

void breakers_free(struct breakers *breakers);

tenon_status breakers_record(struct breakers *breakers, int32_t token, tenon_fault *fault);

/* Whether the token's own text holds a whole breaker. */
tenon_status breakers_find_in_token(struct breakers *breakers, int32_t token, bool *found, tenon_fault *fault);

#endif
