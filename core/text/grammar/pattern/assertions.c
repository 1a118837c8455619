/* Anchors and lookaheads. A pattern is resolved from its end, so each is met knowing all that may follow it. */
#include "text/grammar/pattern/reader.h"

/* What the text may be from some point to its end: if that point is its start, and if it is not. */
struct ending {
    term_id at_start, later;
};

static bool has_assertions(struct terms *terms, term_id pattern)
{
    bool found = false;
    if (!terms_enter(terms))
        return false;
    for (; !found && pattern != NOTHING && terms_spend(terms, 1); pattern = terms->all[pattern].right) {
        const struct term *term = &terms->all[pattern];
        found = (term->kind == TERM_RANGE && term->low >= AT_START) || has_assertions(terms, term->left);
    }
    terms->depth--;
    return found;
}

static struct ending either_ending(struct terms *terms, struct ending a, struct ending b)
{
    return (struct ending){term_either(terms, a.at_start, b.at_start), term_either(terms, a.later, b.later)};
}

static struct ending resolve_plain(struct terms *terms, term_id pattern, struct ending next)
{
    const term_id whole = term_pair(terms, pattern, next.later);
    if (next.at_start == next.later || !terms->all[pattern].may_be_empty)
        return (struct ending){whole, whole};
    const term_id not_empty = term_both(terms, pattern, term_not(terms, EMPTY));
    return (struct ending){term_either(terms, next.at_start, term_pair(terms, not_empty, next.later)), whole};
}

static struct ending resolve(struct terms *terms, term_id pattern, struct ending next);

static struct ending resolve_sequence(struct terms *terms, term_id pattern, struct ending next)
{
    tenon_bytes items = {0};
    for (; terms->all[pattern].kind == TERM_PAIR; pattern = terms->all[pattern].right)
        terms_append(terms, &items, &terms->all[pattern].left, sizeof pattern);
    next = resolve(terms, pattern, next);
    for (size_t i = items.length / sizeof pattern; i-- > 0;)
        next = resolve(terms, ((const term_id *)items.data)[i], next);
    tenon_bytes_free(&items);
    return next;
}

static struct ending resolve_lookahead(struct terms *terms, struct term lookahead, struct ending next)
{
    struct ending ahead = resolve(terms, lookahead.left, (struct ending){ANYTHING, ANYTHING});
    if (terms->all[lookahead.right].low == IS_NOT_AHEAD)
        ahead = (struct ending){term_not(terms, ahead.at_start), term_not(terms, ahead.later)};
    return (struct ending){term_both(terms, ahead.at_start, next.at_start), term_both(terms, ahead.later, next.later)};
}

static struct ending resolve_assertions(struct terms *terms, term_id pattern, struct ending next)
{
    const struct term term = terms->all[pattern];
    struct ending found = {NOTHING, NOTHING};
    switch (term.kind) {
    case TERM_PAIR:
        return resolve_sequence(terms, pattern, next);
    case TERM_BOTH:
        return resolve_lookahead(terms, term, next);
    case TERM_CHOICE:
        while (pattern != NOTHING)
            found = either_ending(terms, found, resolve(terms, term_next_choice(terms, &pattern), next));
        return found;
    case TERM_REPEAT:
        if (term.high > 1)
            terms_fail(terms, TENON_ERR_UNSUPPORTED, "move it out of the repeat",
                       "an anchor or a lookahead inside a repeat cannot be enforced");
        return either_ending(terms, next, resolve(terms, term.left, next));
    default:
        if (term.low == AT_START)
            return (struct ending){next.at_start, NOTHING};
        return (struct ending){terms->all[next.at_start].may_be_empty ? EMPTY : NOTHING,
                               terms->all[next.later].may_be_empty ? EMPTY : NOTHING};
    }
}

static struct ending resolve(struct terms *terms, term_id pattern, struct ending next)
{
    if (!terms_enter(terms))
        return (struct ending){NOTHING, NOTHING};
    const struct ending ending =
        has_assertions(terms, pattern) ? resolve_assertions(terms, pattern, next) : resolve_plain(terms, pattern, next);
    terms->depth--;
    return ending;
}

term_id pattern_resolve(struct terms *terms, term_id pattern)
{
    const struct ending match = resolve(terms, pattern, (struct ending){ANYTHING, ANYTHING});
    if (match.at_start == match.later)
        return term_pair(terms, ANYTHING, match.later);
    return term_either(terms, match.at_start, term_triple(terms, term_any_character(terms), ANYTHING, match.later));
}
