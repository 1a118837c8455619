/* Reading a pattern, for the files of this folder. */
#ifndef TENON_CORE_TEXT_GRAMMAR_PATTERN_READER_H
#define TENON_CORE_TEXT_GRAMMAR_PATTERN_READER_H

#include "text/grammar/gbnf/scanner.h"

/* Until they are resolved, assertions are symbols that no text has. A lookahead is a TERM_BOTH of its pattern and one
 * of the last two. */
enum { AT_START = TEXT_TOKEN_SYMBOLS, AT_END, IS_AHEAD, IS_NOT_AHEAD };

term_id pattern_fail(struct scanner *scanner, tenon_status code, const char *problem);

/* A character, an escape, a class or a dot. */
term_id pattern_read_set(struct scanner *scanner);

/* The texts in which a pattern with assertions finds a match. */
term_id pattern_resolve(struct terms *terms, term_id pattern);

#endif
