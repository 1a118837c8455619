/* Some of a list of parts, in their order: the members of an object, or items that must differ. */
#ifndef TENON_CORE_TEXT_GRAMMAR_SCHEMA_SELECTION_H
#define TENON_CORE_TEXT_GRAMMAR_SCHEMA_SELECTION_H

#include "text/grammar/schema/syntax.h"

struct part {
    term_id term;
    bool is_required;
};

struct selection {
    const struct part *parts;
    size_t count;
    term_id other; /* any number of these may follow, but as they may be alike, only one counts toward the least */
    struct range counts;
};

term_id write_selection(struct converter *converter, struct selection selection, const char *brackets,
                        enum setting setting);

#endif
