#include "text/answer/argument_type.h"

#include <math.h>
#include <string.h>

#include "json/read.h"
#include "sdk/checked.h"
#include "text/chat/parts.h"
#include "text/fields.h"

/* References may form cycles, or multiply. */
#define MOST_DEPTH 64
#define MOST_VISITS 4096

/* The last is for a schema that says nothing about the argument. */
enum fit { WRONG_TYPE, RIGHT_TYPE, RIGHT_VALUE, UNMENTIONED };

struct trial {
    const json_t *root;
    const struct argument *argument;
    const char *type;    /* of this reading of it */
    const json_t *value; /* NULL for arrays and objects, whose type is enough */
    unsigned visits;
};

static bool has_type(const struct trial *trial, const json_t *types)
{
    for (size_t i = 0; i < json_array_size(types); i++) {
        if (json_is_string(json_array_get(types, i)) && has_type(trial, json_array_get(types, i)))
            return true;
    }
    return is_json_text(types, trial->type) || (is_json_text(types, "integer") && strcmp(trial->type, "number") == 0);
}

static const char *type_of(const json_t *value)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "object", [JSON_ARRAY] = "array",  [JSON_STRING] = "string", [JSON_INTEGER] = "number",
        [JSON_REAL] = "number",   [JSON_TRUE] = "boolean", [JSON_FALSE] = "boolean", [JSON_NULL] = "null"};
    return names[json_typeof(value)];
}

static enum fit fit_constant(const struct trial *trial, const json_t *constant)
{
    if (strcmp(type_of(constant), trial->type) != 0)
        return WRONG_TYPE;
    if (json_is_number(constant))
        return json_number_value(constant) == json_number_value(trial->value) ? RIGHT_VALUE : RIGHT_TYPE;
    return !trial->value || json_equal(constant, trial->value) ? RIGHT_VALUE : RIGHT_TYPE;
}

static double limit_of(const json_t *schema, const char *keyword, double otherwise)
{
    const json_t *limit = json_object_get(schema, keyword);
    return json_is_number(limit) ? json_number_value(limit) : otherwise;
}

static bool is_in_range(const json_t *schema, double number)
{
    const bool is_integer = is_json_text(json_object_get(schema, "type"), "integer");
    return (!is_integer || number == floor(number)) && number >= limit_of(schema, "minimum", -INFINITY) &&
           number <= limit_of(schema, "maximum", INFINITY) &&
           number > limit_of(schema, "exclusiveMinimum", -INFINITY) &&
           number < limit_of(schema, "exclusiveMaximum", INFINITY);
}

static enum fit fit_value(const struct trial *trial, const json_t *schema)
{
    const json_t *types = json_object_get(schema, "type");
    const json_t *constant = json_object_get(schema, "const");
    const json_t *choices = json_object_get(schema, "enum");
    if (types && !has_type(trial, types))
        return WRONG_TYPE;
    if (constant)
        return fit_constant(trial, constant);
    enum fit best = WRONG_TYPE;
    for (size_t i = 0; i < json_array_size(choices); i++)
        best = (enum fit)tenon_max(best, fit_constant(trial, json_array_get(choices, i)));
    if (choices)
        return best;
    return !json_is_number(trial->value) || is_in_range(schema, json_number_value(trial->value)) ? RIGHT_VALUE
                                                                                                 : RIGHT_TYPE;
}

/* Knows paths of plain keys from the root, such as "#/$defs/size". */
static const json_t *resolve(const json_t *root, const char *reference)
{
    if (!reference || *reference++ != '#')
        return NULL;
    while (*reference == '/') {
        const size_t length = strcspn(++reference, "/");
        root = json_object_getn(root, reference, length);
        reference += length;
    }
    return root;
}

/* `schema` is that of the argument, or if `is_outer` that of the object that it is in. */
static enum fit fit_schema(struct trial *trial, const json_t *schema, bool is_outer, int depth)
{
    if (json_is_boolean(schema))
        return json_is_true(schema) ? RIGHT_VALUE : WRONG_TYPE;
    if (!json_is_object(schema) || depth == MOST_DEPTH || ++trial->visits > MOST_VISITS)
        return UNMENTIONED;
    const struct argument *argument = trial->argument;
    const json_t *member = json_object_getn(json_object_get(schema, "properties"), argument->key, argument->key_length);
    if (!member)
        member = json_object_get(schema, "additionalProperties");
    uint64_t fit = is_outer ? fit_schema(trial, member, false, depth + 1) : fit_value(trial, schema);

    const json_t *target = resolve(trial->root, json_string_value(json_object_get(schema, "$ref")));
    fit = tenon_min(fit, fit_schema(trial, target, is_outer, depth + 1));
    const json_t *all = json_object_get(schema, "allOf");
    for (size_t i = 0; i < json_array_size(all); i++)
        fit = tenon_min(fit, fit_schema(trial, json_array_get(all, i), is_outer, depth + 1));

    const json_t *any = json_object_get(schema, json_object_get(schema, "anyOf") ? "anyOf" : "oneOf");
    enum fit best = UNMENTIONED;
    for (size_t i = 0; i < json_array_size(any); i++) {
        const enum fit branch = fit_schema(trial, json_array_get(any, i), is_outer, depth + 1);
        if (branch != UNMENTIONED && (best == UNMENTIONED || branch > best))
            best = branch;
    }
    return (enum fit)tenon_min(fit, best);
}

tenon_status argument_is_string(const json_t *parameters, const struct argument *argument, bool *is_string,
                                tenon_fault *fault)
{
    const char *json = argument->json;
    const bool is_scalar = argument->json_length > 0 && json[0] != '{' && json[0] != '[';
    struct json_trouble trouble = {0};
    json_t *scalar = is_scalar ? json_read(json, argument->json_length, READ_HUGE_INTEGERS, &trouble) : NULL;
    json_t *string = json_stringn_nocheck(json, argument->json_length);
    const bool lacks_memory = !string || (!scalar && trouble.kind == JSON_NO_MEMORY);

    /* A scalar that Jansson cannot hold is a huge number. */
    const char *type = scalar ? type_of(scalar) : "number";
    if (!is_scalar)
        type = argument->json_length > 0 && json[0] == '[' ? "array" : "object";
    struct trial as_value = {.root = parameters, .argument = argument, .type = type, .value = scalar};
    struct trial as_string = {.root = parameters, .argument = argument, .type = "string", .value = string};
    *is_string = fit_schema(&as_string, parameters, true, 0) > fit_schema(&as_value, parameters, true, 0);
    json_decref(scalar);
    json_decref(string);
    return lacks_memory ? tenon_fail_memory(fault, "a tool call") : TENON_OK;
}
