#include "text/template/values/value.h"

#include "text/template/render.h"

bool value_is_true(struct value value)
{
    switch (value.kind) {
    case VALUE_ABSENT:
    case VALUE_UNDEFINED:
    case VALUE_NONE:
        return false;
    case VALUE_BOOL:
    case VALUE_INTEGER:
        return value.integer != 0;
    case VALUE_FLOAT:
        return value.real != 0;
    case VALUE_STRING:
    case VALUE_LIST:
    case VALUE_TUPLE:
    case VALUE_RANGE:
    case VALUE_VIEW:
    case VALUE_DICT:
        return value.length > 0;
    default:
        return true;
    }
}

const char *value_type_name(struct value value)
{
    static const char *const names[] = {
        [VALUE_ABSENT] = "nothing", [VALUE_UNDEFINED] = "Undefined", [VALUE_NONE] = "None",
        [VALUE_BOOL] = "bool",      [VALUE_INTEGER] = "int",         [VALUE_FLOAT] = "float",
        [VALUE_STRING] = "str",     [VALUE_LIST] = "list",           [VALUE_TUPLE] = "tuple",
        [VALUE_RANGE] = "range",    [VALUE_VIEW] = "dict view",      [VALUE_GENERATOR] = "generator",
        [VALUE_DICT] = "dict",      [VALUE_NAMESPACE] = "Namespace", [VALUE_LOOP] = "LoopContext",
        [VALUE_MACRO] = "Macro",    [VALUE_FUNCTION] = "function",
    };
    return names[value.kind];
}

struct value value_refuse(struct render *render, struct value value, const char *wanted)
{
    if (value.kind == VALUE_UNDEFINED && value.length > 0)
        return render_fail(render, TENON_ERR_INVALID, "'%.*s' is undefined", QUOTED(value));
    return render_fail(render, TENON_ERR_INVALID, "expected %s, found %s", wanted, value_type_name(value));
}

int64_t value_need_integer(struct render *render, struct value argument, int64_t fallback)
{
    if (value_is_whole(argument))
        return argument.integer;
    if (value_is_given(argument))
        value_refuse(render, argument, "an integer");
    return fallback;
}

struct value value_need_string(struct render *render, struct value argument, const char *fallback)
{
    if (argument.kind == VALUE_STRING)
        return argument;
    if (value_is_given(argument) || !fallback)
        value_refuse(render, argument, "a string");
    return value_string(fallback ? fallback : "");
}
