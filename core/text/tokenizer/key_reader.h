/* Reading keys of an expected kind. The first failure sticks, and later reads find nothing. */
#ifndef TENON_CORE_TEXT_TOKENIZER_KEY_READER_H
#define TENON_CORE_TEXT_TOKENIZER_KEY_READER_H

#include <stdbool.h>

#include <tenon/plugin/source.h>

#include "sdk/fault.h"

struct key_reader {
    tenon_source *source;
    tenon_fault *fault;
    tenon_status status;
};

uint64_t key_reader_count(const struct key_reader *keys, const char *key);

/* False if there is no such element, or if it is not of this kind, which is a failure. An integer passes for a
 * real or a bool. */
bool key_reader_element(struct key_reader *keys, const char *key, uint64_t index, uint64_t kind, tenon_datum *datum);

bool key_reader_flag(struct key_reader *keys, const char *key, bool absent);

struct key_name {
    char text[128];
};

/* A short text as a string, cut to fit; empty if absent. */
struct key_name key_reader_name(struct key_reader *keys, const char *key);

/* The index of the key's text among `choices`. Any other text is a failure. */
unsigned key_reader_choice(struct key_reader *keys, const char *key, const char *const *choices, unsigned count,
                           unsigned absent);

#endif
