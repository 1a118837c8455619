/* Multiplying out the keywords that combine schemas. */
#include "sdk/checked.h"
#include "text/grammar/schema/converter.h"

const struct clause *clause_add(struct converter *converter, const struct clause *clauses, const struct node *node,
                                bool is_negated)
{
    struct clause *clause = node ? converter_allocate(converter, 1, sizeof *clause) : NULL;
    if (!clause)
        return clauses;
    *clause = (struct clause){node, is_negated, clauses};
    return clause;
}

const json_t *clause_keyword(const struct clause *clause, const char *keyword)
{
    return clause->is_negated ? NULL : json_object_get(clause->node->json, keyword);
}

const struct clause *branch_find(const struct branch *branch, const char *keyword)
{
    const struct clause *clause = branch->clauses;
    while (clause && !clause_keyword(clause, keyword))
        clause = clause->next;
    return clause;
}

struct range branch_counts(const struct branch *branch, const char *least, const char *most)
{
    struct range counts = {0, UNBOUNDED};
    for (const struct clause *clause = branch->clauses; clause; clause = clause->next) {
        const double low = json_number_value(clause_keyword(clause, least));
        const json_t *high = clause_keyword(clause, most);
        counts.low = (uint32_t)tenon_max(counts.low, low > MOST_REPEATS ? MOST_REPEATS : (uint32_t)low);
        if (high && json_number_value(high) <= MOST_REPEATS)
            counts.high = (uint32_t)tenon_min(counts.high, (uint32_t)json_number_value(high));
    }
    return counts;
}

bool branch_has_negations(const struct branch *branch)
{
    const struct clause *clause = branch->clauses;
    while (clause && !clause->is_negated)
        clause = clause->next;
    return clause != NULL;
}

/* Branches are changed in place, so each alternative starts from a copy. */
static struct branch *copy_branches(struct converter *converter, const struct branch *branches)
{
    struct branch *first = NULL;
    for (struct branch **link = &first; branches; branches = branches->next) {
        *link = converter_allocate(converter, 1, sizeof **link);
        if (!*link)
            break;
        **link = (struct branch){branches->clauses, branches->types, NULL};
        link = &(*link)->next;
    }
    return first;
}

struct alternatives {
    struct branch *first, *last;
    uint32_t count;
};

static void add_alternatives(struct converter *converter, struct alternatives *all, struct branch *branches)
{
    *(all->last ? &all->last->next : &all->first) = branches;
    for (; branches; branches = branches->next, all->count++)
        all->last = branches;
    if (all->count > MOST_SCHEMA_BRANCHES)
        terms_fail(&converter->terms, TENON_ERR_LIMIT, "simplify the schema",
                   "its alternatives multiply to more than %d", MOST_SCHEMA_BRANCHES);
}

static struct branch *exclude(struct converter *converter, struct branch *branches, const struct node *node)
{
    for (struct branch *branch = branches; branch && node; branch = branch->next)
        branch->clauses = clause_add(converter, branch->clauses, node, true);
    return branches;
}

/* Leaving out what is there already is what makes a recursive schema come back to a known branch. */
static bool has_clause(struct converter *converter, const struct branch *branch, const struct node *node)
{
    for (const struct clause *clause = branch->clauses; clause; clause = clause->next)
        if (!terms_spend(&converter->terms, 1) || (clause->node->json == node->json && !clause->is_negated))
            return true;
    return false;
}

static struct branch *apply_own_keywords(struct converter *converter, struct branch *branches, const struct node *node)
{
    const unsigned types = keywords_check(converter, node);
    const bool says_something = types != TYPE_ANY || keywords_concern(node->json) != 0;
    for (struct branch **link = &branches; *link;) {
        struct branch *branch = *link;
        branch->types &= types;
        if (branch->types == 0) {
            *link = branch->next;
            continue;
        }
        if (says_something && !has_clause(converter, branch, node))
            branch->clauses = clause_add(converter, branch->clauses, node, false);
        link = &branch->next;
    }
    return converter_ok(converter) ? branches : NULL;
}

static struct branch *apply(struct converter *converter, struct branch *branches, const struct node *node);

static struct branch *apply_options(struct converter *converter, struct branch *branches, const struct node *list,
                                    bool are_exclusive)
{
    if (!list || !branches)
        return branches;
    const size_t count = json_array_size(list->json);
    const struct node **options = converter_allocate(converter, count, sizeof *options);
    if (!options)
        return NULL;
    for (size_t i = 0; i < count; i++)
        options[i] = node_item(converter, list, i);
    struct alternatives all = {0};
    for (size_t i = 0; i < count && converter_ok(converter); i++) {
        struct branch *chosen = apply(converter, copy_branches(converter, branches), options[i]);
        for (size_t other = 0; chosen && are_exclusive && other < count; other++)
            exclude(converter, chosen, other != i ? options[other] : NULL);
        add_alternatives(converter, &all, chosen);
    }
    return all.first;
}

static struct branch *apply_condition(struct converter *converter, struct branch *branches,
                                      const struct node *condition, const struct node *then,
                                      const struct node *otherwise)
{
    if (!condition || (!then && !otherwise))
        return branches;
    struct alternatives all = {0};
    struct branch *unmet = exclude(converter, copy_branches(converter, branches), condition);
    add_alternatives(converter, &all, apply(converter, apply(converter, branches, condition), then));
    add_alternatives(converter, &all, apply(converter, unmet, otherwise));
    return all.first;
}

/* An entry of dependentRequired or the like, as an "if" and a "then". It is made once, as branches are known by the
 * addresses of their schemas. */
static const json_t *find_condition(struct converter *converter, void *entry)
{
    const char *address = (const char *)&entry;
    json_t *condition = json_object_getn(converter->conditions, address, sizeof entry);
    if (condition)
        return condition;
    const struct key key = key_of_entry(entry);
    json_t *needed = json_object_iter_value(entry);
    condition = json_pack("{s{sss[s%]}so}", "if", "type", "object", "required", key.text, key.length, "then",
                          json_is_array(needed) ? json_pack("{sO}", "required", needed) : json_incref(needed));
    if (json_object_setn_new_nocheck(converter->conditions, address, sizeof entry, condition) == 0)
        return condition;
    terms_fail_memory(&converter->terms);
    return NULL;
}

static struct branch *apply_dependencies(struct converter *converter, struct branch *branches, const struct node *table)
{
    json_t *entries = table ? (json_t *)table->json : NULL;
    for (void *entry = json_object_iter(entries); entry && branches; entry = json_object_iter_next(entries, entry)) {
        const struct key key = key_of_entry(entry);
        const json_t *condition = find_condition(converter, entry);
        branches =
            apply_condition(converter, branches, node_make(converter, table, key, json_object_get(condition, "if")),
                            node_make(converter, table, key, json_object_get(condition, "then")), NULL);
    }
    return branches;
}

static struct branch *apply_combinations(struct converter *converter, struct branch *branches, const struct node *node)
{
    static const char *const dependencies[] = {"dependencies", "dependentRequired", "dependentSchemas"};
    if (json_object_get(node->json, "$ref"))
        branches = apply(converter, branches, node_follow_reference(converter, node));
    const struct node *all = node_keyword(converter, node, "allOf");
    for (size_t i = 0; all && i < json_array_size(all->json); i++)
        branches = apply(converter, branches, node_item(converter, all, i));
    branches = apply_options(converter, branches, node_keyword(converter, node, "anyOf"), false);
    branches = apply_options(converter, branches, node_keyword(converter, node, "oneOf"), true);
    branches = apply_condition(converter, branches, node_keyword(converter, node, "if"),
                               node_keyword(converter, node, "then"), node_keyword(converter, node, "else"));
    for (size_t i = 0; i < TENON_COUNT(dependencies); i++)
        branches = apply_dependencies(converter, branches, node_keyword(converter, node, dependencies[i]));
    return exclude(converter, branches, node_keyword(converter, node, "not"));
}

static struct branch *apply(struct converter *converter, struct branch *branches, const struct node *node)
{
    if (node && branches && converter_enter(converter)) {
        branches = apply_own_keywords(converter, branches, node);
        if (branches)
            branches = apply_combinations(converter, branches, node);
        converter->depth--;
    }
    converter_locate(converter, node, NULL);
    return converter_ok(converter) ? branches : NULL;
}

struct branch *branches_of(struct converter *converter, const struct clause *clauses)
{
    struct branch *branches = copy_branches(converter, &(struct branch){.types = TYPE_ANY});
    for (; clauses; clauses = clauses->next)
        branches = (clauses->is_negated ? exclude : apply)(converter, branches, clauses->node);
    return branches;
}

struct branch *branches_of_node(struct converter *converter, const struct node *node)
{
    return branches_of(converter, &(struct clause){node, false, NULL});
}
