/* The keywords that constrain a value. Any other is an annotation. */
#include <math.h>
#include <string.h>

#include "text/grammar/schema/converter.h"

enum form { ANY, TEXT, FLAG, COUNT, NUMBER, BOUND, LIST, NAMES, TABLE, SCHEMA, SCHEMAS, ITEMS, UNSUPPORTED };

static const char *const form_problems[] = {
    [TEXT] = "it must be a string",
    [FLAG] = "it must be true or false",
    [COUNT] = "it must be a whole number that is not negative",
    [NUMBER] = "it must be a number",
    [BOUND] = "it must be a number",
    [LIST] = "it must be an array",
    [NAMES] = "it must be an array of strings",
    [TABLE] = "it must be an object",
    [SCHEMA] = "it must be a schema",
    [SCHEMAS] = "it must be an array of one or more schemas",
    [ITEMS] = "it must be a schema",
    [UNSUPPORTED] = "this keyword cannot be enforced",
};

static const struct keyword {
    const char *name;
    enum form form;
    unsigned types; /* that it concerns; none if it is multiplied out */
} keywords[] = {
    {"$ref", TEXT, 0},
    {"allOf", SCHEMAS, 0},
    {"anyOf", SCHEMAS, 0},
    {"oneOf", SCHEMAS, 0},
    {"not", SCHEMA, 0},
    {"if", SCHEMA, 0},
    {"dependencies", TABLE, 0},
    {"dependentRequired", TABLE, 0},
    {"dependentSchemas", TABLE, 0},
    {"const", ANY, TYPE_ANY},
    {"enum", LIST, TYPE_ANY},
    {"minimum", NUMBER, TYPE_NUMBER},
    {"maximum", NUMBER, TYPE_NUMBER},
    {"exclusiveMinimum", BOUND, TYPE_NUMBER},
    {"exclusiveMaximum", BOUND, TYPE_NUMBER},
    {"multipleOf", NUMBER, TYPE_NUMBER},
    {"minLength", COUNT, TYPE_STRING},
    {"maxLength", COUNT, TYPE_STRING},
    {"pattern", TEXT, TYPE_STRING},
    {"format", TEXT, TYPE_STRING},
    {"items", ITEMS, TYPE_ARRAY},
    {"prefixItems", LIST, TYPE_ARRAY},
    {"additionalItems", SCHEMA, TYPE_ARRAY},
    {"minItems", COUNT, TYPE_ARRAY},
    {"maxItems", COUNT, TYPE_ARRAY},
    {"uniqueItems", FLAG, TYPE_ARRAY},
    {"properties", TABLE, TYPE_OBJECT},
    {"patternProperties", TABLE, TYPE_OBJECT},
    {"additionalProperties", SCHEMA, TYPE_OBJECT},
    {"propertyNames", SCHEMA, TYPE_OBJECT},
    {"required", NAMES, TYPE_OBJECT},
    {"minProperties", COUNT, TYPE_OBJECT},
    {"maxProperties", COUNT, TYPE_OBJECT},
    {"contains", UNSUPPORTED, 0},
    {"unevaluatedItems", UNSUPPORTED, 0},
    {"unevaluatedProperties", UNSUPPORTED, 0},
    {"$dynamicRef", UNSUPPORTED, 0},
    {"$recursiveRef", UNSUPPORTED, 0},
};

static bool are_strings(const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!json_is_string(json_array_get(list, i)))
            return false;
    return json_is_array(list);
}

static bool has_form(const json_t *value, enum form form)
{
    const double number = json_number_value(value);
    switch (form) {
    case TEXT:
        return json_is_string(value);
    case FLAG:
        return json_is_boolean(value);
    case COUNT:
        return json_is_number(value) && number >= 0 && number == floor(number);
    case NUMBER:
        return json_is_number(value);
    case BOUND: /* In draft 4 it is a flag beside the minimum or maximum. */
        return json_is_number(value) || json_is_boolean(value);
    case LIST:
        return json_is_array(value);
    case NAMES:
        return are_strings(value);
    case TABLE:
        return json_is_object(value);
    case SCHEMA:
        return json_is_object(value) || json_is_boolean(value);
    case SCHEMAS:
        return json_array_size(value) > 0;
    case ITEMS:
        return json_is_array(value) || has_form(value, SCHEMA);
    default:
        return form == ANY;
    }
}

static unsigned read_type(struct converter *converter, const struct node *node, const json_t *name)
{
    static const struct {
        const char *name;
        unsigned types;
    } names[] = {{"null", TYPE_NULL},     {"boolean", TYPE_BOOLEAN}, {"integer", TYPE_INTEGER}, {"number", TYPE_NUMBER},
                 {"string", TYPE_STRING}, {"array", TYPE_ARRAY},     {"object", TYPE_OBJECT}};
    for (size_t i = 0; json_is_string(name) && i < TENON_COUNT(names); i++)
        if (strcmp(json_string_value(name), names[i].name) == 0)
            return names[i].types;
    return converter_fail(converter, node, "type", TENON_ERR_INVALID,
                          "it must be null, boolean, integer, number, string, array or object, or an array of those");
}

static const struct keyword *find_keyword(const char *name)
{
    for (const struct keyword *keyword = keywords; keyword < keywords + TENON_COUNT(keywords); keyword++)
        if (keyword->name[0] == name[0] && strcmp(keyword->name, name) == 0)
            return keyword;
    return NULL;
}

unsigned keywords_check(struct converter *converter, const struct node *node)
{
    if (!has_form(node->json, SCHEMA))
        return converter_fail(converter, node, NULL, TENON_ERR_INVALID, "a schema must be an object, true or false");
    json_t *schema = (json_t *)node->json;
    for (void *entry = json_object_iter(schema); entry; entry = json_object_iter_next(schema, entry)) {
        const struct keyword *keyword = find_keyword(json_object_iter_key(entry));
        const json_t *value = json_object_iter_value(entry);
        terms_spend(&converter->terms, 1 + (keyword && keyword->form == NAMES ? json_array_size(value) : 0));
        if (keyword && !has_form(value, keyword->form))
            converter_fail(converter, node, keyword->name,
                           keyword->form == UNSUPPORTED ? TENON_ERR_UNSUPPORTED : TENON_ERR_INVALID,
                           form_problems[keyword->form]);
    }
    const json_t *type = json_object_get(schema, "type");
    if (!type)
        return json_is_false(schema) ? 0 : TYPE_ANY;
    unsigned types = json_is_array(type) ? 0 : read_type(converter, node, type);
    for (size_t i = 0; i < json_array_size(type) && terms_spend(&converter->terms, 1); i++)
        types |= read_type(converter, node, json_array_get(type, i));
    return types;
}

unsigned keywords_concern(const json_t *schema)
{
    unsigned types = 0;
    for (void *entry = json_object_iter((json_t *)schema); entry;
         entry = json_object_iter_next((json_t *)schema, entry)) {
        const struct keyword *keyword = find_keyword(json_object_iter_key(entry));
        types |= keyword ? keyword->types : 0;
    }
    return types;
}
