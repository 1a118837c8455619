/* Regular expressions, as ECMAScript reads them with the flag "u" (docs/grammars.md). */
#ifndef TENON_CORE_TEXT_GRAMMAR_PATTERN_PATTERN_H
#define TENON_CORE_TEXT_GRAMMAR_PATTERN_PATTERN_H

#include "text/grammar/terms/build.h"

/* The texts in which the pattern finds a match, as a language for automaton.h. */
term_id pattern_language(struct terms *terms, const char *pattern, size_t length);

#endif
