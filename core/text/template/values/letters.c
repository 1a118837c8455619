#include "text/template/values/letters.h"

#include <utf8proc.h>

#include "text/template/values/strings.h"

enum { CAPITAL_DOTTED_I = 0x130, DOT_ABOVE = 0x307, CAPITAL_SIGMA = 0x3A3, FINAL_SIGMA = 0x3C2 };

bool letter_is_line_break(int32_t character)
{
    return (character >= '\n' && character <= '\r') || (character >= 0x1C && character <= 0x1E) || character == 0x85 ||
           character == 0x2028 || character == 0x2029;
}

bool letter_is_space(int32_t character)
{
    return character == ' ' || character == '\t' || character == 0x1F || letter_is_line_break(character) ||
           (character > 0x7F && utf8proc_category(character) == UTF8PROC_CATEGORY_ZS);
}

static bool is_between(int32_t character, utf8proc_category_t first, utf8proc_category_t last)
{
    const utf8proc_category_t category = utf8proc_category(character);
    return category >= first && category <= last;
}

static bool is_alpha(int32_t character)
{
    return is_between(character, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO);
}

static bool is_cased(int32_t character)
{
    return is_between(character, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LT);
}

static bool is_alphanumeric(int32_t character)
{
    return is_alpha(character) || is_between(character, UTF8PROC_CATEGORY_ND, UTF8PROC_CATEGORY_NO);
}

bool letter_is_word(int32_t character)
{
    return character == '_' || is_alphanumeric(character);
}

bool letter_is_printable(int32_t character)
{
    if (character < 0x7F)
        return character >= ' ';
    return is_between(character, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_SO);
}

static bool fits_class(int32_t character, enum letter_class class)
{
    switch (class) {
    case CLASS_SPACE:
        return letter_is_space(character);
    case CLASS_ALPHA:
        return is_alpha(character);
    case CLASS_DIGIT:
        return utf8proc_category(character) == UTF8PROC_CATEGORY_ND;
    case CLASS_ALNUM:
        return is_alphanumeric(character);
    case CLASS_ASCII:
        return character < 0x80;
    case CLASS_LOWER:
        return utf8proc_category(character) == UTF8PROC_CATEGORY_LL;
    default:
        return utf8proc_category(character) == UTF8PROC_CATEGORY_LU;
    }
}

bool letters_are(struct render *render, struct value string, enum letter_class class)
{
    const bool only_cased = class == CLASS_LOWER || class == CLASS_UPPER;
    bool any = class == CLASS_ASCII;
    for (uint32_t offset = 0; offset < string.length && render_spend(render, 1);) {
        const int32_t character = string_next(string, &offset);
        if (only_cased && !is_cased(character))
            continue;
        if (!fits_class(character, class))
            return false;
        any = true;
    }
    return any;
}

static bool wants_capital(enum letter_case wanted, int32_t character, int32_t previous, bool is_first)
{
    switch (wanted) {
    case CASE_LOWER:
        return false;
    case CASE_UPPER:
        return true;
    case CASE_SWAPPED:
        return fits_class(character, CLASS_LOWER);
    case CASE_CAPITALIZED:
        return is_first;
    case CASE_TITLE:
        return !is_cased(previous);
    default:
        return letter_is_space(previous) || (previous > 0 && previous < 0x80 && strchr("-({[<", previous));
    }
}

static void append_capital(struct render *render, struct value *out, int32_t character, bool as_title, bool requested)
{
    /* Sharp s and the ligatures become the several letters that they fold to. */
    int32_t letters[4] = {character};
    utf8proc_ssize_t count = 1;
    if (character > 0x7F && fits_class(character, CLASS_LOWER))
        count = utf8proc_decompose_char(character, letters, TENON_COUNT(letters), UTF8PROC_CASEFOLD, NULL);
    if (count < 2 || count > (utf8proc_ssize_t)TENON_COUNT(letters)) {
        letters[0] = character;
        count = 1;
    }
    string_append_character(render, out, as_title ? utf8proc_totitle(letters[0]) : utf8proc_toupper(letters[0]),
                            requested);
    for (utf8proc_ssize_t i = 1; i < count; i++)
        string_append_character(render, out, as_title ? letters[i] : utf8proc_toupper(letters[i]), requested);
}

static bool ends_word(struct value string, uint32_t offset)
{
    return offset == string.length || !is_cased(string_next(string, &offset));
}

struct value letters_in_case(struct render *render, struct value string, enum letter_case wanted)
{
    struct value out = string_part(string, 0, 0);
    int32_t previous = ' ';
    for (uint32_t offset = 0; offset < string.length && render_spend(render, 1);) {
        const bool is_first = offset == 0;
        const bool requested = string_is_requested(string, offset);
        const int32_t character = string_next(string, &offset);
        if (wants_capital(wanted, character, previous, is_first)) {
            append_capital(render, &out, character, wanted == CASE_CAPITALIZED || wanted == CASE_TITLE, requested);
        } else if (character == CAPITAL_SIGMA && is_cased(previous) && ends_word(string, offset)) {
            string_append_character(render, &out, FINAL_SIGMA, requested);
        } else {
            string_append_character(render, &out, utf8proc_tolower(character), requested);
            if (character == CAPITAL_DOTTED_I)
                string_append_character(render, &out, DOT_ABOVE, requested);
        }
        previous = character;
    }
    return out;
}
