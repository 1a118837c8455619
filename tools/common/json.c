#include "common/json.h"

#include <string.h>

#include "common/buffer.h"

#define REPLACEMENT "\xEF\xBF\xBD"

json_t *pack(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *value = json_vpack_ex(NULL, 0, format, arguments);
    va_end(arguments);
    return value ? value : json_null();
}

json_t *string_of(struct text text)
{
    json_t *string = json_stringn(text.data, text.length);
    if (string)
        return string;
    struct buffer mended = {0};
    for (size_t at = 0; at < text.length;) {
        const size_t length = character_length(text.data + at, text.length - at);
        buffer_append(&mended, length > 0 ? text.data + at : REPLACEMENT, length > 0 ? length : strlen(REPLACEMENT));
        at += length > 0 ? length : 1;
    }
    string = must_have(json_stringn(buffer_text(&mended).data, mended.length));
    buffer_free(&mended);
    return string;
}

void set_field(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, must_have(value));
}

void add_item(json_t *array, json_t *value)
{
    json_array_append_new(array, must_have(value));
}

struct text text_in(const json_t *string)
{
    return json_is_string(string) ? (struct text){json_string_value(string), json_string_length(string)} : text_of("");
}

const char *string_field(const json_t *object, const char *key)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value ? value : "";
}

json_int_t integer_field(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

uint64_t size_field(const json_t *object, const char *key)
{
    const double value = json_number_value(json_object_get(object, key));
    return value > 0 && value < 0x1p64 ? (uint64_t)value : 0;
}

bool field_is(const json_t *object, const char *key, const char *string)
{
    return strcmp(string_field(object, key), string) == 0;
}

bool field_is_true(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

bool array_has(const json_t *array, const char *string)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (strcmp(text_in(json_array_get(array, i)).data, string) == 0)
            return true;
    }
    return false;
}
