#include "text/template/values/operators.h"

#include <math.h>

#include "sdk/checked.h"
#include "text/template/values/compare.h"
#include "text/template/values/dict.h"
#include "text/template/values/format.h"
#include "text/template/values/list.h"
#include "text/template/values/number.h"
#include "text/template/values/print.h"
#include "text/template/values/strings.h"

#define FLOAT_REMAINDER_STEPS 200 /* fmod() takes a round for each bit between the exponents */

const char *operation_symbol(enum operation operation)
{
    static const char *const symbols[] = {"or",     "and", "==", "!=", "<", "<=", ">",  ">=", "in",
                                          "not in", "+",   "-",  "~",  "*", "/",  "//", "%",  "**"};
    return symbols[operation];
}

static bool contains(struct render *render, struct value container, struct value item)
{
    if (container.kind == VALUE_STRING)
        return string_find(render, container, 0, value_need_string(render, item, NULL)) != STRING_NOT_FOUND;
    if (container.kind == VALUE_DICT)
        return dict_get(render, container, item).kind != VALUE_ABSENT;
    const struct value list = list_from(render, container);
    for (uint32_t i = 0; i < list.length && render_spend(render, 1); i++) {
        if (compare_equal(render, list.items[i], item))
            return true;
    }
    return false;
}

bool operation_holds(struct render *render, enum operation operation, struct value a, struct value b)
{
    if (operation == OPERATION_EQUAL || operation == OPERATION_NOT_EQUAL)
        return compare_equal(render, a, b) == (operation == OPERATION_EQUAL);
    if (operation == OPERATION_IN || operation == OPERATION_NOT_IN)
        return contains(render, b, a) == (operation == OPERATION_IN);
    const int order = compare_order(render, a, b);
    if (order == 0)
        return operation == OPERATION_LESS_OR_EQUAL || operation == OPERATION_GREATER_OR_EQUAL;
    return order == (operation == OPERATION_LESS || operation == OPERATION_LESS_OR_EQUAL ? -1 : 1);
}

static bool power_overflows(int64_t base, int64_t exponent, int64_t *result)
{
    for (*result = 1; exponent > 0; exponent /= 2) {
        if (exponent % 2 == 1 && __builtin_mul_overflow(*result, base, result))
            return true;
        if (exponent > 1 && __builtin_mul_overflow(base, base, &base))
            return true;
    }
    return false;
}

/* Python rounds quotients down, so a remainder has the sign of the divisor. */
static bool division_overflows(int64_t a, int64_t b, bool wants_remainder, int64_t *result)
{
    if (b == -1)
        return __builtin_sub_overflow((int64_t)0, wants_remainder ? 0 : a, result);
    const bool was_rounded_up = a % b != 0 && (a < 0) != (b < 0);
    *result = wants_remainder ? a % b + (was_rounded_up ? b : 0) : a / b - was_rounded_up;
    return false;
}

static struct value apply_to_integers(struct render *render, enum operation operation, int64_t a, int64_t b)
{
    int64_t result = 0;
    bool overflow = false;
    if (operation == OPERATION_ADD)
        overflow = __builtin_add_overflow(a, b, &result);
    else if (operation == OPERATION_SUBTRACT)
        overflow = __builtin_sub_overflow(a, b, &result);
    else if (operation == OPERATION_MULTIPLY)
        overflow = __builtin_mul_overflow(a, b, &result);
    else if (operation == OPERATION_POWER)
        overflow = power_overflows(a, b, &result);
    else
        overflow = division_overflows(a, b, operation == OPERATION_MODULO, &result);
    return overflow ? number_fail_overflow(render) : value_integer(result);
}

static double apply_to_floats(struct render *render, enum operation operation, double a, double b)
{
    switch (operation) {
    case OPERATION_ADD:
        return a + b;
    case OPERATION_SUBTRACT:
        return a - b;
    case OPERATION_MULTIPLY:
        return a * b;
    case OPERATION_DIVIDE:
        return a / b;
    case OPERATION_POWER:
        return pow(a, b);
    default:
        break;
    }
    render_spend(render, FLOAT_REMAINDER_STEPS);
    const double remainder = fmod(a, b);
    const bool was_rounded_up = remainder != 0 && (remainder < 0) != (b < 0);
    if (operation == OPERATION_MODULO)
        return was_rounded_up ? remainder + b : copysign(remainder, b);
    return copysign(round((a - remainder) / b - was_rounded_up), a / b);
}

static struct value apply_to_numbers(struct render *render, enum operation operation, struct value a, struct value b)
{
    const bool is_division = operation >= OPERATION_DIVIDE && operation <= OPERATION_MODULO;
    const bool is_reciprocal = operation == OPERATION_POWER && value_real(b) < 0;
    if ((is_division && !value_is_true(b)) || (is_reciprocal && !value_is_true(a)))
        return render_fail(render, TENON_ERR_INVALID, "division by zero");
    if (value_is_whole(a) && value_is_whole(b) && operation != OPERATION_DIVIDE && !is_reciprocal)
        return apply_to_integers(render, operation, a.integer, b.integer);
    return value_float(apply_to_floats(render, operation, value_real(a), value_real(b)));
}

static bool is_list_or_tuple(struct value value)
{
    return value.kind == VALUE_LIST || value.kind == VALUE_TUPLE;
}

static struct value join_strings(struct render *render, struct value a, struct value b, bool as_markup)
{
    struct value joined = as_markup ? print_to_markup(render, a) : print_to_string(render, a);
    print_value(render, &joined, as_markup ? print_to_markup(render, b) : b);
    joined.markup = as_markup;
    return joined;
}

static struct value repeat(struct render *render, struct value piece, int64_t count)
{
    if (piece.kind == VALUE_STRING) {
        struct value string = string_part(piece, 0, 0);
        string_append_repeated(render, &string, piece, count);
        return string;
    }
    const uint64_t length = count > 0 ? tenon_product(piece.length, (uint64_t)count) : 0;
    struct value list = list_with_room(render, piece.kind, length);
    while (list.length < length && render_ok(render))
        list_extend(render, &list, piece);
    return list;
}

struct value operation_apply(struct render *render, enum operation operation, struct value a, struct value b)
{
    if (operation == OPERATION_CONCATENATE)
        return join_strings(render, a, b, false);
    if (value_is_number(a) && value_is_number(b))
        return apply_to_numbers(render, operation, a, b);
    if (operation == OPERATION_ADD && a.kind == VALUE_STRING && b.kind == VALUE_STRING)
        return join_strings(render, a, b, a.markup || b.markup);
    if (operation == OPERATION_ADD && a.kind == b.kind && is_list_or_tuple(a)) {
        list_extend(render, &a, b);
        return a;
    }
    if (operation == OPERATION_MULTIPLY) {
        const struct value piece = value_is_whole(a) ? b : a;
        const struct value count = value_is_whole(a) ? a : b;
        if (value_is_whole(count) && (piece.kind == VALUE_STRING || is_list_or_tuple(piece)))
            return repeat(render, piece, count.integer);
    }
    if (operation == OPERATION_MODULO && a.kind == VALUE_STRING)
        return format_with_percent(render, a, b);
    if (a.kind == VALUE_UNDEFINED || b.kind == VALUE_UNDEFINED)
        return value_refuse(render, a.kind == VALUE_UNDEFINED ? a : b, "an operand");
    return render_fail(render, TENON_ERR_INVALID, "'%s' does not apply to %s and %s", operation_symbol(operation),
                       value_type_name(a), value_type_name(b));
}

struct value operation_sign(struct render *render, bool is_minus, struct value number)
{
    if (!value_is_number(number))
        return value_refuse(render, number, "a number");
    return apply_to_numbers(render, OPERATION_MULTIPLY, number, value_integer(is_minus ? -1 : 1));
}
