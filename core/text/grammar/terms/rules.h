/* What can be known of rules only once all are defined. */
#ifndef TENON_CORE_TEXT_GRAMMAR_TERMS_RULES_H
#define TENON_CORE_TEXT_GRAMMAR_TERMS_RULES_H

#include "text/grammar/terms/terms.h"

/* Describes every term anew, in linear time. One that no finite text matches then starts with no symbol, so that a
 * derivative is either NOTHING or can be finished (TERM_BOTH aside). Returns a rule that is left-recursive, or else
 * NOTHING. */
term_id rules_analyse(struct terms *terms);

static inline bool term_is_possible(const struct terms *terms, term_id term)
{
    return terms->all[term].may_be_empty || terms->all[term].starts != 0;
}

#endif
