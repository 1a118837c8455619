/* The keywords of arrays. */
#include "sdk/checked.h"
#include "text/grammar/schema/selection.h"

/* Before draft 2020-12, an array in `items` is the prefix. */
static const char *prefix_keyword(const struct clause *clause)
{
    return json_is_array(clause_keyword(clause, "items")) ? "items" : "prefixItems";
}

static size_t prefix_length(const struct branch *branch)
{
    size_t length = 0;
    for (const struct clause *clause = branch->clauses; clause; clause = clause->next)
        length = tenon_max(length, json_array_size(clause_keyword(clause, prefix_keyword(clause))));
    return length;
}

const struct clause *item_clauses(struct converter *converter, const struct branch *branch, size_t index)
{
    const struct clause *clauses = NULL;
    for (const struct clause *clause = branch->clauses; clause && terms_spend(&converter->terms, 1);
         clause = clause->next) {
        if (clause->is_negated)
            continue;
        const char *rest = json_is_array(clause_keyword(clause, "items")) ? "additionalItems" : "items";
        const struct node *item =
            node_item(converter, node_keyword(converter, clause->node, prefix_keyword(clause)), index);
        clauses = clause_add(converter, clauses, item ? item : node_keyword(converter, clause->node, rest), false);
    }
    return clauses;
}

static const struct clause *find_uniqueness(const struct branch *branch)
{
    const struct clause *clause = branch->clauses;
    while (clause && !json_is_true(clause_keyword(clause, "uniqueItems")))
        clause = clause->next;
    return clause;
}

/* Narrows `counts` so that no array matches `other`: by its length, or by having an item that `other` rules out. */
static void avoid(struct converter *converter, const struct branch *branch, const struct clause *negated,
                  const struct branch *other, struct range *counts)
{
    const struct range theirs = branch_counts(other, "minItems", "maxItems");
    if (branch_lacks_type(converter, other, TYPE_ARRAY) || theirs.low > counts->high || theirs.high < counts->low)
        return;
    const size_t last = tenon_max(prefix_length(branch), prefix_length(other));
    for (size_t i = 0; i <= last && i < counts->high; i++) {
        if (clauses_are_disjoint(converter, item_clauses(converter, branch, i), item_clauses(converter, other, i))) {
            counts->low = (uint32_t)tenon_max(counts->low, i + 1);
            return;
        }
    }
    const bool is_about_length = prefix_length(other) == 0 && !branch_find(other, "items") && !find_uniqueness(other) &&
                                 !branch_values(converter, other) && !branch_has_negations(other);
    if (theirs.high < counts->high)
        counts->low = theirs.high + 1;
    else if (theirs.low > counts->low)
        counts->high = theirs.low - 1;
    else if (is_about_length)
        *counts = (struct range){1, 0};
    else
        refuse_overlap(converter, negated);
}

/* Items differ if they are listed values that come in the order of their list. */
static term_id write_unique(struct converter *converter, const struct branch *branch, struct range counts)
{
    const struct branch *item = branches_of(converter, item_clauses(converter, branch, 0));
    const json_t *values = item && !item->next && prefix_length(branch) == 0 ? branch_values(converter, item) : NULL;
    if (!values)
        return converter_fail(converter, find_uniqueness(branch)->node, "uniqueItems", TENON_ERR_UNSUPPORTED,
                              "this keyword can be enforced only where the items are an enum");
    struct part *parts = converter_allocate(converter, json_array_size(values) + 1, sizeof *parts);
    size_t count = 0;
    for (size_t i = 0; parts && i < json_array_size(values) && converter_ok(converter); i++) {
        const json_t *value = json_array_get(values, i);
        if (!value_is_among(converter, value, values, i) && branch_allows(converter, item, value, values))
            parts[count++].term = write_literal(converter, value, AS_VALUE);
    }
    return write_selection(converter, (struct selection){parts, count, NOTHING, counts}, "[]", AS_VALUE);
}

term_id write_array(struct converter *converter, const struct branch *branch)
{
    struct terms *terms = &converter->terms;
    struct range counts = branch_counts(branch, "minItems", "maxItems");
    for (const struct clause *clause = branch->clauses; clause; clause = clause->next)
        for (const struct branch *other = clause->is_negated ? branches_of_node(converter, clause->node) : NULL;
             other && counts.low <= counts.high; other = other->next)
            avoid(converter, branch, clause, other, &counts);
    if (counts.low > counts.high)
        return NOTHING;
    if (counts.high == 0)
        return syntax_enclose(converter, "[]", NOTHING, true, AS_VALUE);
    if (counts.high > 1 && find_uniqueness(branch))
        return write_unique(converter, branch, counts);

    const term_id separator = syntax_separator(converter, AS_VALUE);
    const uint32_t leading = (uint32_t)tenon_min(tenon_max(prefix_length(branch), 1), counts.high);
    term_id rest = EMPTY;
    if (leading < counts.high) {
        const term_id item = write_value(converter, item_clauses(converter, branch, leading), AS_VALUE);
        rest = term_repeat(terms, term_pair(terms, separator, item), counts.low > leading ? counts.low - leading : 0,
                           counts.high == UNBOUNDED ? UNBOUNDED : counts.high - leading);
    }
    for (uint32_t i = leading; i-- > 0 && converter_ok(converter);) {
        rest = term_pair(terms, write_value(converter, item_clauses(converter, branch, i), AS_VALUE), rest);
        if (i > 0)
            rest = term_repeat(terms, term_pair(terms, separator, rest), i < counts.low, 1);
    }
    return syntax_enclose(converter, "[]", rest, counts.low == 0, AS_VALUE);
}
