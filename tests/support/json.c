#include "support/json.h"

#include <criterion/criterion.h>

#include "support/texts.h"

json_t *parse_json(const char *text)
{
    json_error_t error;
    json_t *value = json_loads(quoted(text), JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
    cr_assert_not_null(value, "%s in %s", error.text, text);
    return value;
}

json_t *keep_json(json_t *value)
{
    static json_t *kept;
    if (!kept)
        kept = json_array();
    cr_assert_eq(json_array_append_new(kept, value), 0);
    return value;
}
