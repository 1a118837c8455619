#include "text/grammar/schema/numerals.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WHOLE_DIGITS 19      /* as an int64_t has */
#define REAL_WHOLE_DIGITS 15 /* which a double holds exactly */
#define MOST_PLACES 20
#define MOST_EXPONENT 99
#define MOST_ENDINGS 20000

/* Digits in fixed places; the point comes after WHOLE_DIGITS of them. */
struct decimal {
    char digits[WHOLE_DIGITS + MOST_PLACES + 1];
};

/* Numerals without a sign from `low` to `high`. */
struct numerals {
    struct terms *terms;
    struct decimal low, high;
    int end; /* the place after the last that may be written */
    uint32_t modulus;
    uint32_t weights[WHOLE_DIGITS + MOST_PLACES]; /* of each place, by the modulus */
    struct memo endings;                          /* by place and residue, where neither bound is near */
};

static bool rest_is(const struct numerals *numerals, const struct decimal *bound, int place, const char *digit)
{
    return (int)strspn(bound->digits + place, digit) >= numerals->end - place;
}

static term_id write_from(struct numerals *numerals, int place, bool is_at_low, bool is_at_high, uint32_t residue);

static term_id write_digit(struct numerals *numerals, int place, bool is_at_low, bool is_at_high, uint32_t residue)
{
    struct terms *terms = numerals->terms;
    const uint32_t first = is_at_low ? (uint32_t)numerals->low.digits[place] : '0';
    const uint32_t last = is_at_high ? (uint32_t)numerals->high.digits[place] : '9';
    const size_t mark = terms_mark(terms);
    uint32_t start = first;
    term_id shared = NOTHING; /* what follows each digit since `start` */
    for (uint32_t digit = first; digit <= last; digit++) {
        const term_id rest = write_from(numerals, place + 1, is_at_low && digit == first, is_at_high && digit == last,
                                        (residue + (digit - '0') * numerals->weights[place]) % numerals->modulus);
        if (digit > first && rest != shared) {
            terms_push(terms, term_pair(terms, term_range(terms, start, digit - 1), shared));
            start = digit;
        }
        shared = rest;
    }
    terms_push(terms, term_pair(terms, term_range(terms, start, last), shared));
    return terms_pop_choice(terms, mark);
}

/* The digits from `place` on, where those before it equal a bound's or not. */
static term_id write_from(struct numerals *numerals, int place, bool is_at_low, bool is_at_high, uint32_t residue)
{
    struct terms *terms = numerals->terms;
    if (place == numerals->end || terms->status != TENON_OK)
        return residue == 0 ? EMPTY : NOTHING;
    is_at_low = is_at_low && !rest_is(numerals, &numerals->low, place, "0");
    is_at_high = is_at_high && !rest_is(numerals, &numerals->high, place, "9");
    const bool is_free = !is_at_low && !is_at_high;
    term_id rest = NOTHING;
    if (is_free && memo_find(&numerals->endings, (uint32_t)place + 1, residue, &rest))
        return rest;
    rest = write_digit(numerals, place, is_at_low, is_at_high, residue);
    if (place == WHOLE_DIGITS)
        rest = term_pair(terms, term_symbol(terms, '.'), rest);
    else if (place > WHOLE_DIGITS && !is_at_low && residue == 0)
        rest = term_optional(terms, rest);
    if (numerals->endings.count == MOST_ENDINGS)
        return terms_fail(terms, TENON_ERR_LIMIT, "narrow the range with a minimum and a maximum",
                          "its multipleOf takes more than %d states", MOST_ENDINGS);
    if (is_free && !memo_add(&numerals->endings, (uint32_t)place + 1, residue, rest))
        return terms_fail_memory(terms);
    return rest;
}

static int first_place(const struct decimal *decimal)
{
    const int zeros = (int)strspn(decimal->digits, "0");
    return zeros < WHOLE_DIGITS ? zeros : WHOLE_DIGITS - 1;
}

static struct decimal whole_decimal(uint64_t whole)
{
    struct decimal decimal;
    snprintf(decimal.digits, sizeof decimal.digits, "%0*" PRIu64 "%0*d", WHOLE_DIGITS,
             whole % UINT64_C(10000000000000000000), MOST_PLACES, 0);
    return decimal;
}

/* One alternative for each count of digits before the point. */
static term_id write_between(struct terms *terms, struct decimal low, struct decimal high, int places, struct step step)
{
    struct numerals numerals = {terms, low, high, WHOLE_DIGITS + places, step.units ? step.units : 1, {0}, {0}};
    if (strncmp(low.digits, high.digits, (size_t)numerals.end) > 0)
        return NOTHING;
    uint32_t weight = 1;
    for (int place = WHOLE_DIGITS + (int)step.places; place-- > 0; weight = weight * 10 % numerals.modulus)
        numerals.weights[place] = weight;
    const size_t mark = terms_mark(terms);
    for (int place = first_place(&low); place >= first_place(&high); place--) {
        terms_push(terms, write_from(&numerals, place, true, place == first_place(&high), 0));
        numerals.low = whole_decimal(0);
        numerals.low.digits[place > 0 ? place - 1 : 0] = '1';
    }
    memo_free(&numerals.endings);
    return terms_pop_choice(terms, mark);
}

static term_id write_wholes(struct terms *terms, long double low, long double high, struct step step)
{
    if (low > high)
        return NOTHING;
    return write_between(terms, whole_decimal((uint64_t)low), whole_decimal((uint64_t)high), 0, step);
}

term_id integer_numerals(struct terms *terms, struct interval interval, struct step step)
{
    const struct bound from = interval.low;
    const struct bound to = interval.high;
    const long double low = fmaxl(from.is_exclusive ? floorl(from.value) + 1 : ceill(from.value), INT64_MIN);
    const long double high = fminl(to.is_exclusive ? ceill(to.value) - 1 : floorl(to.value), INT64_MAX);
    const term_id negative = write_wholes(terms, fmaxl(-high, 1), -low, step);
    return term_either(terms, write_wholes(terms, fmaxl(low, 0), high, step),
                       term_pair(terms, term_symbol(terms, '-'), negative));
}

/* Gives the digits alone, as the point differs between locales, and returns the first one's power of ten. */
static int print_digits(double magnitude, int precision, char digits[static 18])
{
    char printed[64];
    snprintf(printed, sizeof printed, "%.*e", precision - 1, magnitude);
    const char *exponent = strrchr(printed, 'e');
    snprintf(digits, 18, "%c%.*s", printed[0], (precision - 1) % 17, exponent - (precision - 1));
    return (int)strtol(exponent + 1, NULL, 10);
}

static double read_real(const char *digits, int exponent)
{
    char text[48];
    snprintf(text, sizeof text, "%se%d", digits, exponent);
    return strtod(text, NULL);
}

int real_precision(double value)
{
    int precision = 15;
    for (; precision < 17; precision++) {
        char digits[18];
        const int exponent = print_digits(fabs(value), precision, digits);
        if (read_real(digits, exponent - (precision - 1)) == fabs(value))
            break;
    }
    return precision;
}

/* The shortest decimal that reads as `magnitude`, which is at most 1e15, cut or rounded up to so many places. Reading
 * keeps order, so no numeral on one side of it reads as a double on the other. */
static struct decimal to_decimal(double magnitude, int places, bool rounds_up)
{
    char digits[18];
    const int exponent = print_digits(magnitude, real_precision(magnitude), digits);
    struct decimal decimal = whole_decimal(0);
    bool carries = false;
    for (int i = 0; digits[i] != '\0'; i++) {
        const int place = WHOLE_DIGITS - 1 - exponent + i;
        if (place < WHOLE_DIGITS + places)
            decimal.digits[place] = digits[i];
        else
            carries |= rounds_up && digits[i] != '0';
    }
    for (int place = WHOLE_DIGITS + places - 1; carries; place--) {
        carries = decimal.digits[place] == '9';
        decimal.digits[place] = (char)(carries ? '0' : decimal.digits[place] + 1);
    }
    return decimal;
}

static term_id write_powers(struct terms *terms, int low, int high)
{
    const term_id digits = write_wholes(terms, fmaxl(low, 0), high, (struct step){0});
    return term_pair(terms, term_optional(terms, term_symbol(terms, '0')), digits);
}

/* With an exponent, for the powers of ten that lie wholly in the interval. */
static term_id write_scientific(struct terms *terms, double low, double high)
{
    int least = -MOST_EXPONENT;
    int most = MOST_EXPONENT;
    while (least <= most && read_real("1", least) < low)
        least++;
    while (least <= most && read_real("1", most + 1) > high)
        most--;
    const term_id positive =
        term_pair(terms, term_optional(terms, term_symbol(terms, '+')), write_powers(terms, least, most));
    const term_id negative = term_pair(terms, term_symbol(terms, '-'), write_powers(terms, -most, -least));
    const term_id places = term_repeat(terms, term_range(terms, '0', '9'), 1, MOST_PLACES);
    const term_id fraction = term_optional(terms, term_pair(terms, term_symbol(terms, '.'), places));
    const term_id letter = term_either(terms, term_symbol(terms, 'e'), term_symbol(terms, 'E'));
    return term_triple(terms, term_range(terms, '1', '9'), fraction,
                       term_pair(terms, letter, term_either(terms, positive, negative)));
}

static term_id write_magnitudes(struct terms *terms, double low, double high, struct step step)
{
    const int places = step.units == 0 ? MOST_PLACES : (int)step.places;
    const double largest = read_real("1", REAL_WHOLE_DIGITS);
    low = low > 0 ? low : 0;
    if (low > high || places == 0)
        return NOTHING;
    const term_id scientific = step.units == 0 ? write_scientific(terms, low, high) : NOTHING;
    if (low >= largest)
        return scientific;
    struct decimal most = whole_decimal(0);
    if (high < largest)
        most = to_decimal(fabs(high), places, false);
    else
        memset(most.digits + WHOLE_DIGITS - REAL_WHOLE_DIGITS, '9', REAL_WHOLE_DIGITS + MOST_PLACES);
    return term_either(terms, scientific, write_between(terms, to_decimal(low, places, true), most, places, step));
}

/* The nearest double that the bound allows, on the side of `inward`. */
static double inner_double(struct bound bound, double inward)
{
    const double nearest = (double)bound.value;
    const bool is_outside = inward > 0 ? nearest < bound.value : nearest > bound.value;
    return is_outside || (bound.is_exclusive && nearest == bound.value) ? nextafter(nearest, inward) : nearest;
}

term_id real_numerals(struct terms *terms, struct interval interval, struct step step)
{
    const double low = inner_double(interval.low, INFINITY);
    const double high = inner_double(interval.high, -INFINITY);
    const term_id negative = low < 0 ? write_magnitudes(terms, -high, -low, step) : NOTHING;
    return term_either(terms, write_magnitudes(terms, low, high, step),
                       term_pair(terms, term_symbol(terms, '-'), negative));
}
