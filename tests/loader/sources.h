/* Sources for the tests of what reads them. Their notices go to heard_notices(). */
#ifndef TENON_TESTS_LOADER_SOURCES_H
#define TENON_TESTS_LOADER_SOURCES_H

#include "model/source.h"
#include "support/json.h"
#include "support/messages.h"

tenon_source *open_source(const char *path);

/* Sets a key to a JSON scalar or list. The string "NaN" is that number, and an empty list removes the key. */
void set_key(tenon_source *source, const char *key, const json_t *value);

/* Sets the keys in a JSON object, as parse_json() reads it. "ggml." and "tenon." names get "tokenizer." in
 * front. */
void set_keys(tenon_source *source, const char *object);

/* A GGUF source with those keys, and no file. */
tenon_source *make_source(const char *object);

#endif
