/* The keywords of objects. */
#include <stdlib.h>

#include "text/grammar/schema/selection.h"

enum presence { OPTIONAL, REQUIRED, FORBIDDEN };

struct member {
    struct key key;
    const struct clause *clauses;
    enum presence presence;
};

struct object {
    struct converter *converter;
    const struct branch *branch;
    tenon_bytes members;
    json_t *numbers; /* of the members, by key */
    bool is_impossible;
};

static size_t member_count(const struct object *object)
{
    return object->members.length / sizeof(struct member);
}

static struct member *member_at(const struct object *object, size_t number)
{
    return (struct member *)object->members.data + number;
}

static struct member *find_member(const struct object *object, struct key key)
{
    const json_t *number = json_object_getn(object->numbers, key.text, key.length);
    return number ? member_at(object, (size_t)json_integer_value(number)) : NULL;
}

/* Finds or adds it. Lasts until the next call; NULL after a failure. */
static struct member *name_member(struct object *object, struct key key, enum presence presence)
{
    struct converter *converter = object->converter;
    if (!find_member(object, key)) {
        const json_int_t number = (json_int_t)member_count(object);
        const struct member member = {key, member_clauses(converter, object->branch, key), OPTIONAL};
        if (terms_append(&converter->terms, &object->members, &member, sizeof member) &&
            json_object_setn_new_nocheck(object->numbers, key.text, key.length, json_integer(number)) != 0)
            terms_fail_memory(&converter->terms);
    }
    struct member *member = terms_spend(&converter->terms, 1) ? find_member(object, key) : NULL;
    if (member && presence != OPTIONAL)
        member->presence = presence;
    return member;
}

/* The keys under `keyword`, which is properties or required, in the order in which the schema gives them. */
static void list_keys(struct converter *converter, const struct branch *branch, const char *keyword, tenon_bytes *keys)
{
    for (const struct clause *list = keyword_clauses(converter, branch, keyword); list; list = list->next) {
        json_t *json = (json_t *)list->node->json;
        if (!terms_spend(&converter->terms, json_object_size(json) + json_array_size(json)))
            return;
        for (void *entry = json_object_iter(json); entry; entry = json_object_iter_next(json, entry))
            terms_append(&converter->terms, keys, (struct key[]){key_of_entry(entry)}, sizeof(struct key));
        for (size_t i = 0; i < json_array_size(json); i++)
            terms_append(&converter->terms, keys, (struct key[]){key_of_string(json_array_get(json, i))},
                         sizeof(struct key));
    }
}

static size_t key_count(const tenon_bytes *keys)
{
    return keys->length / sizeof(struct key);
}

static struct key key_at(const tenon_bytes *keys, size_t number)
{
    return ((const struct key *)keys->data)[number];
}

static void name_members(struct object *object, const char *keyword, enum presence presence)
{
    tenon_bytes keys = {0};
    list_keys(object->converter, object->branch, keyword, &keys);
    for (size_t i = 0; i < key_count(&keys) && converter_ok(object->converter); i++)
        name_member(object, key_at(&keys, i), presence);
    tenon_bytes_free(&keys);
}

/* Each of the next three makes sure that no object matches `other`, or returns false. */

static bool avoid_by_value(struct object *object, const struct branch *other, enum presence presence)
{
    struct converter *converter = object->converter;
    for (size_t i = 0; i < member_count(object) && terms_spend(&converter->terms, 1); i++) {
        struct member *member = member_at(object, i);
        const struct clause *theirs =
            member->presence == presence ? member_clauses(converter, other, member->key) : NULL;
        if (theirs && branches_of(converter, member->clauses) &&
            clauses_are_disjoint(converter, member->clauses, theirs)) {
            member->presence = REQUIRED;
            return true;
        }
    }
    return false;
}

/* By leaving out a key that it requires: one that is optional here, or else one that is not even named. */
static bool avoid_by_absence(struct object *object, const struct branch *other, bool is_named)
{
    tenon_bytes keys = {0};
    list_keys(object->converter, other, "required", &keys);
    bool is_done = false;
    for (size_t i = 0; i < key_count(&keys) && !is_done; i++) {
        const struct member *member = find_member(object, key_at(&keys, i));
        is_done = !member || member->presence == FORBIDDEN || (is_named && member->presence == OPTIONAL);
        if (is_done)
            name_member(object, key_at(&keys, i), FORBIDDEN);
    }
    tenon_bytes_free(&keys);
    return is_done;
}

/* Where `other` constrains at most one property and nothing else, that is what must fail. */
static bool avoid_by_negation(struct object *object, const struct branch *other)
{
    static const char *const further[] = {"const",         "enum",          "additionalProperties", "patternProperties",
                                          "propertyNames", "minProperties", "maxProperties"};
    struct converter *converter = object->converter;
    const struct clause *properties = keyword_clauses(converter, other, "properties");
    json_t *table = properties ? (json_t *)properties->node->json : NULL;
    for (size_t i = 0; i < TENON_COUNT(further); i++)
        if (branch_find(other, further[i]))
            return false;
    if (branch_has_negations(other) || (properties && properties->next) || json_object_size(table) > 1)
        return false;

    const struct key key = json_object_size(table) == 1 ? key_of_entry(json_object_iter(table)) : (struct key){0};
    struct member *member = key.text ? name_member(object, key, OPTIONAL) : NULL;
    if (!member || !properties || member->presence == FORBIDDEN) {
        object->is_impossible = true;
        return true;
    }
    member->presence = REQUIRED;
    member->clauses = clause_add(converter, member->clauses, node_member(converter, properties->node, key), true);
    return true;
}

/* The ways that give up least come first. */
static void avoid(struct object *object, const struct clause *negated)
{
    struct converter *converter = object->converter;
    for (const struct branch *other = branches_of_node(converter, negated->node); other; other = other->next)
        if (!object->is_impossible && !branch_lacks_type(converter, other, TYPE_OBJECT) &&
            !avoid_by_value(object, other, REQUIRED) && !avoid_by_absence(object, other, false) &&
            !avoid_by_value(object, other, OPTIONAL) && !avoid_by_absence(object, other, true) &&
            !avoid_by_negation(object, other))
            refuse_overlap(converter, negated);
}

static term_id write_member(struct converter *converter, const struct member *member, const struct clause *names,
                            enum setting setting)
{
    const struct key key = member->key;
    if (member->presence == FORBIDDEN ||
        (names && !clauses_allow(converter, names, converter_keep(converter, json_stringn(key.text, key.length)))))
        return NOTHING;
    const term_id value = write_value(converter, member->clauses, setting_inside(setting));
    return syntax_member(converter, syntax_key(converter, key, setting), value, setting);
}

static term_id write_members(const struct object *object, enum setting setting)
{
    struct converter *converter = object->converter;
    struct terms *terms = &converter->terms;
    const size_t count = member_count(object);
    struct part *parts = converter_allocate(converter, count + 1, sizeof *parts);
    if (!parts)
        return NOTHING;
    if (converter->syntax.sorted_keys && count > 1)
        qsort(member_at(object, 0), count, sizeof(struct member), syntax_compare_keys);

    const struct clause *names = keyword_clauses(converter, object->branch, "propertyNames");
    const size_t mark = terms_mark(terms);
    size_t possible = 0;
    for (size_t i = 0; i < count; i++) {
        const struct member *member = member_at(object, i);
        parts[i] = (struct part){write_member(converter, member, names, setting), member->presence == REQUIRED};
        possible += parts[i].term != NOTHING;
        terms_push(terms, term_text(terms, member->key.text, member->key.length));
    }
    const term_id other = write_other_member(converter, object->branch, terms_pop_choice(terms, mark), setting);
    const struct range counts = branch_counts(object->branch, "minProperties", "maxProperties");
    if (counts.low > possible + (other != NOTHING))
        return converter_fail(converter, branch_find(object->branch, "minProperties")->node, "minProperties",
                              TENON_ERR_UNSUPPORTED, "beyond the named properties, only one more can be enforced");
    return write_selection(converter, (struct selection){parts, count, other, counts}, "{}", setting);
}

term_id write_object(struct converter *converter, const struct branch *branch, enum setting setting)
{
    struct object object = {.converter = converter, .branch = branch, .numbers = json_object()};
    if (!object.numbers)
        return terms_fail_memory(&converter->terms);
    name_members(&object, "properties", OPTIONAL);
    name_members(&object, "required", REQUIRED);
    for (const struct clause *clause = branch->clauses; clause; clause = clause->next)
        if (clause->is_negated)
            avoid(&object, clause);
    const term_id written = object.is_impossible ? NOTHING : write_members(&object, setting);
    json_decref(object.numbers);
    tenon_bytes_free(&object.members);
    return written;
}
