#include "json/report.h"

#include <string.h>

#include "sdk/bytes.h"
#include "sdk/checked.h"

json_t *report_text(const char *text, size_t length)
{
    tenon_bytes valid = {0};
    json_t *string = NULL;
    if (tenon_bytes_append_utf8(&valid, text, length))
        string = json_stringn(tenon_bytes_string(&valid), valid.length);
    tenon_bytes_free(&valid);
    return string;
}

json_t *report_string(const char *string)
{
    return string ? report_text(string, strlen(string)) : json_null();
}

json_t *report_count(uint64_t count)
{
    return json_integer((json_int_t)tenon_min(count, INT64_MAX));
}

json_t *report_shape(const tenon_shape *shape)
{
    json_t *dims = json_array();
    for (uint64_t axis = 0; axis < shape->rank; axis++)
        dims = report_append(dims, report_count(shape->dims[axis]));
    return dims;
}

json_t *report_append(json_t *array, json_t *element)
{
    if (json_array_append_new(array, element) == 0)
        return array;
    json_decref(array);
    return NULL;
}

json_t *report_set(json_t *object, const char *key, json_t *value)
{
    json_t *valid_key = report_string(key);
    const int result = json_object_set_new(object, json_string_value(valid_key), value);
    json_decref(valid_key);
    if (result == 0)
        return object;
    json_decref(object);
    return NULL;
}

json_t *report_copy_object(json_t *object)
{
    json_t *copy = json_object();
    if (json_object_update(copy, object) == 0)
        return copy;
    json_decref(copy);
    return NULL;
}
