/* A request's "logit_bias". */
#ifndef TENON_CORE_TEXT_SAMPLER_BIASES_H
#define TENON_CORE_TEXT_SAMPLER_BIASES_H

#include "text/sampler/sampler.h"

/* Fills in an empty list, which the caller frees either way. */
tenon_status biases_read(tenon_bytes *biases, const struct sampler_setup *setup, tenon_fault *fault);

void biases_apply(const tenon_bytes *biases, float *logits);

#endif
