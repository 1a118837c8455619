#include "text/tokenizer/key_reader.h"

#include <string.h>

#include "sdk/checked.h"

static const char *kind_name(uint64_t kind)
{
    switch (kind) {
    case TENON_DATUM_INTEGER:
        return "an integer";
    case TENON_DATUM_REAL:
        return "a real number";
    case TENON_DATUM_BOOL:
        return "a bool";
    default:
        return "text";
    }
}

uint64_t key_reader_count(const struct key_reader *keys, const char *key)
{
    return keys->status == TENON_OK ? keys->source->api->key_count(keys->source, key) : 0;
}

bool key_reader_element(struct key_reader *keys, const char *key, uint64_t index, uint64_t kind, tenon_datum *datum)
{
    if (keys->status != TENON_OK || !keys->source->api->get_key(keys->source, key, index, datum))
        return false;
    if (datum->kind == kind || (datum->kind == TENON_DATUM_INTEGER && kind != TENON_DATUM_TEXT))
        return true;
    keys->status = tenon_fail(keys->fault, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL, "%s holds %s where %s belongs", key,
                              kind_name(datum->kind), kind_name(kind));
    return false;
}

bool key_reader_flag(struct key_reader *keys, const char *key, bool absent)
{
    tenon_datum datum;
    return key_reader_element(keys, key, 0, TENON_DATUM_BOOL, &datum) ? datum.integer != 0 : absent;
}

struct key_name key_reader_name(struct key_reader *keys, const char *key)
{
    struct key_name name = {{0}};
    tenon_datum datum;
    if (key_reader_element(keys, key, 0, TENON_DATUM_TEXT, &datum) && datum.text_len > 0)
        memcpy(name.text, datum.text, tenon_min(datum.text_len, sizeof name.text - 1));
    return name;
}

unsigned key_reader_choice(struct key_reader *keys, const char *key, const char *const *choices, unsigned count,
                           unsigned absent)
{
    const struct key_name name = key_reader_name(keys, key);
    if (name.text[0] == '\0')
        return absent;
    for (unsigned i = 0; i < count; i++)
        if (strcmp(name.text, choices[i]) == 0)
            return i;
    keys->status = tenon_fail(keys->fault, TENON_ERR_UNSUPPORTED, "update tenon, or convert the model again",
                              "%s has the unknown value \"%s\"", key, name.text);
    return absent;
}
