#include "server/http/fields.h"

#include <string.h>

static unsigned shape_of(const json_t *value)
{
    static const unsigned shapes[] = {
        [JSON_OBJECT] = OBJECT, [JSON_ARRAY] = ARRAY,  [JSON_STRING] = STRING, [JSON_INTEGER] = INTEGER,
        [JSON_REAL] = REAL,     [JSON_TRUE] = BOOLEAN, [JSON_FALSE] = BOOLEAN, [JSON_NULL] = 0};
    return value ? shapes[json_typeof(value)] : 0;
}

static const char *describe_shapes(unsigned shapes, struct pool *pool)
{
    static const char *const names[] = {"a string",      "a whole number", "a number",
                                        "true or false", "an array",       "an object"};
    const char *text = NULL;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (shapes >> i & 1)
            text = text ? pool_format(pool, "%s or %s", text, names[i]) : names[i];
    }
    return pool_format(pool, "must be %s", text ? text : "absent");
}

json_t *field(struct exchange *exchange, const json_t *object, const char *name, unsigned shapes)
{
    json_t *value = json_object_get(object, name);
    if (shape_of(value) & shapes)
        return value;
    if (shape_of(value))
        refuse_field(exchange, name, describe_shapes(shapes, &exchange->pool));
    return NULL;
}

json_t *required_field(struct exchange *exchange, const json_t *object, const char *name, unsigned shapes)
{
    json_t *value = field(exchange, object, name, shapes);
    if (!value)
        refuse_field(exchange, name, "is missing");
    return value;
}

json_t *objects_field(struct exchange *exchange, const json_t *object, const char *name)
{
    json_t *array = field(exchange, object, name, ARRAY);
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (!json_is_object(json_array_get(array, i))) {
            refuse_field(exchange, pool_format(&exchange->pool, "%s[%zu]", name, i), "must be an object");
            return NULL;
        }
    }
    return array;
}

bool flag_field(struct exchange *exchange, const json_t *object, const char *name, bool otherwise)
{
    const json_t *value = field(exchange, object, name, BOOLEAN);
    return value ? json_is_true(value) : otherwise;
}

json_int_t count_field(struct exchange *exchange, const json_t *object, const char *name, json_int_t least,
                       json_int_t most, json_int_t otherwise)
{
    const json_t *value = field(exchange, object, name, INTEGER);
    if (!value)
        return otherwise;
    if (json_integer_value(value) >= least && json_integer_value(value) <= most)
        return json_integer_value(value);
    refuse_field(exchange, name, pool_format(&exchange->pool, "must be from %lld to %lld", least, most));
    return otherwise;
}

void copy_field(struct exchange *exchange, const json_t *from, const char *name, unsigned shapes, json_t *to,
                const char *new_name)
{
    json_t *value = field(exchange, from, name, shapes);
    if (value)
        set_field(to, new_name, json_incref(value));
}

void refuse_unless_neutral(struct exchange *exchange, const json_t *object, const char *name, double neutral)
{
    const json_t *value = json_object_get(object, name);
    const bool has_content = json_string_length(value) + json_array_size(value) + json_object_size(value) > 0;
    if (has_content || json_is_true(value) || (json_is_number(value) && json_number_value(value) != neutral))
        refuse(exchange, 400, "Leave it out.", "the field \"%s\" is not supported", name);
}
