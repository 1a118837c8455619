/* Making a rule of each branch. They wait in a list, so recursion in a schema takes no stack. */
#include <string.h>

#include "text/grammar/gbnf/print.h"
#include "text/grammar/schema/syntax.h"
#include "text/grammar/terms/rules.h"

struct task {
    struct branch branch;
    enum setting setting;
    term_id rule;
};

static term_id find_rule(struct converter *converter, const struct branch *branch, enum setting setting)
{
    struct terms *terms = &converter->terms;
    tenon_bytes key = {0};
    terms_append(terms, &key, &setting, sizeof setting);
    for (const struct clause *clause = branch->clauses; clause && terms_spend(terms, 1); clause = clause->next)
        terms_append(terms, &key, &(uintptr_t){(uintptr_t)clause->node->json + clause->is_negated}, sizeof(uintptr_t));
    const json_t *known = json_object_getn(converter->rules, tenon_bytes_string(&key), key.length);
    const term_id rule = known ? (term_id)json_integer_value(known) : term_rule(terms);
    if (!known && converter_ok(converter)) {
        terms_append(terms, &converter->tasks, &(struct task){*branch, setting, rule}, sizeof(struct task));
        if (json_object_setn_new_nocheck(converter->rules, key.data, key.length, json_integer(rule)) != 0)
            terms_fail_memory(terms);
    }
    tenon_bytes_free(&key);
    return rule;
}

term_id write_value(struct converter *converter, const struct clause *clauses, enum setting setting)
{
    const size_t mark = terms_mark(&converter->terms);
    for (const struct branch *branch = branches_of(converter, clauses); branch; branch = branch->next)
        terms_push(&converter->terms, find_rule(converter, branch, setting));
    return terms_pop_choice(&converter->terms, mark);
}

/* A schema without a type means the types that its keywords are about. */
static unsigned intended_types(const struct branch *branch)
{
    unsigned concerned = 0;
    for (const struct clause *clause = branch->clauses; clause; clause = clause->next)
        concerned |= clause->is_negated ? 0 : keywords_concern(clause->node->json);
    return branch->types == TYPE_ANY && concerned != 0 ? concerned : branch->types;
}

static void push_if_allowed(struct converter *converter, const struct task *task, const json_t *value,
                            const json_t *source)
{
    if (terms_spend(&converter->terms, 1) && branch_allows(converter, &task->branch, value, source))
        terms_push(&converter->terms, write_literal(converter, value, task->setting));
}

static void push_types(struct converter *converter, const struct task *task)
{
    struct terms *terms = &converter->terms;
    const struct branch *branch = &task->branch;
    push_if_allowed(converter, task, json_null(), NULL);
    push_if_allowed(converter, task, json_true(), NULL);
    push_if_allowed(converter, task, json_false(), NULL);
    if (branch->types & TYPE_NUMBER)
        terms_push(terms, write_number(converter, branch));
    if (branch->types & TYPE_STRING)
        terms_push(terms, write_string(converter, branch, task->setting));
    if (branch->types & TYPE_ARRAY)
        terms_push(terms, write_array(converter, branch));
    if (branch->types & TYPE_OBJECT)
        terms_push(terms, write_object(converter, branch, task->setting));
}

static void do_task(struct converter *converter, struct task task)
{
    struct terms *terms = &converter->terms;
    task.branch.types = task.setting == AS_MEMBERS ? task.branch.types & TYPE_OBJECT : intended_types(&task.branch);
    const size_t mark = terms_mark(terms);
    const json_t *values = branch_values(converter, &task.branch);
    for (size_t i = 0; i < json_array_size(values); i++)
        push_if_allowed(converter, &task, json_array_get(values, i), values);
    if (!values)
        push_types(converter, &task);
    term_define(terms, task.rule, terms_pop_choice(terms, mark));
    if (task.branch.clauses)
        converter_locate(converter, task.branch.clauses->node, NULL);
}

static term_id convert(struct converter *converter, const struct node *root)
{
    const enum setting setting = converter->syntax.member_open ? AS_MEMBERS : AS_VALUE;
    const term_id value = write_value(converter, clause_add(converter, NULL, root, false), setting);
    for (size_t i = 0; i < converter->tasks.length / sizeof(struct task) && converter_ok(converter); i++)
        do_task(converter, ((const struct task *)converter->tasks.data)[i]);
    rules_analyse(&converter->terms);
    if (!term_is_possible(&converter->terms, value))
        converter_fail(converter, root, NULL, TENON_ERR_INVALID,
                       setting == AS_MEMBERS ? "no object satisfies the schema" : "no value satisfies the schema");
    return value;
}

tenon_status schema_to_gbnf(const json_t *schema, const struct value_syntax *syntax, const char *name, const char *path,
                            tenon_bytes *gbnf, tenon_fault *fault)
{
    const struct node root = {schema, NULL, {path, strlen(path)}};
    struct converter converter = {
        .kept = json_array(), .conditions = json_object(), .patterns = json_object(), .rules = json_object()};
    if (syntax)
        converter.syntax = *syntax;
    if (terms_open(&converter.terms, fault) == TENON_OK &&
        (!converter.kept || !converter.conditions || !converter.patterns || !converter.rules))
        terms_fail_memory(&converter.terms);
    if (converter_ok(&converter))
        terms_print(&converter.terms, convert(&converter, &root), name, gbnf);
    converter_locate(&converter, &root, NULL);

    json_decref(converter.kept);
    json_decref(converter.conditions);
    json_decref(converter.patterns);
    json_decref(converter.rules);
    tenon_bytes_free(&converter.tasks);
    tenon_arena_free(&converter.arena);
    terms_free(&converter.terms);
    return converter.terms.status;
}
