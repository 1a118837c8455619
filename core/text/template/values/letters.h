/* Classes of characters and their case, as Python has them. */
#ifndef TENON_CORE_TEXT_TEMPLATE_VALUES_LETTERS_H
#define TENON_CORE_TEXT_TEMPLATE_VALUES_LETTERS_H

#include "text/template/render.h"

enum letter_case {
    CASE_LOWER,
    CASE_UPPER,
    CASE_SWAPPED,
    CASE_CAPITALIZED,
    CASE_TITLE, /* str.title(): a capital after anything but a letter */
    CASE_WORDS  /* Jinja's title filter: a capital after a space, a hyphen or an opening bracket */
};

enum letter_class { CLASS_SPACE, CLASS_ALPHA, CLASS_DIGIT, CLASS_ALNUM, CLASS_ASCII, CLASS_LOWER, CLASS_UPPER };

static inline bool letter_is_ascii_digit(int32_t character)
{
    return character >= '0' && character <= '9';
}

bool letter_is_space(int32_t character);
bool letter_is_line_break(int32_t character);
bool letter_is_word(int32_t character);
bool letter_is_printable(int32_t character);

/* As str.isspace() and its kin. */
bool letters_are(struct render *render, struct value string, enum letter_class class);

struct value letters_in_case(struct render *render, struct value string, enum letter_case wanted);

#endif
