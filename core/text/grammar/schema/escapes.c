/* The escapes of JSON strings. \u is for control characters, and for any other only where all are allowed. */

#include "text/grammar/schema/syntax.h"

/* One hexadecimal digit with a value from `low` to `high`, in either case. */
static term_id hex_digit(struct terms *terms, uint32_t low, uint32_t high)
{
    const term_id digits = low <= 9 ? term_range(terms, '0' + low, '0' + (high < 9 ? high : 9)) : NOTHING;
    if (high <= 9)
        return digits;
    const uint32_t first = low > 10 ? low - 10 : 0;
    const term_id small = term_range(terms, 'a' + first, 'a' + high - 10);
    return term_either(terms, digits, term_either(terms, small, term_range(terms, 'A' + first, 'A' + high - 10)));
}

/* Every character but NUL, which many parsers refuse. A surrogate comes only in a pair. */
static term_id any_code(struct terms *terms)
{
    const term_id zero = term_symbol(terms, '0');
    const term_id any = hex_digit(terms, 0, 15);
    const term_id two = term_repeat(terms, any, 2, 2);
    const term_id d = hex_digit(terms, 13, 13);
    term_id not_zero = hex_digit(terms, 1, 15);
    for (uint32_t digits = 1; digits < 3; digits++)
        not_zero = term_either(terms, term_pair(terms, zero, not_zero),
                               term_pair(terms, hex_digit(terms, 1, 15), term_repeat(terms, any, digits, digits)));
    const term_id second_half =
        term_pair(terms, term_string(terms, "\\u"), term_triple(terms, d, hex_digit(terms, 12, 15), two));

    const size_t mark = terms_mark(terms);
    terms_push(terms, term_pair(terms, zero, not_zero));
    terms_push(terms,
               term_triple(terms, term_either(terms, hex_digit(terms, 1, 12), hex_digit(terms, 14, 15)), any, two));
    terms_push(terms, term_triple(terms, d, hex_digit(terms, 0, 7), two));
    terms_push(terms, term_pair(terms, term_triple(terms, d, hex_digit(terms, 8, 11), two), second_half));
    return terms_pop_choice(terms, mark);
}

static term_id control_codes(struct terms *terms, term_id set)
{
    const term_id controls = set_within(terms, set, set == term_symbol(terms, 0) ? 0 : 1, 0x1F);
    const size_t mark = terms_mark(terms);
    for (uint32_t code = 0; controls != NOTHING && code < 0x20; code++)
        if (set_has(terms, controls, code))
            terms_push(terms,
                       term_pair(terms, term_symbol(terms, '0' + code / 16), hex_digit(terms, code % 16, code % 16)));
    return term_pair(terms, term_string(terms, "00"), terms_pop_choice(terms, mark));
}

static term_id escapes(struct terms *terms, term_id set)
{
    static const char meanings[] = "\"\\\b\f\n\r\t";
    static const char letters[] = "\"\\bfnrt";
    const bool is_any = set == term_any_character(terms);
    const size_t mark = terms_mark(terms);
    for (size_t i = 0; meanings[i] != '\0'; i++)
        if (set_has(terms, set, (uint32_t)meanings[i]))
            terms_push(terms, term_symbol(terms, (uint32_t)letters[i]));
    terms_push(terms, is_any ? term_symbol(terms, '/') : NOTHING);
    terms_push(terms, term_pair(terms, term_symbol(terms, 'u'), is_any ? any_code(terms) : control_codes(terms, set)));
    return term_pair(terms, term_symbol(terms, '\\'), terms_pop_choice(terms, mark));
}

term_id spell_in_json(struct terms *terms, term_id set)
{
    const struct term only = terms->all[set];
    if (only.kind == TERM_RANGE && only.low == only.high && only.low >= ' ' && only.low != '"' && only.low != '\\')
        return set;
    const size_t mark = terms_mark(terms);
    terms_push(terms, set_within(terms, set, ' ', '"' - 1));
    terms_push(terms, set_within(terms, set, '"' + 1, '\\' - 1));
    terms_push(terms, set_within(terms, set, '\\' + 1, LAST_CHARACTER));
    terms_push(terms, escapes(terms, set));
    return terms_pop_choice(terms, mark);
}
