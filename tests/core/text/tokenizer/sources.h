/* Sources without files, for tests of what reads keys. */
#ifndef TENON_TESTS_CORE_TEXT_TOKENIZER_SOURCES_H
#define TENON_TESTS_CORE_TEXT_TOKENIZER_SOURCES_H

#include <jansson.h>

#include "model/source.h"
#include "support/messages.h"

/* Parses JSON in which ` stands for ", so that tests need no backslashes. */
json_t *parse_json(const char *text);

/* Sets a key to a JSON scalar or list. The string "NaN" is that number, and an empty list removes the key. */
void set_key(tenon_source *source, const char *key, const json_t *value);

/* Sets the keys in a JSON object, as parse_json() reads it. "ggml." and "tenon." names get "tokenizer." in
 * front. */
void set_keys(tenon_source *source, const char *object);

/* A GGUF source with those keys. */
tenon_source *make_source(const char *object);

#endif
