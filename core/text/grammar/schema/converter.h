/* What the files of this folder share.
 *
 * A value is described by clauses: schemas that it must match, or must not. Multiplying out their anyOf, oneOf, allOf
 * and $ref gives branches, in which only each schema's own keywords are left. Every branch becomes one rule. */
#ifndef TENON_CORE_TEXT_GRAMMAR_SCHEMA_CONVERTER_H
#define TENON_CORE_TEXT_GRAMMAR_SCHEMA_CONVERTER_H

#include "sdk/arena.h"
#include "text/grammar/schema/schema.h"
#include "text/grammar/terms/build.h"

enum value_type {
    TYPE_NULL = 1 << 0,
    TYPE_BOOLEAN = 1 << 1,
    TYPE_INTEGER = 1 << 2,
    TYPE_FRACTION = 1 << 3,
    TYPE_STRING = 1 << 4,
    TYPE_ARRAY = 1 << 5,
    TYPE_OBJECT = 1 << 6,
    TYPE_NUMBER = TYPE_INTEGER | TYPE_FRACTION,
    TYPE_ANY = (1 << 7) - 1
};

/* Where a value stands in a struct value_syntax. */
enum setting {
    AS_VALUE,
    AS_MEMBERS, /* the whole, where there is a `member_open` */
    AS_MEMBER   /* a value of those */
};

struct key {
    const char *text;
    size_t length;
};

/* A part of the schema, and the way to it. */
struct node {
    const json_t *json;
    const struct node *parent;
    struct key key; /* without a text, the length is an index */
};

/* Lists grow at the front, and share their ends. */
struct clause {
    const struct node *node;
    bool is_negated;
    const struct clause *next;
};

struct branch {
    const struct clause *clauses;
    unsigned types;
    struct branch *next;
};

struct converter {
    struct terms terms; /* holds the status */
    struct value_syntax syntax;
    tenon_arena arena;
    json_t *kept;       /* values that were made on the way */
    json_t *conditions; /* made from dependencies, by their addresses */
    json_t *patterns;   /* their languages, by text */
    json_t *rules;      /* by setting and clauses */
    tenon_bytes tasks;
    uint32_t depth;
    bool is_located; /* the fault has its path */
};

static inline bool converter_ok(const struct converter *converter)
{
    return converter->terms.status == TENON_OK;
}

/* nodes.c */

/* Zeroed room that counts toward MOST_STEPS; or NULL, which is a failure. */
void *converter_allocate(struct converter *converter, size_t count, size_t item_bytes);

/* Counts toward MOST_SCHEMA_DEPTH. Whoever entered lowers `depth`. */
bool converter_enter(struct converter *converter);

/* Takes over `json`, which may be NULL after a failure. */
const json_t *converter_keep(struct converter *converter, json_t *json);

/* If there is a fault without a path, gives it this one. `keyword` may be NULL. */
void converter_locate(struct converter *converter, const struct node *node, const char *keyword);
term_id converter_fail(struct converter *converter, const struct node *node, const char *keyword, tenon_status code,
                       const char *problem);

/* These take and give NULL for a part that is not there. */
const struct node *node_make(struct converter *converter, const struct node *parent, struct key key,
                             const json_t *json);
const struct node *node_member(struct converter *converter, const struct node *parent, struct key key);
const struct node *node_keyword(struct converter *converter, const struct node *parent, const char *keyword);
const struct node *node_item(struct converter *converter, const struct node *parent, size_t index);
const struct node *node_follow_reference(struct converter *converter, const struct node *node);

static inline struct key key_of_entry(void *entry)
{
    return (struct key){json_object_iter_key(entry), json_object_iter_key_len(entry)};
}

static inline struct key key_of_string(const json_t *string)
{
    return (struct key){json_string_value(string), json_string_length(string)};
}

/* keywords.c */

/* Refuses malformed and unsupported keywords. Returns the types that `type` allows. */
unsigned keywords_check(struct converter *converter, const struct node *node);

/* The types about which a schema's own keywords say something, `type` aside. */
unsigned keywords_concern(const json_t *schema);

/* branches.c */

/* `node` may be NULL, which adds nothing. */
const struct clause *clause_add(struct converter *converter, const struct clause *clauses, const struct node *node,
                                bool is_negated);

/* NULL if the clause is negated, or lacks the keyword. */
const json_t *clause_keyword(const struct clause *clause, const char *keyword);

/* The first clause that has the keyword, or NULL. */
const struct clause *branch_find(const struct branch *branch, const char *keyword);

/* What the branch's least and most, such as minItems and maxItems, leave. */
struct range branch_counts(const struct branch *branch, const char *least, const char *most);

bool branch_has_negations(const struct branch *branch);

/* A value matches the clauses if it matches any of these. */
struct branch *branches_of(struct converter *converter, const struct clause *clauses);
struct branch *branches_of_node(struct converter *converter, const struct node *node);

/* values.c */

/* The array of a branch's first const or enum, or NULL. */
const json_t *branch_values(struct converter *converter, const struct branch *branch);

/* `source`, which may be NULL, is an array of values that `value` was taken from. */
bool branch_allows(struct converter *converter, const struct branch *branch, const json_t *value, const json_t *source);
bool clauses_allow(struct converter *converter, const struct clause *clauses, const json_t *value);

/* True only if no value matches both; decided by types and listed values. */
bool clauses_are_disjoint(struct converter *converter, const struct clause *first, const struct clause *second);

/* Among the first `count` of an array. */
bool value_is_among(struct converter *converter, const json_t *value, const json_t *list, size_t count);

/* Whether a branch's const or enum rules out a type. */
bool branch_lacks_type(struct converter *converter, const struct branch *branch, unsigned type);

/* Fails, for a negated clause that cannot be told apart from the rest. */
term_id refuse_overlap(struct converter *converter, const struct clause *negated);

/* schema.c */

term_id write_value(struct converter *converter, const struct clause *clauses, enum setting setting);

/* numbers.c, strings.c, formats.c, arrays.c, members.c and objects.c */

bool number_is_allowed(struct converter *converter, const struct branch *branch, const json_t *number);
term_id write_number(struct converter *converter, const struct branch *branch);

/* The language of a pattern; a fault is put at `keyword`. */
term_id find_pattern(struct converter *converter, const struct node *node, const char *keyword, struct key pattern);

/* ANYTHING if the format is only an annotation. */
term_id find_format(struct converter *converter, const struct clause *clause);

/* The language of the strings that match the clauses. */
term_id strings_of(struct converter *converter, const struct clause *clauses);
bool string_is_allowed(struct converter *converter, const struct branch *branch, const json_t *string);
term_id write_string(struct converter *converter, const struct branch *branch, enum setting setting);

const struct clause *item_clauses(struct converter *converter, const struct branch *branch, size_t index);
term_id write_array(struct converter *converter, const struct branch *branch);

/* The branch's clauses for one keyword, such as propertyNames, and for the value of one key. */
const struct clause *keyword_clauses(struct converter *converter, const struct branch *branch, const char *keyword);
const struct clause *member_clauses(struct converter *converter, const struct branch *branch, struct key key);

/* Any member whose key is not in the language `named`. */
term_id write_other_member(struct converter *converter, const struct branch *branch, term_id named,
                           enum setting setting);
term_id write_object(struct converter *converter, const struct branch *branch, enum setting setting);

#endif
