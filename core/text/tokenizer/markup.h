/* Telling markup, such as <think>, from the user-defined tokens that are ordinary text, such as <table> or spaces. */
#ifndef TENON_CORE_TEXT_TOKENIZER_MARKUP_H
#define TENON_CORE_TEXT_TOKENIZER_MARKUP_H

#include <stdbool.h>
#include <stddef.h>

bool is_spelled_as_markup(const char *text, size_t length);

#endif
