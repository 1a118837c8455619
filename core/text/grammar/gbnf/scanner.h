/* The words of GBNF: names, numbers, literals, classes and tokens. */
#ifndef TENON_CORE_TEXT_GRAMMAR_GBNF_SCANNER_H
#define TENON_CORE_TEXT_GRAMMAR_GBNF_SCANNER_H

#include "text/grammar/terms/build.h"
#include "text/grammar/tokens/token_index.h"

struct scanner {
    struct terms *terms;
    const struct token_index *index; /* or NULL */
    const char *text;
    size_t length, at;
};

/* Fails with the line and column of `at`. */
term_id scanner_fail(struct scanner *scanner, size_t at, tenon_status code, const char *format, ...) TENON_PRINTF(4, 5);

/* NUL at the end, and after a failure. */
char scanner_peek(const struct scanner *scanner);

/* Moves past `word`, if that comes next. */
bool scanner_take(struct scanner *scanner, const char *word);

/* Moves past whitespace and comments. */
void scanner_skip(struct scanner *scanner);

/* Moves past a name, and returns its length; 0 if there is none. */
size_t scan_name(struct scanner *scanner);

/* Leaves `*number` alone if there is none. */
bool scan_number(struct scanner *scanner, uint32_t *number);

/* Each starts at its opening sign. */
term_id scan_literal(struct scanner *scanner);
term_id scan_class(struct scanner *scanner);
term_id scan_token(struct scanner *scanner);

#endif
