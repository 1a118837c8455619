/* The settings that lower the logits of tokens for having come before. */
#ifndef TENON_CORE_TEXT_SAMPLER_PENALTIES_H
#define TENON_CORE_TEXT_SAMPLER_PENALTIES_H

#include "text/sampler/breakers.h"
#include "text/sampler/settings.h"

struct penalties {
    const struct sampling *sampling;
    tenon_bytes history; /* ids: the end of the prompt, then the reply */
    size_t reply_start;
    uint32_t *tallies; /* for each token; all 0 between uses. NULL if every penalty is off */

    struct breakers breakers;
    tenon_bytes matches; /* room for DRY's match lengths */
};

/* Fills in zeroed penalties, which need penalties_free() either way. Keeps `sampling`. */
tenon_status penalties_start(struct penalties *penalties, const struct sampling *sampling,
                             const struct sampler_setup *setup, tenon_fault *fault);

void penalties_free(struct penalties *penalties);

/* Takes time in proportion to the tokens that the penalties look back on. */
tenon_status penalties_apply(struct penalties *penalties, float *logits, tenon_fault *fault);

tenon_status penalties_record(struct penalties *penalties, int32_t token, tenon_fault *fault);

#endif
