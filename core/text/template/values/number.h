/* Numbers to and from text, as Python spells them and whatever the locale. */
#ifndef TENON_CORE_TEXT_TEMPLATE_VALUES_NUMBER_H
#define TENON_CORE_TEXT_TEMPLATE_VALUES_NUMBER_H

#include "text/template/render.h"

#define NUMBER_MAX_PRECISION 100

/* The value of a digit in bases up to 36; 36 for any other character. */
int number_digit(char character);

/* Like int() and float(), but absent if `text` is no such number. Base 0 goes by the prefix. */
struct value number_parse_integer(struct render *render, struct value text, int64_t base);
struct value number_parse_float(struct render *render, struct value text);

/* Drops the fraction. */
struct value number_truncate(struct render *render, double real);
struct value number_fail_overflow(struct render *render);

/* repr() of an int or a float. */
void number_print(struct render *render, struct value *out, struct value number);

/* The digits of a number's magnitude, in the style of a printf conversion: one of "dboxXeEfFgG". */
struct value number_digits(struct render *render, struct value number, char style, int precision);

#endif
