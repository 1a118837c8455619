/* The numbers among a request's sampling fields. */
#ifndef TENON_CORE_TEXT_SAMPLER_SETTINGS_H
#define TENON_CORE_TEXT_SAMPLER_SETTINGS_H

#include "text/sampler/sampler.h"

struct sampling {
    float temperature;
    uint32_t top_k; /* 0 and UINT32_MAX: off */
    float top_p;
    float min_p;
    float typical_p;

    float repeat_penalty;
    uint32_t repeat_last_n;
    float presence_penalty;
    float frequency_penalty;

    float dry_multiplier;
    float dry_base;
    uint32_t dry_allowed_length;
    uint32_t dry_penalty_last_n;

    uint64_t seed;
};

/* Each setting is the request's, or else what the file recommends, or else the usual one. */
tenon_status sampling_read(const tenon_source *source, const json_t *request, struct sampling *sampling,
                           tenon_fault *fault);

#endif
