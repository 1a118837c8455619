#include "text/template/values/format.h"

#include <math.h>

#include "text/template/values/access.h"
#include "text/template/values/dict.h"
#include "text/template/values/letters.h"
#include "text/template/values/number.h"
#include "text/template/values/print.h"
#include "text/template/values/strings.h"

#define NO_PRECISION (-1)
#define DEFAULT_PRECISION 6
#define LARGEST_WIDTH 1000000000

/* How one value is laid out. The letters are those of Python's format specifications, or 0. */
struct field {
    struct value fill;
    char align;
    char sign;
    char grouping;
    char style;
    int width;
    int precision;
};

static struct value take_until(struct value *text, const char *stops)
{
    const struct value whole = *text;
    for (struct value probe = whole; text->length > 0 && !string_take_one_of(&probe, stops); probe = *text)
        *text = string_part(*text, 1, text->length);
    return string_part(whole, 0, whole.length - text->length);
}

static int take_number(struct value *text)
{
    int number = 0;
    for (char digit; (digit = string_take_one_of(text, "0123456789"));)
        number = number >= LARGEST_WIDTH / 10 ? LARGEST_WIDTH : number * 10 + digit - '0';
    return number;
}

static struct value group_thousands(struct render *render, struct value digits, char separator)
{
    uint32_t whole = 0;
    while (whole < digits.length && letter_is_ascii_digit(digits.bytes[whole]))
        whole++;
    struct value grouped = value_string("");
    for (uint32_t i = 0; i < digits.length; i++) {
        string_append_bytes(render, &grouped, &separator, i > 0 && i < whole && (whole - i) % 3 == 0, false);
        string_append(render, &grouped, string_part(digits, i, i + 1));
    }
    return grouped;
}

static struct value spell_magnitude(struct render *render, struct value number, const struct field *field)
{
    const int precision = field->precision == NO_PRECISION ? DEFAULT_PRECISION : field->precision;
    if (field->style == '%') {
        struct value digits = number_digits(render, value_float(value_real(number) * 100), 'f', precision);
        string_append_text(render, &digits, "%");
        return digits;
    }
    if (field->style && strchr(value_is_whole(number) ? "dboxXeEfFgG" : "eEfFgG", field->style))
        return number_digits(render, number, field->style, precision);
    struct value digits = value_string("");
    if (field->style || field->precision != NO_PRECISION)
        render_fail(render, TENON_ERR_UNSUPPORTED, "the format '%s' is not supported for %s",
                    field->style ? (char[]){field->style, '\0'} : ".N", value_type_name(number));
    number_print(render, &digits, number);
    string_take_one_of(&digits, "-");
    return digits;
}

static void append_field(struct render *render, struct value *out, struct value value, const struct field *field)
{
    struct value sign = value_string("");
    struct value text = value;
    if (value_is_number(value)) {
        const bool is_negative = signbit(value_real(value)) && !isnan(value_real(value));
        sign = value_string(is_negative ? "-" : field->sign == '+' ? "+" : field->sign == ' ' ? " " : "");
        text = spell_magnitude(render, value, field);
        if (field->grouping)
            text = group_thousands(render, text, field->grouping);
    } else if (value.kind != VALUE_STRING || (field->style && field->style != 's')) {
        value_refuse(render, value, "a number to format");
        return;
    } else if (field->precision != NO_PRECISION) {
        const struct value none = value_of_kind(VALUE_NONE);
        text = access_slice(render, text, none, value_integer(field->precision), none);
    }
    const int64_t used = field->width > 0 ? string_count_characters(render, text) + sign.length : 0;
    const int64_t padding = field->width > used ? field->width - used : 0;
    const int align = field->align ? field->align : value_is_number(value) ? '>' : '<';
    const int64_t before = align == '<' ? 0 : align == '^' ? padding / 2 : padding;
    string_append_repeated(render, out, field->fill, align == '=' ? 0 : before);
    string_append(render, out, sign);
    string_append_repeated(render, out, field->fill, align == '=' ? before : 0);
    string_append(render, out, text);
    string_append_repeated(render, out, field->fill, padding - before);
}

static struct value convert(struct render *render, struct value value, char conversion)
{
    if (conversion == 's')
        return print_to_string(render, value);
    struct value text = value_string("");
    print_repr(render, &text, value);
    return text;
}

static struct field take_percent_field(struct render *render, struct value *pattern)
{
    struct field field = {.fill = value_string(" "), .align = '>', .precision = NO_PRECISION};
    for (char flag; (flag = string_take_one_of(pattern, "-0+ "));) {
        if (flag == '-')
            field.align = '<';
        else if (flag == '0' && field.align != '<')
            field.align = '=';
        else if (flag != '0' && field.sign != '+')
            field.sign = flag;
    }
    field.width = take_number(pattern);
    if (string_take_one_of(pattern, "."))
        field.precision = take_number(pattern);
    field.style = string_take_one_of(pattern, "srdioxXeEfFgG");
    if (!field.style)
        render_fail(render, TENON_ERR_UNSUPPORTED, "the %% format that goes on with '%.*s' is not supported",
                    QUOTED(*pattern));
    return field;
}

static void append_percent_field(struct render *render, struct value *out, struct value value, struct field field)
{
    if (field.style == 's' || field.style == 'r') {
        value = convert(render, value, field.style);
        field.style = 's';
    } else if (field.align == '=') {
        field.fill = value_string("0");
    }
    if (field.style == 'd' || field.style == 'i') {
        value = value.kind == VALUE_FLOAT ? number_truncate(render, value.real) : value;
        field.style = 'd';
    }
    if (field.precision != NO_PRECISION && strchr("doxX", field.style))
        render_fail(render, TENON_ERR_UNSUPPORTED, "a precision in the format '%%%c' is not supported", field.style);
    append_field(render, out, value, &field);
}

struct value format_with_percent(struct render *render, struct value pattern, struct value values)
{
    const uint32_t count = values.kind == VALUE_TUPLE ? values.length : 1;
    uint32_t used = 0;
    struct value out = value_string("");
    for (render_spend(render, pattern.length); render_spend(render, 4);) {
        string_append(render, &out, take_until(&pattern, "%"));
        const struct value percent = string_part(pattern, 0, pattern.length > 0);
        if (!string_take_one_of(&pattern, "%"))
            break;
        if (string_take_one_of(&pattern, "%")) {
            string_append(render, &out, percent);
            continue;
        }
        struct value value = value_of_kind(VALUE_ABSENT);
        if (values.kind == VALUE_DICT && string_take_one_of(&pattern, "(")) {
            value = dict_get(render, values, take_until(&pattern, ")"));
            string_take_one_of(&pattern, ")");
        } else if (used < count) {
            value = values.kind == VALUE_TUPLE ? values.items[used] : values;
            used++;
        }
        if (value.kind == VALUE_ABSENT)
            return render_fail(render, TENON_ERR_INVALID, "a %% format has too few values");
        append_percent_field(render, &out, value, take_percent_field(render, &pattern));
    }
    if (used < count && values.kind != VALUE_DICT && values.kind != VALUE_LIST && values.kind != VALUE_UNDEFINED)
        return render_fail(render, TENON_ERR_INVALID, "a %% format has too many values");
    return out;
}

static struct field parse_brace_field(struct render *render, struct value specification, bool is_number)
{
    struct field field = {.precision = NO_PRECISION};
    struct value rest = specification;
    uint32_t second = 0;
    string_next(rest, &second);
    struct value after_fill = string_part(rest, second, rest.length);
    field.align = string_take_one_of(&after_fill, "<>^=");
    if (field.align) {
        field.fill = string_part(rest, 0, second);
        rest = after_fill;
    } else {
        field.align = string_take_one_of(&rest, "<>^=");
    }
    field.sign = string_take_one_of(&rest, "+- ");
    const bool pads_with_zeros = string_take_one_of(&rest, "0");
    field.fill = value_or(field.fill, value_string(pads_with_zeros ? "0" : " "));
    if (pads_with_zeros && is_number && !field.align)
        field.align = '=';
    field.width = take_number(&rest);
    field.grouping = string_take_one_of(&rest, ",_");
    if (string_take_one_of(&rest, "."))
        field.precision = take_number(&rest);
    field.style = string_take_one_of(&rest, "sdboxXeEfFgG%");
    if (rest.length > 0 || (field.grouping && (pads_with_zeros || (field.style && strchr("boxX", field.style)))))
        render_fail(render, TENON_ERR_UNSUPPORTED, "the format '%.*s' is not supported", QUOTED(specification));
    return field;
}

static struct value index_or_name(struct render *render, struct value text)
{
    return letters_are(render, text, CLASS_DIGIT) ? value_or(number_parse_integer(render, text, 10), text) : text;
}

/* Reads what stands between "{" and the conversion, such as "", "1", "name.role" or "0[2]". */
static struct value take_reference(struct render *render, struct value *text, const struct arguments *arguments,
                                   int64_t *next_index)
{
    const struct value name = take_until(text, ".[!:");
    const struct value key = name.length == 0 ? value_integer((*next_index)++) : index_or_name(render, name);
    struct value value = value_of_kind(VALUE_ABSENT);
    if (key.kind == VALUE_STRING)
        value = dict_get(render, arguments->named, key);
    else if (key.kind == VALUE_INTEGER && key.integer < arguments->positional.length)
        value = arguments->positional.items[key.integer];
    if (value.kind == VALUE_ABSENT)
        return render_fail(render, TENON_ERR_INVALID, "format() has no value for '{%.*s}'", QUOTED(name));

    for (char opener; (opener = string_take_one_of(text, ".["));) {
        if (opener == '.')
            value = access_attribute(render, value, take_until(text, ".[!:"));
        else
            value = access_item(render, value, index_or_name(render, take_until(text, "]")));
        string_take_one_of(text, "]");
    }
    return value;
}

static void append_brace_field(struct render *render, struct value *out, struct value value, struct value rest)
{
    if (string_take_one_of(&rest, "!"))
        value = convert(render, value, string_take_one_of(&rest, "sr"));
    string_take_one_of(&rest, ":");
    if (rest.length == 0) {
        print_value(render, out, value);
        return;
    }
    const struct field field = parse_brace_field(render, rest, value_is_number(value));
    append_field(render, out, value, &field);
}

struct value format_with_braces(struct render *render, struct value pattern, const struct arguments *arguments)
{
    int64_t next_index = 0;
    struct value out = value_string("");
    for (render_spend(render, pattern.length); render_spend(render, 4);) {
        string_append(render, &out, take_until(&pattern, "{}"));
        const struct value brace = string_part(pattern, 0, pattern.length > 0);
        const char taken = string_take_one_of(&pattern, "{}");
        if (!taken)
            break;
        if (string_take_one_of(&pattern, taken == '{' ? "{" : "}")) {
            string_append(render, &out, brace);
            continue;
        }
        struct value inside = take_until(&pattern, "{}");
        if (taken == '}' || !string_take_one_of(&pattern, "}"))
            return render_fail(render, TENON_ERR_UNSUPPORTED, "format() does not support a lone or nested brace");
        const struct value value = take_reference(render, &inside, arguments, &next_index);
        append_brace_field(render, &out, value, inside);
    }
    return out;
}
