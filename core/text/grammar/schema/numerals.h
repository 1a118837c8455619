/* The ways to write the numbers of an interval. */
#ifndef TENON_CORE_TEXT_GRAMMAR_SCHEMA_NUMERALS_H
#define TENON_CORE_TEXT_GRAMMAR_SCHEMA_NUMERALS_H

#include <jansson.h>

#include "text/grammar/terms/build.h"

/* A long double holds every int64_t and every double. */
struct bound {
    long double value; /* may be infinite */
    bool is_exclusive;
};

struct interval {
    struct bound low, high;
};

/* Numbers are multiples of `units` times ten to the minus `places`. Zeroed, it allows all. */
struct step {
    uint32_t units, places;
};

static inline long double number_value(const json_t *number)
{
    return json_is_integer(number) ? (long double)json_integer_value(number) : json_real_value(number);
}

/* Those that fit an int64_t, in digits alone. */
term_id integer_numerals(struct terms *terms, struct interval interval, struct step step);

/* With a point or an exponent. Each is in the interval both exactly and when it is read as a double. */
term_id real_numerals(struct terms *terms, struct interval interval, struct step step);

/* The fewest significant digits, of 15 to 17, that read back as `value`. */
int real_precision(double value);

#endif
