#include "text/fields.h"

#include <string.h>

json_t *field_of(const json_t *object, const char *name)
{
    json_t *field = json_object_get(object, name);
    return json_is_null(field) ? NULL : field;
}

bool is_json_text(const json_t *value, const char *text)
{
    return json_is_string(value) && json_string_length(value) == strlen(text) &&
           strcmp(json_string_value(value), text) == 0;
}

tenon_status field_read_flag(const json_t *object, const char *name, bool *flag, tenon_fault *fault)
{
    const json_t *field = field_of(object, name);
    if (!field)
        return TENON_OK;
    if (!json_is_boolean(field))
        return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST, "\"%s\" must be true or false", name);
    *flag = json_is_true(field);
    return TENON_OK;
}
