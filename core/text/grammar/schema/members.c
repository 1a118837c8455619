/* Which schemas the members of an object must match. */
#include "text/grammar/schema/syntax.h"
#include "text/grammar/terms/derive.h"

const struct clause *keyword_clauses(struct converter *converter, const struct branch *branch, const char *keyword)
{
    const struct clause *clauses = NULL;
    for (const struct clause *clause = branch->clauses; clause; clause = clause->next)
        if (!clause->is_negated)
            clauses = clause_add(converter, clauses, node_keyword(converter, clause->node, keyword), false);
    return clauses;
}

/* The schemas under patternProperties, each with its pattern for a key. */
static const struct clause *pattern_clauses(struct converter *converter, const struct clause *clause,
                                            const struct clause *clauses)
{
    json_t *table = (json_t *)clause_keyword(clause, "patternProperties");
    const struct node *node = table ? node_keyword(converter, clause->node, "patternProperties") : NULL;
    for (void *entry = json_object_iter(table); entry; entry = json_object_iter_next(table, entry))
        clauses = clause_add(converter, clauses, node_member(converter, node, key_of_entry(entry)), false);
    return clauses;
}

static term_id keys_of(struct converter *converter, const struct clause *pattern)
{
    return find_pattern(converter, pattern->node, NULL, pattern->node->key);
}

const struct clause *member_clauses(struct converter *converter, const struct branch *branch, struct key key)
{
    const struct clause *clauses = NULL;
    for (const struct clause *clause = branch->clauses; clause && terms_spend(&converter->terms, 1);
         clause = clause->next) {
        if (clause->is_negated)
            continue;
        const struct clause *before = clauses;
        const struct node *properties = node_keyword(converter, clause->node, "properties");
        clauses = clause_add(converter, clauses, node_member(converter, properties, key), false);
        for (const struct clause *pattern = pattern_clauses(converter, clause, NULL); pattern; pattern = pattern->next)
            if (term_matches(&converter->terms, keys_of(converter, pattern), key.text, key.length))
                clauses = clause_add(converter, clauses, pattern->node, false);
        if (clauses == before)
            clauses =
                clause_add(converter, clauses, node_keyword(converter, clause->node, "additionalProperties"), false);
    }
    return clauses;
}

/* A member whose key is in `keys` and matches `chosen`, which may be NULL, but no other of the patterns. */
static term_id write_kind(struct converter *converter, const struct branch *branch, const struct clause *patterns,
                          const struct clause *chosen, term_id keys, enum setting setting)
{
    struct terms *terms = &converter->terms;
    const struct clause *clauses = chosen ? clause_add(converter, NULL, chosen->node, false) : NULL;
    for (const struct clause *clause = branch->clauses; clause && terms_spend(terms, 1); clause = clause->next)
        if (!clause->is_negated && !(chosen && chosen->node->parent->parent == clause->node))
            clauses =
                clause_add(converter, clauses, node_keyword(converter, clause->node, "additionalProperties"), false);
    const term_id value = write_value(converter, clauses, setting_inside(setting));
    if (value == NOTHING)
        return NOTHING;
    for (; patterns; patterns = patterns->next) {
        const term_id matching = keys_of(converter, patterns);
        keys = term_both(terms, keys, patterns == chosen ? matching : term_not(terms, matching));
    }
    return syntax_member(converter, syntax_any_key(converter, keys, setting), value, setting);
}

/* Where properties are named, a model is not invited to invent more, unless the schema says that it may. */
static bool is_open(const struct branch *branch)
{
    return branch_find(branch, "additionalProperties") ||
           (!branch_find(branch, "properties") && !branch_find(branch, "patternProperties"));
}

term_id write_other_member(struct converter *converter, const struct branch *branch, term_id named,
                           enum setting setting)
{
    struct terms *terms = &converter->terms;
    const term_id names = strings_of(converter, keyword_clauses(converter, branch, "propertyNames"));
    const term_id keys = term_both(terms, names, term_not(terms, named));
    const struct clause *patterns = NULL;
    for (const struct clause *clause = branch->clauses; clause; clause = clause->next)
        patterns = pattern_clauses(converter, clause, patterns);

    const size_t mark = terms_mark(terms);
    for (const struct clause *chosen = patterns; chosen && converter_ok(converter); chosen = chosen->next)
        terms_push(terms, write_kind(converter, branch, patterns, chosen, keys, setting));
    if (is_open(branch))
        terms_push(terms, write_kind(converter, branch, patterns, NULL, keys, setting));
    return terms_pop_choice(terms, mark);
}
