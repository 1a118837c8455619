/* From a language of texts, which may use TERM_BOTH and TERM_NOT but no rules, to a term that a grammar can hold. */
#ifndef TENON_CORE_TEXT_GRAMMAR_TERMS_AUTOMATON_H
#define TENON_CORE_TEXT_GRAMMAR_TERMS_AUTOMATON_H

#include "text/grammar/terms/build.h"

/* How one character of a set is written. */
typedef term_id spelling(struct terms *terms, term_id set);

/* The texts of `language` that have from `lengths.low` to `lengths.high` characters; NOTHING if there are none. `spell`
 * may be NULL. Where counting takes a rule for each state and length, the longest texts may be left out
 * (docs/grammars.md). */
term_id language_write(struct terms *terms, term_id language, struct range lengths, spelling *spell);

#define ANY_LENGTH ((struct range){0, UNBOUNDED})

/* The texts that contain none of `parts`. */
term_id language_without(struct terms *terms, term_id parts);

/* The part of language_write() that makes a rule of each state of the language's automaton. */
term_id automaton_write(struct terms *terms, term_id language, struct range lengths, spelling *spell);

#endif
