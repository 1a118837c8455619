#include "loader/sources.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <criterion/criterion.h>

#include "support/texts.h"

tenon_source *open_source(const char *path)
{
    tenon_source *source = NULL;
    tenon_fault fault;
    assert_ok(source_open(listening_core(), path, &source, &fault), &fault);
    return source;
}

static tenon_datum to_datum(const json_t *value)
{
    if (json_is_boolean(value))
        return (tenon_datum){.kind = TENON_DATUM_BOOL, .integer = json_is_true(value)};
    if (json_is_integer(value))
        return (tenon_datum){TENON_DATUM_INTEGER, json_integer_value(value), json_number_value(value), NULL, 0};
    if (json_is_real(value))
        return (tenon_datum){.kind = TENON_DATUM_REAL, .real = json_real_value(value)};
    if (strcmp(json_string_value(value), "NaN") == 0)
        return (tenon_datum){.kind = TENON_DATUM_REAL, .real = NAN};
    return (tenon_datum){TENON_DATUM_TEXT, 0, 0, json_string_value(value), json_string_length(value)};
}

void set_key(tenon_source *source, const char *key, const json_t *value)
{
    const size_t count = json_is_array(value) ? json_array_size(value) : 1;
    tenon_datum *data = calloc(count + 1, sizeof *data);
    cr_assert_not_null(data);
    for (size_t i = 0; i < count; i++)
        data[i] = to_datum(json_is_array(value) ? json_array_get(value, i) : value);
    source->api->set_key(source, key, data, count);
    free(data);
    cr_assert_eq(source->api->status(source), TENON_OK, "cannot set %s", key);
}

void set_keys(tenon_source *source, const char *object)
{
    json_t *keys = parse_json(object);
    for (void *entry = json_object_iter(keys); entry; entry = json_object_iter_next(keys, entry)) {
        const char *key = json_object_iter_key(entry);
        const bool is_short = strncmp(key, "ggml.", 5) == 0 || strncmp(key, "tenon.", 6) == 0;
        set_key(source, is_short ? format_text("tokenizer.%s", key) : key, json_object_iter_value(entry));
    }
    json_decref(keys);
}

tenon_source *make_source(const char *object)
{
    tenon_source *source = NULL;
    tenon_fault fault;
    cr_assert_eq(source_create(listening_core(), TENON_FORMAT_GGUF, &source, &fault), TENON_OK);
    set_keys(source, object);
    return source;
}
