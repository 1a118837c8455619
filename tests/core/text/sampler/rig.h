/* What the sampler's tests share. Requests are written as parse_json() reads them. */
#ifndef TENON_TESTS_CORE_TEXT_SAMPLER_RIG_H
#define TENON_TESTS_CORE_TEXT_SAMPLER_RIG_H

#include <criterion/criterion.h>

#include "loader/sources.h"
#include "support/paths.h"
#include "support/random.h"
#include "text/sampler/sampler.h"

#define ORACLE_LOGITS 307

/* With the tokenizer of tests/models/qwen3, and a file that recommends turning every filter off. What it points to
 * lives until the test ends. */
struct sampler_setup plain_setup(const json_t *request, uint32_t logit_count);

/* Parses a request that lives until the test ends. */
const json_t *request_of(const char *text);

struct sampler *create(const struct sampler_setup *setup);
int32_t choose(struct sampler *sampler, const float *logits, const uint64_t *allowed);
int32_t choose_once(const char *request, const float *logits, uint32_t count, const uint64_t *allowed);

/* A list in expected.json, and the logits that its cases start from. */
const json_t *oracle_cases(const char *name);
void fill_as_the_oracle(float *logits);

/* Spreads a list of [id, number] over `numbers`. */
void scatter_pairs(const json_t *pairs, float *numbers);

#endif
