#include "text/grammar/terms/rules.h"

#include "sdk/os/memory.h"

enum question {
    MAY_BE_EMPTY,
    IS_POSSIBLE,
    HAS_KNOWN_START /* no way down through its first parts is a circle */
};

/* Each answer spreads from parts to wholes. A use is a whole's number times two, plus one for its right side. */
struct analysis {
    struct terms *terms;
    uint32_t *first_use; /* of each term; 0 ends the list */
    uint32_t *next_use;
    uint8_t *waiting; /* for how many more parts */
    term_id *order;   /* those for which the answer is yes */
    uint32_t found;
};

static term_id part(const struct terms *terms, term_id whole, uint32_t side)
{
    const struct term *term = &terms->all[whole];
    if (side == 1)
        return term->right;
    return term->kind == TERM_RULE ? rule_body(terms, term->low) : term->left;
}

static uint8_t parts_needed(const struct terms *terms, const struct term *term, enum question question)
{
    switch (term->kind) {
    case TERM_NOTHING:
        return question != HAS_KNOWN_START;
    case TERM_RANGE:
        return question == MAY_BE_EMPTY;
    case TERM_RULE:
        return 1;
    case TERM_REPEAT:
        return question == HAS_KNOWN_START || term->low > 0;
    case TERM_PAIR:
        return question == HAS_KNOWN_START && !terms->all[term->left].may_be_empty ? 1 : 2;
    case TERM_BOTH:
        return 2;
    case TERM_CHOICE:
        return question == HAS_KNOWN_START ? 2 : 1;
    default:
        return 0;
    }
}

static void ask(struct analysis *analysis, enum question question)
{
    const struct terms *terms = analysis->terms;
    analysis->found = 0;
    for (term_id id = 0; id < terms->count; id++) {
        analysis->waiting[id] = parts_needed(terms, &terms->all[id], question);
        if (analysis->waiting[id] == 0)
            analysis->order[analysis->found++] = id;
    }
    for (uint32_t i = 0; i < analysis->found; i++) {
        for (uint32_t use = analysis->first_use[analysis->order[i]]; use != 0; use = analysis->next_use[use]) {
            const term_id whole = use / 2;
            const bool is_ignored =
                use % 2 == 1 && question == HAS_KNOWN_START && parts_needed(terms, &terms->all[whole], question) == 1;
            if (!is_ignored && analysis->waiting[whole] > 0 && --analysis->waiting[whole] == 0)
                analysis->order[analysis->found++] = whole;
        }
    }
}

static void list_uses(struct analysis *analysis)
{
    const struct terms *terms = analysis->terms;
    for (uint32_t use = 2; use < 2 * terms->count; use++) {
        const term_id used = part(terms, use / 2, use % 2);
        if (used != NOTHING || (use % 2 == 0 && terms->all[use / 2].kind == TERM_RULE)) {
            analysis->next_use[use] = analysis->first_use[used];
            analysis->first_use[used] = use;
        }
    }
}

/* After as many steps as there are terms, the way is on the circle itself. */
static term_id find_circle(const struct analysis *analysis)
{
    const struct terms *terms = analysis->terms;
    term_id id = 0;
    while (analysis->waiting[id] == 0)
        id++;
    for (uint32_t step = 0; step < terms->count || terms->all[id].kind != TERM_RULE; step++)
        id = part(terms, id, analysis->waiting[part(terms, id, 0)] > 0 ? 0 : 1);
    return id;
}

static term_id analyse(struct analysis *analysis)
{
    struct terms *terms = analysis->terms;
    list_uses(analysis);
    ask(analysis, IS_POSSIBLE);
    for (term_id id = 0; id < terms->count; id++)
        terms->all[id].starts = analysis->waiting[id] == 0 ? UINT64_MAX : 0;
    ask(analysis, MAY_BE_EMPTY);
    for (term_id id = 0; id < terms->count; id++)
        terms->all[id].may_be_empty = analysis->waiting[id] == 0;
    ask(analysis, HAS_KNOWN_START);
    if (analysis->found < terms->count)
        return find_circle(analysis);
    for (uint32_t i = 0; i < analysis->found; i++)
        if (terms->all[analysis->order[i]].starts != 0)
            term_describe(terms, &terms->all[analysis->order[i]]);
    return NOTHING;
}

term_id rules_analyse(struct terms *terms)
{
    struct analysis analysis = {.terms = terms};
    analysis.first_use = terms_allocate(terms, terms->count, sizeof(uint32_t));
    analysis.next_use = terms_allocate(terms, terms->count, 2 * sizeof(uint32_t));
    analysis.waiting = terms_allocate(terms, terms->count, sizeof(uint8_t));
    analysis.order = terms_allocate(terms, terms->count, sizeof(term_id));
    const term_id circular = terms->status == TENON_OK ? analyse(&analysis) : NOTHING;
    tenon_free(analysis.first_use);
    tenon_free(analysis.next_use);
    tenon_free(analysis.waiting);
    tenon_free(analysis.order);
    return circular;
}
