#include "text/template/run/scope.h"

#include "text/template/builtins/builtin.h"
#include "text/template/values/dict.h"
#include "text/template/values/list.h"

struct variable {
    struct value name;
    struct value value;
};

void scope_open(struct render *render, struct scope *scope, const struct scope *enclosing)
{
    *scope = (struct scope){
        .enclosing = enclosing,
        .previous = render->scope,
        .serial = render->scope_count++,
        .first_variable = (uint32_t)(render->variables.length / sizeof(struct variable)),
    };
    render->scope = scope;
}

void scope_forget_variables(struct render *render)
{
    tenon_bytes_truncate(&render->variables, render->scope->first_variable * sizeof(struct variable));
    render->scope->variable_count = 0;
}

void scope_close(struct render *render)
{
    scope_forget_variables(render);
    render->scope = render->scope->previous;
}

const struct scope *scope_of(struct render *render, struct value value)
{
    for (const struct scope *scope = render->scope; scope; scope = scope->previous) {
        render->steps++;
        if (scope->serial == value.length)
            return scope;
    }
    render_fail(render, TENON_ERR_UNSUPPORTED, "using a %s after the end of the block that made it is not supported",
                value.kind == VALUE_LOOP ? "loop" : "macro");
    return NULL;
}

static struct variable *find_variable(struct render *render, const struct scope *scope, struct value name)
{
    render->steps += scope->variable_count / 8;
    for (uint32_t i = 0; i < scope->variable_count; i++) {
        struct variable *variable = (struct variable *)render->variables.data + scope->first_variable + i;
        if (variable->name.length != name.length || variable->name.bytes[0] != name.bytes[0])
            continue;
        render->steps += 1 + name.length / BYTES_PER_STEP;
        if (memcmp(variable->name.bytes, name.bytes, name.length) == 0)
            return variable;
    }
    return NULL;
}

struct value scope_look_up(struct render *render, struct value name)
{
    uint64_t searched = 0;
    const struct variable *variable = NULL;
    for (const struct scope *scope = render->scope; scope && !variable; scope = scope->enclosing, searched++)
        variable = find_variable(render, scope, name);
    render->steps += searched / 4;
    if (variable)
        return variable->value;

    const struct value global = dict_get(render, render->globals, name);
    if (global.kind != VALUE_ABSENT)
        return global;
    const struct builtin *function = builtin_find(jinja_functions, name);
    return function ? (struct value){.kind = VALUE_FUNCTION, .function = function} : value_undefined(name);
}

void scope_set(struct render *render, struct value name, struct value value)
{
    struct variable *variable = find_variable(render, render->scope, name);
    if (!variable) {
        variable = tenon_bytes_extend(&render->variables, sizeof *variable);
        render->scope->variable_count += variable != NULL;
    }
    if (variable)
        *variable = (struct variable){name, value};
    else
        render_fail_memory(render);
}

static void unpack(struct render *render, const struct syntax *targets, struct value list)
{
    uint32_t count = 0;
    for (const struct syntax *target = targets; target && render_spend(render, 1); target = target->next, count++) {
        if (count < list.length)
            scope_assign(render, target, list.items[count]);
    }
    if (count != list.length)
        render_fail(render, TENON_ERR_INVALID, "cannot unpack %u values into %u names", list.length, count);
}

void scope_assign(struct render *render, const struct syntax *target, struct value value)
{
    if (!render_enter(render))
        return;
    if (target->kind == SYNTAX_NAME) {
        scope_set(render, target->value, value);
    } else if (target->kind == SYNTAX_TUPLE) {
        unpack(render, target->items, list_from(render, value));
    } else {
        const struct value space = scope_look_up(render, target->subject->value);
        if (space.kind == VALUE_NAMESPACE)
            namespace_set(render, space, target->value, value);
        else
            value_refuse(render, space, "a namespace to set an attribute of");
    }
    render_leave(render);
}
