#include "sdk/arch/keys.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

#include "sdk/arch/hugging_face.h"
#include "sdk/c_strings.h"
#include "sdk/checked.h"
#include "sdk/datum.h"

#define MOST_SIZE (UINT32_C(1) << 24)
#define CONFIG_PREFIX "config."

struct full_key {
    char text[320];
};

static struct full_key resolve(const tenon_source *source, const char *key)
{
    struct full_key full;
    tenon_datum name;
    if (key[0] == '.' && source->api->get_key(source, "general.architecture", 0, &name) &&
        name.kind == TENON_DATUM_TEXT) {
        snprintf(full.text, sizeof full.text, "%.*s%s", (int)tenon_min(name.text_len, 127), name.text, key);
        return full;
    }
    if (tenon_starts_with(key, CONFIG_PREFIX)) {
        snprintf(full.text, sizeof full.text, CONFIG_PREFIX "text_config.%s", key + strlen(CONFIG_PREFIX));
        if (source->api->key_count(source, full.text) > 0)
            return full;
    }
    snprintf(full.text, sizeof full.text, "%s", key);
    return full;
}

uint64_t tenon_key_count(const tenon_source *source, const char *key)
{
    return source->api->key_count(source, resolve(source, key).text);
}

bool tenon_has_key(const tenon_source *source, const char *key)
{
    return tenon_key_count(source, key) > 0;
}

bool tenon_get_key(const tenon_source *source, const char *key, uint64_t index, tenon_datum *datum)
{
    return source->api->get_key(source, resolve(source, key).text, tenon_key_count(source, key) == 1 ? 0 : index,
                                datum);
}

bool tenon_element_is(const tenon_source *source, const char *key, uint64_t index, const char *text)
{
    tenon_datum datum;
    return tenon_get_key(source, key, index, &datum) && tenon_datum_is(&datum, text);
}

bool tenon_key_is(const tenon_source *source, const char *key, const char *text)
{
    return tenon_element_is(source, key, 0, text);
}

bool tenon_key_mentions(const tenon_source *source, const char *key, const char *text)
{
    tenon_datum datum;
    return tenon_get_key(source, key, 0, &datum) && tenon_datum_mentions(&datum, text);
}

/* For messages: a folder's owner knows the key by another name. */
static struct full_key describe(const tenon_source *source, const char *key)
{
    struct full_key full = resolve(source, key);
    const char *in_config = tenon_is_hugging_face(source) ? tenon_config_name(key) : NULL;
    const size_t length = strlen(full.text);
    if (in_config)
        snprintf(full.text + length, sizeof full.text - length, " (%s in config.json)", in_config);
    return full;
}

/* False if the fallback applies, or after a failure. */
static bool get_number(tenon_source *source, const char *key, uint64_t index, bool required, double *number)
{
    tenon_datum datum;
    const uint64_t count = tenon_key_count(source, key);
    if (count == 0) {
        if (required)
            tenon_refuse(source, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL, "the key %s is missing",
                         describe(source, key).text);
        return false;
    }
    if (!tenon_get_key(source, key, index, &datum)) {
        tenon_refuse(source, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL, "the key %s has %u values, but needs at least %u",
                     describe(source, key).text, (uint32_t)count, (uint32_t)index + 1);
        return false;
    }
    if (datum.kind == TENON_DATUM_TEXT) {
        tenon_refuse(source, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL, "the key %s is text, but must be a number",
                     describe(source, key).text);
        return false;
    }
    *number = datum.kind == TENON_DATUM_REAL ? datum.real : (double)datum.integer;
    return true;
}

static uint32_t read_whole(tenon_source *source, const char *key, uint64_t index, uint32_t least, uint32_t most,
                           uint32_t fallback)
{
    double number = fallback;
    if (!get_number(source, key, index, fallback == TENON_REQUIRED, &number) && tenon_failed(source))
        return least;
    if (number >= least && number <= most && number == floor(number))
        return (uint32_t)number;
    if (number == floor(number))
        tenon_refuse(source, number > most ? TENON_ERR_LIMIT : TENON_ERR_DAMAGED, TENON_REMEDY_MODEL,
                     "the key %s is %.0f, but must be from %u to %u", describe(source, key).text, number, least, most);
    else
        tenon_refuse(source, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL, "the key %s is not a whole number",
                     describe(source, key).text);
    return least;
}

uint32_t tenon_count_element(tenon_source *source, const char *key, uint64_t index, uint32_t fallback)
{
    return read_whole(source, key, index, 0, UINT32_MAX, fallback);
}

uint32_t tenon_count_key(tenon_source *source, const char *key, uint32_t fallback)
{
    return tenon_count_element(source, key, 0, fallback);
}

uint32_t tenon_size_element(tenon_source *source, const char *key, uint64_t index, uint32_t fallback)
{
    return read_whole(source, key, index, 1, MOST_SIZE, fallback);
}

uint32_t tenon_size_key(tenon_source *source, const char *key, uint32_t fallback)
{
    return tenon_size_element(source, key, 0, fallback);
}

uint32_t tenon_heads_element(tenon_source *source, const char *key, uint64_t index, uint32_t fallback)
{
    return read_whole(source, key, index, 1, TENON_MOST_HEADS, fallback);
}

uint32_t tenon_block_count(tenon_source *source, uint32_t fallback)
{
    return read_whole(source, ".block_count", 0, 1, TENON_MOST_LAYERS, fallback);
}

/* Some tools repeat a setting for each layer. */
static bool is_uniform(const tenon_source *source, const char *key)
{
    const struct full_key full = resolve(source, key);
    tenon_datum first;
    tenon_datum other;
    source->api->get_key(source, full.text, 0, &first);
    for (uint64_t index = 1; source->api->get_key(source, full.text, index, &other); index++) {
        if (other.real != first.real)
            return false;
    }
    return true;
}

float tenon_real_key(tenon_source *source, const char *key, float fallback)
{
    double number = 0;
    if (!get_number(source, key, 0, isnan(fallback), &number))
        return isnan(fallback) ? 1 : fallback;
    if (!is_uniform(source, key))
        tenon_refuse(source, TENON_ERR_UNSUPPORTED, TENON_REMEDY_VARIANT,
                     "the key %s has different values, but must have one", describe(source, key).text);
    if (number >= 0 && number <= FLT_MAX)
        return (float)number;
    tenon_refuse(source, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL, "the key %s is negative, infinite or NaN",
                 describe(source, key).text);
    return 1;
}

bool tenon_flag_element(tenon_source *source, const char *key, uint64_t index, bool fallback)
{
    return read_whole(source, key, index, 0, 1, fallback) == 1;
}

bool tenon_flag_key(tenon_source *source, const char *key, bool fallback)
{
    return tenon_flag_element(source, key, 0, fallback);
}

void tenon_set_key(tenon_source *source, const char *key, const tenon_datum *elements, uint64_t count)
{
    source->api->set_key(source, resolve(source, key).text, elements, count);
}

static tenon_datum *allocate_elements(tenon_source *source, uint64_t count)
{
    return source->api->allocate(source, tenon_product(count, sizeof(tenon_datum)));
}

void tenon_set_counts(tenon_source *source, const char *key, const uint32_t *counts, uint64_t length)
{
    tenon_datum *elements = allocate_elements(source, length);
    if (!elements)
        return;
    for (uint64_t i = 0; i < length; i++)
        elements[i] = tenon_integer_datum(counts[i]);
    tenon_set_key(source, key, elements, length);
}

void tenon_set_count(tenon_source *source, const char *key, uint32_t count)
{
    tenon_set_counts(source, key, &count, 1);
}

void tenon_set_real(tenon_source *source, const char *key, double number)
{
    tenon_set_key(source, key, &(tenon_datum){.kind = TENON_DATUM_REAL, .real = number}, 1);
}

void tenon_set_flag(tenon_source *source, const char *key, bool flag)
{
    tenon_set_key(source, key, &(tenon_datum){.kind = TENON_DATUM_BOOL, .integer = flag}, 1);
}

void tenon_set_texts(tenon_source *source, const char *key, const char *const *texts, uint64_t length)
{
    tenon_datum *elements = allocate_elements(source, length);
    if (!elements)
        return;
    for (uint64_t i = 0; i < length; i++)
        elements[i] = tenon_text_datum(texts[i], strlen(texts[i]));
    tenon_set_key(source, key, elements, length);
}

void tenon_set_text(tenon_source *source, const char *key, const char *text)
{
    tenon_set_texts(source, key, &text, 1);
}

void tenon_copy_key(tenon_source *source, const char *from, const char *to)
{
    const uint64_t count = tenon_key_count(source, from);
    tenon_datum *elements = count > 0 ? allocate_elements(source, count) : NULL;
    if (!elements)
        return;
    const struct full_key full = resolve(source, from);
    for (uint64_t i = 0; i < count; i++)
        source->api->get_key(source, full.text, i, &elements[i]);
    tenon_set_key(source, to, elements, count);
}
