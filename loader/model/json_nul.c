#include "model/json_nul.h"

#include <string.h>

#include "json_report.h"
#include "sdk/bytes.h"

static json_t *reveal_text(const char *text, size_t length)
{
    const char *end = text + length;
    tenon_bytes revealed = {0};
    for (;;) {
        const char *disguise = memmem(text, (size_t)(end - text), DISGUISED_NUL, strlen(DISGUISED_NUL));
        tenon_bytes_append(&revealed, text, (size_t)((disguise ? disguise : end) - text));
        if (!disguise)
            break;
        tenon_bytes_append(&revealed, "", 1);
        text = disguise + strlen(DISGUISED_NUL);
    }
    json_t *string = revealed.failed ? NULL : json_stringn(revealed.data, revealed.length);
    tenon_bytes_free(&revealed);
    return string;
}

static json_t *reveal_object(json_t *object)
{
    json_t *copy = json_object();
    for (void *member = json_object_iter(object); member && copy; member = json_object_iter_next(object, member)) {
        json_t *key = reveal_text(json_object_iter_key(member), json_object_iter_key_len(member));
        json_t *value = json_nul_reveal(json_object_iter_value(member));
        if (json_object_setn_new(copy, json_string_value(key), json_string_length(key), value) != 0) {
            json_decref(copy);
            copy = NULL;
        }
        json_decref(key);
    }
    return copy;
}

/* The parser has bounded the depth. */
json_t *json_nul_reveal(json_t *value)
{
    if (json_is_object(value))
        return reveal_object(value);
    if (json_is_string(value))
        return reveal_text(json_string_value(value), json_string_length(value));
    if (!json_is_array(value))
        return json_incref(value);
    json_t *copy = json_array();
    for (size_t index = 0; index < json_array_size(value); index++)
        copy = report_append(copy, json_nul_reveal(json_array_get(value, index)));
    return copy;
}
