/* Reading and setting a source's keys, with their kinds and ranges checked.
 *
 * A key that starts with a dot follows the architecture's name: ".block_count" is "llama.block_count". A key that
 * starts with "config." is looked for in config.json's "text_config" first.
 *
 * A failure sticks to the source, and the call returns something harmless: never a size of 0. */
#ifndef TENON_SDK_ARCH_KEYS_H
#define TENON_SDK_ARCH_KEYS_H

#include <math.h>
#include <stdbool.h>

#include <tenon/plugin/source.h>

#include "sdk/arch/source.h"

#define TENON_MOST_LAYERS 4096
#define TENON_MOST_HEADS 4096

/* As a fallback: the key must be there. */
#define TENON_REQUIRED UINT32_MAX
#define TENON_REQUIRED_REAL NAN

uint64_t tenon_key_count(const tenon_source *source, const char *key);
bool tenon_has_key(const tenon_source *source, const char *key);

/* Element `index`, such as a layer's. A single value stands for every index. */
bool tenon_get_key(const tenon_source *source, const char *key, uint64_t index, tenon_datum *datum);

bool tenon_key_is(const tenon_source *source, const char *key, const char *text);
bool tenon_key_mentions(const tenon_source *source, const char *key, const char *text);
bool tenon_element_is(const tenon_source *source, const char *key, uint64_t index, const char *text);

/* 0 or more. */
uint32_t tenon_count_key(tenon_source *source, const char *key, uint32_t fallback);
uint32_t tenon_count_element(tenon_source *source, const char *key, uint64_t index, uint32_t fallback);

/* From 1 to 2^24. */
uint32_t tenon_size_key(tenon_source *source, const char *key, uint32_t fallback);
uint32_t tenon_size_element(tenon_source *source, const char *key, uint64_t index, uint32_t fallback);

/* From 1 to TENON_MOST_HEADS. */
uint32_t tenon_heads_element(tenon_source *source, const char *key, uint64_t index, uint32_t fallback);

/* ".block_count", from 1 to TENON_MOST_LAYERS. */
uint32_t tenon_block_count(tenon_source *source, uint32_t fallback);

/* Finite, and 0 or more. */
float tenon_real_key(tenon_source *source, const char *key, float fallback);

bool tenon_flag_key(tenon_source *source, const char *key, bool fallback);
bool tenon_flag_element(tenon_source *source, const char *key, uint64_t index, bool fallback);

void tenon_set_key(tenon_source *source, const char *key, const tenon_datum *elements, uint64_t count);
void tenon_set_count(tenon_source *source, const char *key, uint32_t count);
void tenon_set_counts(tenon_source *source, const char *key, const uint32_t *counts, uint64_t length);
void tenon_set_real(tenon_source *source, const char *key, double number);
void tenon_set_flag(tenon_source *source, const char *key, bool flag);
void tenon_set_text(tenon_source *source, const char *key, const char *text);
void tenon_set_texts(tenon_source *source, const char *key, const char *const *texts, uint64_t length);

/* Does nothing if `from` is absent. */
void tenon_copy_key(tenon_source *source, const char *from, const char *to);

#endif
