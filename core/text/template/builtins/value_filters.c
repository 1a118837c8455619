/* Filters on numbers, and on values of any type. */
#include <math.h>

#include "text/template/builtins/json_output.h"
#include "text/template/values/access.h"
#include "text/template/values/number.h"
#include "text/template/values/operators.h"
#include "text/template/values/strings.h"

static struct value filter_default(struct render *render, const struct call *call)
{
    (void)render;
    const bool is_missing =
        value_is_true(call->argument[1]) ? !value_is_true(call->subject) : call->subject.kind == VALUE_UNDEFINED;
    return is_missing ? value_or(call->argument[0], value_string("")) : call->subject;
}

static struct value filter_attr(struct render *render, const struct call *call)
{
    return value_or(access_member(render, call->subject, call->argument[0]), value_undefined(call->argument[0]));
}

/* Absent if `value` is not a number and does not spell one. */
static struct value to_float(struct render *render, struct value value)
{
    if (value.kind == VALUE_UNDEFINED)
        return value_refuse(render, value, "a number");
    if (value.kind == VALUE_STRING)
        return number_parse_float(render, value);
    return value_is_number(value) ? value_float(value_real(value)) : value_of_kind(VALUE_ABSENT);
}

static struct value filter_float(struct render *render, const struct call *call)
{
    return value_or(to_float(render, call->subject), value_or(call->argument[0], value_float(0)));
}

static struct value filter_int(struct render *render, const struct call *call)
{
    if (value_is_whole(call->subject))
        return value_integer(call->subject.integer);
    if (call->subject.kind == VALUE_STRING) {
        const int64_t base = value_need_integer(render, call->argument[1], 10);
        const struct value integer = number_parse_integer(render, call->subject, base);
        if (integer.kind != VALUE_ABSENT)
            return integer;
    }
    const struct value real = to_float(render, call->subject);
    if (real.kind == VALUE_FLOAT && isfinite(real.real))
        return number_truncate(render, real.real);
    return value_or(call->argument[0], value_integer(0));
}

static struct value filter_abs(struct render *render, const struct call *call)
{
    return operation_sign(render, value_is_number(call->subject) && signbit(value_real(call->subject)), call->subject);
}

/* Ties go to the even neighbour, and are judged on the exact binary value, as printf does too. */
static struct value round_to_nearest(struct render *render, struct value number, int precision)
{
    const double real = value_real(number);
    if (precision < 0) {
        const double unit = pow(10, -precision);
        const double rounded = nearbyint(real / unit) * unit;
        return value_is_whole(number) ? number_truncate(render, rounded) : value_float(rounded);
    }
    if (value_is_whole(number))
        return value_integer(number.integer);
    const struct value magnitude = number_parse_float(render, number_digits(render, number, 'f', precision));
    return value_float(copysign(magnitude.real, real));
}

static struct value filter_round(struct render *render, const struct call *call)
{
    const int64_t precision = value_need_integer(render, call->argument[0], 0);
    const struct value method = value_need_string(render, call->argument[1], "common");
    if (!value_is_number(call->subject))
        return value_refuse(render, call->subject, "a number");
    if (precision < -NUMBER_MAX_PRECISION || precision > NUMBER_MAX_PRECISION)
        return render_fail(render, TENON_ERR_LIMIT, "round() takes at most %d places", NUMBER_MAX_PRECISION);
    if (string_is(method, "common"))
        return round_to_nearest(render, call->subject, (int)precision);
    if (!string_is(method, "ceil") && !string_is(method, "floor"))
        return builtin_refuse(render, "rounding method", method);
    const double scale = pow(10, (double)precision);
    const double scaled = value_real(call->subject) * scale;

    /* Python goes through an int here, which has no negative zero. */
    return value_float((string_is(method, "ceil") ? ceil(scaled) : floor(scaled)) / scale + 0.0);
}

const struct builtin jinja_value_filters[] = {
    {"tojson", filter_tojson, TOJSON_PARAMETERS, 0, 0},
    {"default", filter_default, "default_value boolean", 0, 0},
    {"d", filter_default, "default_value boolean", 0, 0},
    {"attr", filter_attr, "name", 1, 0},
    {"int", filter_int, "default base", 0, 0},
    {"float", filter_float, "default", 0, 0},
    {"abs", filter_abs, "", 0, 0},
    {"round", filter_round, "precision method", 0, 0},
    {0},
};
