/* Jinja's tests: what follows `is`. */
#include "text/template/builtins/builtin.h"
#include "text/template/values/compare.h"
#include "text/template/values/letters.h"
#include "text/template/values/operators.h"
#include "text/template/values/print.h"

#define KIND(kind) (1U << (kind))

enum {
    NUMBERS = KIND(VALUE_BOOL) | KIND(VALUE_INTEGER) | KIND(VALUE_FLOAT),
    SEQUENCES = KIND(VALUE_UNDEFINED) | KIND(VALUE_STRING) | KIND(VALUE_LIST) | KIND(VALUE_TUPLE) | KIND(VALUE_RANGE) |
                KIND(VALUE_DICT),
    ITERABLES = SEQUENCES | KIND(VALUE_VIEW) | KIND(VALUE_GENERATOR) | KIND(VALUE_LOOP),
    CALLABLES = KIND(VALUE_UNDEFINED) | KIND(VALUE_LOOP) | KIND(VALUE_MACRO) | KIND(VALUE_FUNCTION)
};

static struct value test_kind(struct render *render, const struct call *call)
{
    (void)render;
    return value_bool(call->variant & KIND(call->subject.kind));
}

static struct value test_truth(struct render *render, const struct call *call)
{
    (void)render;
    return value_bool(call->subject.kind == VALUE_BOOL && call->subject.integer == call->variant);
}

static struct value test_sameas(struct render *render, const struct call *call)
{
    (void)render;
    return value_bool(compare_identical(call->subject, call->argument[0]));
}

static struct value test_escaped(struct render *render, const struct call *call)
{
    (void)render;
    return value_bool(call->subject.markup);
}

static struct value test_comparison(struct render *render, const struct call *call)
{
    return value_bool(operation_holds(render, call->variant, call->subject, call->argument[0]));
}

static struct value test_remainder(struct render *render, const struct call *call)
{
    const struct value divisor = value_or(call->argument[0], value_integer(2));
    const struct value remainder = operation_apply(render, OPERATION_MODULO, call->subject, divisor);
    return value_bool(compare_equal(render, remainder, value_integer(call->variant)));
}

static struct value test_case(struct render *render, const struct call *call)
{
    return value_bool(letters_are(render, print_to_string(render, call->subject), call->variant));
}

static struct value test_filter(struct render *render, const struct call *call)
{
    (void)render;
    return value_bool(builtin_find_filter(call->subject));
}

static struct value test_test(struct render *render, const struct call *call)
{
    (void)render;
    return value_bool(builtin_find(jinja_tests, call->subject));
}

const struct builtin jinja_tests[] = {
    {"defined", test_kind, "", 0, ~KIND(VALUE_UNDEFINED)},
    {"undefined", test_kind, "", 0, KIND(VALUE_UNDEFINED)},
    {"none", test_kind, "", 0, KIND(VALUE_NONE)},
    {"boolean", test_kind, "", 0, KIND(VALUE_BOOL)},
    {"integer", test_kind, "", 0, KIND(VALUE_INTEGER)},
    {"float", test_kind, "", 0, KIND(VALUE_FLOAT)},
    {"number", test_kind, "", 0, NUMBERS},
    {"string", test_kind, "", 0, KIND(VALUE_STRING)},
    {"mapping", test_kind, "", 0, KIND(VALUE_DICT)},
    {"sequence", test_kind, "", 0, SEQUENCES},
    {"iterable", test_kind, "", 0, ITERABLES},
    {"callable", test_kind, "", 0, CALLABLES},
    {"true", test_truth, "", 0, true},
    {"false", test_truth, "", 0, false},
    {"sameas", test_sameas, "other", 1, 0},
    {"escaped", test_escaped, "", 0, 0},
    {"equalto", test_comparison, "other", 1, OPERATION_EQUAL},
    {"eq", test_comparison, "other", 1, OPERATION_EQUAL},
    {"==", test_comparison, "other", 1, OPERATION_EQUAL},
    {"ne", test_comparison, "other", 1, OPERATION_NOT_EQUAL},
    {"!=", test_comparison, "other", 1, OPERATION_NOT_EQUAL},
    {"lessthan", test_comparison, "other", 1, OPERATION_LESS},
    {"lt", test_comparison, "other", 1, OPERATION_LESS},
    {"<", test_comparison, "other", 1, OPERATION_LESS},
    {"le", test_comparison, "other", 1, OPERATION_LESS_OR_EQUAL},
    {"<=", test_comparison, "other", 1, OPERATION_LESS_OR_EQUAL},
    {"greaterthan", test_comparison, "other", 1, OPERATION_GREATER},
    {"gt", test_comparison, "other", 1, OPERATION_GREATER},
    {">", test_comparison, "other", 1, OPERATION_GREATER},
    {"ge", test_comparison, "other", 1, OPERATION_GREATER_OR_EQUAL},
    {">=", test_comparison, "other", 1, OPERATION_GREATER_OR_EQUAL},
    {"in", test_comparison, "seq", 1, OPERATION_IN},
    {"odd", test_remainder, "", 0, 1},
    {"even", test_remainder, "", 0, 0},
    {"divisibleby", test_remainder, "num", 1, 0},
    {"lower", test_case, "", 0, CLASS_LOWER},
    {"upper", test_case, "", 0, CLASS_UPPER},
    {"filter", test_filter, "", 0, 0},
    {"test", test_test, "", 0, 0},
    {0},
};
