/* A template's source as tokens, with comments dropped and white space controlled. */
#ifndef TENON_CORE_TEXT_TEMPLATE_SYNTAX_LEXER_H
#define TENON_CORE_TEXT_TEMPLATE_SYNTAX_LEXER_H

#include "text/template/render.h"

enum lexeme_kind {
    LEXEME_END,
    LEXEME_TEXT,
    LEXEME_OPEN_OUTPUT,
    LEXEME_OPEN_TAG,
    LEXEME_CLOSE,
    LEXEME_NAME,
    LEXEME_SYMBOL,
    LEXEME_STRING,
    LEXEME_NUMBER
};

struct lexeme {
    enum lexeme_kind kind;
    uint32_t line;
    struct value value; /* a literal's value; otherwise the text */
};

/* Fills `lexemes` and ends them with LEXEME_END, unless the render fails. Their values are on the render's heap. */
void lex_template(struct render *render, const char *source, size_t length, tenon_bytes *lexemes);

#endif
