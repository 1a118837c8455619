/* A tokenizer under test. Ids are compared as text, such as "1 5 2". */
#ifndef TENON_TESTS_CORE_TEXT_TOKENIZER_TRIAL_H
#define TENON_TESTS_CORE_TEXT_TOKENIZER_TRIAL_H

#include <string.h>

#include <criterion/criterion.h>
#include <tenon/vocab.h>

#include "loader/sources.h"
#include "sdk/text/keys.h"
#include "support/paths.h"
#include "text/tokenizer/tokenizer.h"

struct trial {
    tenon_source *source;
    struct tokenizer *tokenizer;
};

/* Each takes over the source. The second expects importing or creating to fail, with `words` in the cause. */
struct trial trial_open(tenon_source *source);
void expect_refusal(tenon_source *source, tenon_status code, const char *words);
void trial_close(struct trial trial);

/* An entry of vocabularies.json, which lives until the test ends. */
json_t *oracle_entry(const char *name);

/* The whole tokenizer.json of a variant in that file; the caller's to release. */
json_t *variant_file(const char *name);

/* The scratch folder as a model without tensors. Releases `tokenizer_file`. */
tenon_source *open_folder(json_t *tokenizer_file, const char *config);

tenon_source *scored_source(void);

/* These results live until the test ends. `flags` are TENON_TEXT_ ones. */
const char *encode_request(struct trial trial, const struct encode_request *request);
const char *encode(struct trial trial, const char *text, uint32_t flags);
const char *decode(struct trial trial, const char *ids, uint32_t flags);
const char *print_json_ids(const json_t *ids);
const char *stop_ids(struct trial trial);

/* A key's first text; empty if absent. */
const char *key_text(const tenon_source *source, const char *key);

void expect_text_at(const char *file, int line, const char *actual, const char *expected);
#define expect_text(actual, expected) expect_text_at(__FILE__, __LINE__, (actual), (expected))

#endif
