/* Validating the values that a const or an enum lists. */
#include <math.h>

#include "text/grammar/schema/converter.h"
#include "text/grammar/schema/numerals.h"

static unsigned type_of(const json_t *value)
{
    if (json_is_number(value))
        return json_number_value(value) == floor(json_number_value(value)) ? TYPE_INTEGER : TYPE_FRACTION;
    if (json_is_null(value) || json_is_boolean(value))
        return json_is_null(value) ? TYPE_NULL : TYPE_BOOLEAN;
    if (json_is_string(value))
        return TYPE_STRING;
    return json_is_array(value) ? TYPE_ARRAY : TYPE_OBJECT;
}

/* Unlike json_equal(), this has 1 equal to 1.0. */
static bool values_are_equal(struct converter *converter, const json_t *a, const json_t *b)
{
    if (!b || type_of(a) != type_of(b) || !converter_enter(converter))
        return false;
    bool are_equal = json_array_size(a) == json_array_size(b) && json_object_size(a) == json_object_size(b);
    if (json_is_number(a))
        are_equal = number_value(a) == number_value(b);
    else if (!json_is_array(a) && !json_is_object(a))
        are_equal = terms_spend(&converter->terms, json_string_length(a) / 256) && json_equal(a, b);
    for (size_t i = 0; are_equal && i < json_array_size(a); i++)
        are_equal = values_are_equal(converter, json_array_get(a, i), json_array_get(b, i));
    for (void *entry = json_object_iter((json_t *)a); are_equal && entry;
         entry = json_object_iter_next((json_t *)a, entry)) {
        const struct key key = key_of_entry(entry);
        are_equal =
            values_are_equal(converter, json_object_iter_value(entry), json_object_getn(b, key.text, key.length));
    }
    converter->depth--;
    return are_equal;
}

bool value_is_among(struct converter *converter, const json_t *value, const json_t *list, size_t count)
{
    for (size_t i = 0; i < count && terms_spend(&converter->terms, 1); i++)
        if (values_are_equal(converter, value, json_array_get(list, i)))
            return true;
    return false;
}

const json_t *branch_values(struct converter *converter, const struct branch *branch)
{
    const struct clause *clause = branch_find(branch, "const");
    if (clause)
        return converter_keep(converter, json_pack("[O]", clause_keyword(clause, "const")));
    clause = branch_find(branch, "enum");
    return clause ? clause_keyword(clause, "enum") : NULL;
}

static bool is_within(size_t count, struct range counts)
{
    return count >= counts.low && count <= counts.high;
}

static bool array_is_allowed(struct converter *converter, const struct branch *branch, const json_t *array)
{
    bool needs_unique = false;
    for (const struct clause *clause = branch->clauses; clause; clause = clause->next)
        needs_unique |= json_is_true(clause_keyword(clause, "uniqueItems"));
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        if (!clauses_allow(converter, item_clauses(converter, branch, i), item) ||
            (needs_unique && value_is_among(converter, item, array, i)))
            return false;
    }
    return is_within(json_array_size(array), branch_counts(branch, "minItems", "maxItems"));
}

static bool object_is_allowed(struct converter *converter, const struct branch *branch, json_t *object)
{
    for (const struct clause *clause = branch->clauses; clause; clause = clause->next) {
        const json_t *required = clause_keyword(clause, "required");
        for (size_t i = 0; i < json_array_size(required); i++) {
            const struct key key = key_of_string(json_array_get(required, i));
            if (!terms_spend(&converter->terms, 1) || !json_object_getn(object, key.text, key.length))
                return false;
        }
    }
    const struct clause *names = keyword_clauses(converter, branch, "propertyNames");
    for (void *entry = json_object_iter(object); entry; entry = json_object_iter_next(object, entry)) {
        const struct key key = key_of_entry(entry);
        if (!clauses_allow(converter, member_clauses(converter, branch, key), json_object_iter_value(entry)) ||
            (names && !clauses_allow(converter, names, converter_keep(converter, json_stringn(key.text, key.length)))))
            return false;
    }
    return is_within(json_object_size(object), branch_counts(branch, "minProperties", "maxProperties"));
}

static bool clause_lets_pass(struct converter *converter, const struct clause *clause, const json_t *value,
                             const json_t *source)
{
    if (clause->is_negated)
        return !clauses_allow(converter, &(struct clause){clause->node, false, NULL}, value);
    const json_t *only = clause_keyword(clause, "const");
    const json_t *list = clause_keyword(clause, "enum");
    return (!only || values_are_equal(converter, value, only)) &&
           (!list || list == source || value_is_among(converter, value, list, json_array_size(list)));
}

bool branch_allows(struct converter *converter, const struct branch *branch, const json_t *value, const json_t *source)
{
    if (!value || !(branch->types & type_of(value)) || !converter_enter(converter))
        return false;
    bool is_allowed = true;
    for (const struct clause *clause = branch->clauses; is_allowed && clause; clause = clause->next)
        is_allowed = terms_spend(&converter->terms, 1) && clause_lets_pass(converter, clause, value, source);
    if (is_allowed && json_is_number(value))
        is_allowed = number_is_allowed(converter, branch, value);
    else if (is_allowed && json_is_string(value))
        is_allowed = string_is_allowed(converter, branch, value);
    else if (is_allowed && json_is_array(value))
        is_allowed = array_is_allowed(converter, branch, value);
    else if (is_allowed && json_is_object(value))
        is_allowed = object_is_allowed(converter, branch, (json_t *)value);
    converter->depth--;
    return is_allowed;
}

bool clauses_allow(struct converter *converter, const struct clause *clauses, const json_t *value)
{
    for (const struct branch *branch = branches_of(converter, clauses); branch; branch = branch->next)
        if (branch_allows(converter, branch, value, NULL))
            return true;
    return false;
}

static bool branches_are_disjoint(struct converter *converter, const struct branch *a, const struct branch *b)
{
    if (!terms_spend(&converter->terms, 1) || !(a->types & b->types))
        return true;
    const json_t *values = branch_values(converter, a);
    if (!values)
        values = branch_values(converter, b);
    for (size_t i = 0; i < json_array_size(values) && terms_spend(&converter->terms, 1); i++)
        if (branch_allows(converter, b, json_array_get(values, i), values) &&
            branch_allows(converter, a, json_array_get(values, i), values))
            return false;
    return values != NULL;
}

bool clauses_are_disjoint(struct converter *converter, const struct clause *first, const struct clause *second)
{
    const struct branch *seconds = branches_of(converter, second);
    for (const struct branch *a = branches_of(converter, first); a; a = a->next)
        for (const struct branch *b = seconds; b; b = b->next)
            if (!branches_are_disjoint(converter, a, b))
                return false;
    return true;
}

bool branch_lacks_type(struct converter *converter, const struct branch *branch, unsigned type)
{
    if (!(branch->types & type))
        return true;
    const json_t *values = branch_values(converter, branch);
    for (size_t i = 0; i < json_array_size(values) && terms_spend(&converter->terms, 1); i++)
        if (type_of(json_array_get(values, i)) & type)
            return false;
    return values != NULL;
}

term_id refuse_overlap(struct converter *converter, const struct clause *negated)
{
    terms_fail(&converter->terms, TENON_ERR_UNSUPPORTED,
               "use anyOf, or give each alternative its own type or a property with its own const",
               "values that must not match this cannot be told from those that do");
    converter_locate(converter, negated->node, NULL);
    return NOTHING;
}
