#include "text/template/values/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "text/template/values/letters.h"
#include "text/template/values/strings.h"

#define CONVERSION_STEPS 60 /* for one call of snprintf or strtod on a float */
#define ROUND_TRIP_DIGITS 17
#define LARGEST_EXPONENT 100000000

int number_digit(char character)
{
    if (letter_is_ascii_digit(character))
        return character - '0';
    const int lower = character | 0x20;
    return lower >= 'a' && lower <= 'z' ? lower - 'a' + 10 : 36;
}

struct value number_fail_overflow(struct render *render)
{
    return render_fail(render, TENON_ERR_LIMIT, "an integer does not fit in 64 bits");
}

struct value number_truncate(struct render *render, double real)
{
    return real >= -0x1p63 && real < 0x1p63 ? value_integer((int64_t)real) : number_fail_overflow(render);
}

static bool take_minus(struct value *text)
{
    return !string_take_one_of(text, "+") && string_take_one_of(text, "-");
}

/* The next digit, or -1. One underscore may stand between two digits. */
static int take_digit(struct value *text, int64_t base, bool is_first)
{
    const uint32_t at = !is_first && text->length > 1 && text->bytes[0] == '_';
    const int digit = text->length > 0 ? number_digit(text->bytes[at]) : 36;
    if (digit >= base)
        return -1;
    *text = string_part(*text, at + 1, text->length);
    return digit;
}

static int64_t take_prefix(struct value *text, int64_t base)
{
    const int letter = text->length > 2 && text->bytes[0] == '0' ? text->bytes[1] | 0x20 : 0;
    const int prefixed = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 0;
    if (prefixed == 0 || (base != 0 && base != prefixed))
        return base == 0 ? 10 : base;
    *text = string_part(*text, 2, text->length);
    string_take_one_of(text, "_");
    return prefixed;
}

struct value number_parse_integer(struct render *render, struct value text, int64_t base)
{
    const struct value absent = value_of_kind(VALUE_ABSENT);
    if (base < 0 || base == 1 || base > 36 || !render_spend(render, text.length))
        return absent;
    text = string_strip(render, text, absent, SIDE_BOTH);
    const int sign = take_minus(&text) ? -1 : 1;
    base = take_prefix(&text, base);

    int64_t integer = 0;
    bool any = false;
    bool overflow = false;
    for (int digit; (digit = take_digit(&text, base, !any)) >= 0; any = true) {
        overflow |= __builtin_mul_overflow(integer, base, &integer);
        overflow |= __builtin_add_overflow(integer, sign * digit, &integer);
    }
    if (!any || text.length > 0)
        return absent;
    return overflow ? number_fail_overflow(render) : value_integer(integer);
}

static int64_t copy_digits(struct render *render, struct value *text, struct value *digits)
{
    int64_t count = 0;
    for (int digit; (digit = take_digit(text, 10, count == 0)) >= 0; count++)
        string_append_character(render, digits, '0' + digit, false);
    return count;
}

static bool take_exponent(struct value *text, int64_t *exponent)
{
    const int sign = take_minus(text) ? -1 : 1;
    bool any = false;
    for (int digit; (digit = take_digit(text, 10, !any)) >= 0; any = true) {
        if (llabs(*exponent) < LARGEST_EXPONENT)
            *exponent = *exponent * 10 + sign * digit;
    }
    return any;
}

struct value number_parse_float(struct render *render, struct value text)
{
    const struct value absent = value_of_kind(VALUE_ABSENT);
    if (!render_spend(render, CONVERSION_STEPS + text.length))
        return absent;
    text = string_strip(render, text, absent, SIDE_BOTH);
    const double sign = take_minus(&text) ? -1 : 1;
    const struct value word = text.length <= strlen("infinity") ? letters_in_case(render, text, CASE_LOWER) : absent;
    if (string_is(word, "inf") || string_is(word, "infinity"))
        return value_float(sign * INFINITY);
    if (string_is(word, "nan"))
        return value_float(NAN);

    /* strtod() is given no decimal point, which is all that locales disagree on. */
    struct value digits = value_string("");
    copy_digits(render, &text, &digits);
    const int64_t decimals = string_take_one_of(&text, ".") ? copy_digits(render, &text, &digits) : 0;
    int64_t exponent = 0;
    if (digits.length == 0 || (string_take_one_of(&text, "eE") && !take_exponent(&text, &exponent)) || text.length > 0)
        return absent;
    string_append_text(render, &digits, "e");
    number_print(render, &digits, value_integer(exponent - decimals));
    string_append_character(render, &digits, '\0', false);
    return render_ok(render) ? value_float(sign * strtod(digits.bytes, NULL)) : absent;
}

struct decimal {
    char digits[ROUND_TRIP_DIGITS + 1];
    int count;
    int point; /* how many digits come before it */
};

static struct decimal round_to_digits(double magnitude, int count)
{
    char printed[64];
    snprintf(printed, sizeof printed, "%.*e", count - 1, magnitude);
    struct decimal decimal = {0};
    const char *at = printed;
    for (; *at != 'e'; at++) {
        if (letter_is_ascii_digit(*at))
            decimal.digits[decimal.count++] = *at;
    }
    decimal.point = (int)strtol(at + 1, NULL, 10) + 1;
    return decimal;
}

static double decimal_value(const struct decimal *decimal)
{
    char text[64];
    snprintf(text, sizeof text, "%se%d", decimal->digits, decimal->point - decimal->count);
    return strtod(text, NULL);
}

static struct decimal shortest_decimal(struct render *render, double magnitude)
{
    for (int count = 1;; count++) {
        render_spend(render, 2 * CONVERSION_STEPS);
        struct decimal decimal = round_to_digits(magnitude, count);
        const double nearest = decimal_value(&decimal);
        if (nearest == magnitude || count == ROUND_TRIP_DIGITS)
            return decimal;

        /* Floats lie twice as far apart above a power of two, so the farther neighbour may still read back. */
        if (nearest < magnitude && decimal.digits[count - 1] != '9') {
            decimal.digits[count - 1]++;
            if (decimal_value(&decimal) == magnitude)
                return decimal;
        }
    }
}

static void spell_float(struct render *render, double real, char *text, size_t size)
{
    static const char zeros[] = "0000000000000000";
    const char *sign = signbit(real) && !isnan(real) ? "-" : "";
    if (!isfinite(real)) {
        snprintf(text, size, "%s%s", sign, isnan(real) ? "nan" : "inf");
        return;
    }
    const struct decimal d = shortest_decimal(render, fabs(real));
    if (d.point > 16 || d.point < -3)
        snprintf(text, size, "%s%c%s%se%+03d", sign, d.digits[0], d.count > 1 ? "." : "", d.digits + 1, d.point - 1);
    else if (d.point <= 0)
        snprintf(text, size, "%s0.%.*s%s", sign, -d.point, zeros, d.digits);
    else if (d.point >= d.count)
        snprintf(text, size, "%s%s%.*s.0", sign, d.digits, d.point - d.count, zeros);
    else
        snprintf(text, size, "%s%.*s.%s", sign, d.point, d.digits, d.digits + d.point);
}

static void append_magnitude(struct render *render, struct value *out, struct value number, unsigned base)
{
    char digits[64];
    size_t start = sizeof digits;
    uint64_t magnitude = number.integer < 0 ? -(uint64_t)number.integer : (uint64_t)number.integer;
    do {
        digits[--start] = "0123456789abcdef"[magnitude % base];
        magnitude /= base;
    } while (magnitude > 0 && render_spend(render, 1));
    string_append_bytes(render, out, digits + start, sizeof digits - start, number.requested);
}

void number_print(struct render *render, struct value *out, struct value number)
{
    if (number.kind == VALUE_FLOAT) {
        char text[64];
        spell_float(render, number.real, text, sizeof text);
        string_append_bytes(render, out, text, strlen(text), number.requested);
    } else {
        string_append_bytes(render, out, "-", number.integer < 0, number.requested);
        append_magnitude(render, out, number, 10);
    }
}

static void append_float_digits(struct render *render, struct value *out, struct value number, int style, int precision)
{
    char text[320 + NUMBER_MAX_PRECISION + 16];
    const double magnitude = fabs(value_real(number));
    snprintf(text, sizeof text, style == 'e' ? "%.*e" : style == 'f' ? "%.*f" : "%.*g", precision, magnitude);

    /* Whatever else stands among the digits is the locale's decimal point. */
    size_t length = 0;
    for (const char *at = text; *at; at++) {
        if (number_digit(*at) < 36 || *at == '+' || *at == '-')
            text[length++] = *at;
        else if (length > 0 && text[length - 1] != '.')
            text[length++] = '.';
    }
    render_spend(render, CONVERSION_STEPS + 4 * length);
    string_append_bytes(render, out, text, length, number.requested);
}

struct value number_digits(struct render *render, struct value number, char style, int precision)
{
    struct value digits = value_string("");
    const int lower = style | 0x20;
    if (precision > NUMBER_MAX_PRECISION)
        render_fail(render, TENON_ERR_LIMIT, "a precision of %d is above %d", precision, NUMBER_MAX_PRECISION);
    else if (strchr("efg", lower))
        append_float_digits(render, &digits, number, lower, precision);
    else
        append_magnitude(render, &digits, number, lower == 'x' ? 16 : lower == 'o' ? 8 : lower == 'b' ? 2 : 10);
    return lower == style ? digits : letters_in_case(render, digits, CASE_UPPER);
}
