/* Making terms, in their simplest form. */
#ifndef TENON_CORE_TEXT_GRAMMAR_TERMS_BUILD_H
#define TENON_CORE_TEXT_GRAMMAR_TERMS_BUILD_H

#include "text/grammar/terms/terms.h"

/* Either characters or tokens. Surrogates are no characters. */
term_id term_range(struct terms *terms, uint32_t low, uint32_t high);
term_id term_symbol(struct terms *terms, uint32_t symbol);
term_id term_any_character(struct terms *terms);

/* NOTHING unless the text is UTF-8. */
term_id term_text(struct terms *terms, const char *text, size_t length);
term_id term_string(struct terms *terms, const char *text);

term_id term_pair(struct terms *terms, term_id left, term_id right);
term_id term_triple(struct terms *terms, term_id left, term_id middle, term_id right);
term_id term_either(struct terms *terms, term_id left, term_id right);
term_id term_repeat(struct terms *terms, term_id item, uint32_t least, uint32_t most);
term_id term_optional(struct terms *terms, term_id item);
term_id term_both(struct terms *terms, term_id left, term_id right);
term_id term_not(struct terms *terms, term_id item);

/* A new rule, which is NOTHING until it is defined. Terms with rules in them are described by rules_analyse(). */
term_id term_rule(struct terms *terms);
void term_define(struct terms *terms, term_id rule, term_id body);

/* Lists are made on a stack: take a mark, push the items, then make one term of all since the mark. */
static inline size_t terms_mark(const struct terms *terms)
{
    return terms->stack.length / sizeof(term_id);
}
void terms_push(struct terms *terms, term_id item);
term_id terms_pop_sequence(struct terms *terms, size_t mark);
term_id terms_pop_choice(struct terms *terms, size_t mark);

/* Takes the first item off a choice, or off any other term as a choice of one. `*rest` ends as NOTHING. */
term_id term_next_choice(const struct terms *terms, term_id *rest);

/* A set is NOTHING, a range of characters, or a choice of those. */
bool term_is_set(const struct terms *terms, term_id term);
bool set_has(const struct terms *terms, term_id set, uint32_t code);
term_id set_complement(struct terms *terms, term_id set);
term_id set_within(struct terms *terms, term_id set, uint32_t low, uint32_t high);

#endif
