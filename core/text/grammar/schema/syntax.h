/* How values are written: as JSON, or as the converter's struct value_syntax says. */
#ifndef TENON_CORE_TEXT_GRAMMAR_SCHEMA_SYNTAX_H
#define TENON_CORE_TEXT_GRAMMAR_SCHEMA_SYNTAX_H

#include "text/grammar/schema/converter.h"

/* `language` and `lengths` are as in automaton.h. */
term_id syntax_string(struct converter *converter, term_id language, struct range lengths, enum setting setting);

/* In the next five, `setting` is that of the object or array. */
term_id syntax_key(struct converter *converter, struct key key, enum setting setting);
term_id syntax_any_key(struct converter *converter, term_id language, enum setting setting);
term_id syntax_member(struct converter *converter, term_id key, term_id value, enum setting setting);
term_id syntax_separator(struct converter *converter, enum setting setting);

/* `brackets` are "{}" or "[]", and `content` has at least one part. */
term_id syntax_enclose(struct converter *converter, const char *brackets, term_id content, bool may_be_empty,
                       enum setting setting);

static inline enum setting setting_inside(enum setting setting)
{
    return setting == AS_MEMBERS ? AS_MEMBER : AS_VALUE;
}

/* For qsort(), on anything that starts with a struct key: the order of `sorted_keys`. */
int syntax_compare_keys(const void *first, const void *second);

/* Exactly this value. */
term_id write_literal(struct converter *converter, const json_t *value, enum setting setting);

/* How a JSON string holds one character of a set. */
term_id spell_in_json(struct terms *terms, term_id set);

#endif
