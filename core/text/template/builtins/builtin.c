#include "text/template/builtins/builtin.h"

#include "text/template/values/dict.h"
#include "text/template/values/list.h"
#include "text/template/values/strings.h"

#define CALL_STEPS 3

const struct builtin *builtin_find(const struct builtin *table, struct value name)
{
    if (name.kind != VALUE_STRING || name.length == 0)
        return NULL;
    for (; table->name; table++) {
        if (table->name[0] == name.bytes[0] && string_is(name, table->name))
            return table;
    }
    return NULL;
}

const struct builtin *builtin_find_filter(struct value name)
{
    const struct builtin *const tables[] = {jinja_value_filters, jinja_text_filters, jinja_sequence_filters};
    const struct builtin *found = NULL;
    for (size_t i = 0; !found && i < TENON_COUNT(tables); i++)
        found = builtin_find(tables[i], name);
    return found;
}

struct value builtin_refuse(struct render *render, const char *sort, struct value name)
{
    name = value_need_string(render, name, NULL);
    return render_fail(render, TENON_ERR_UNSUPPORTED, "the %s '%.*s' is not supported", sort, QUOTED(name));
}

static void bind_arguments(struct render *render, const struct builtin *builtin, struct call *call)
{
    const struct value positional = call->given->positional;
    const struct value named = call->given->named;
    uint32_t count = 0;
    uint32_t names_used = 0;
    for (const char *rest = builtin->parameters; *rest; count++) {
        const struct value name = value_bytes(rest, strcspn(rest, " "));
        rest += name.length + (rest[name.length] == ' ');
        call->argument[count] = count < positional.length ? positional.items[count] : dict_get(render, named, name);
        if (call->argument[count].kind != VALUE_ABSENT)
            names_used += count >= positional.length;
        else if (count < builtin->required)
            render_fail(render, TENON_ERR_INVALID, "%s() lacks its argument '%.*s'", builtin->name, QUOTED(name));
    }
    if (positional.length > count || names_used < named.length)
        render_fail(render, TENON_ERR_INVALID, "%s() got an argument that it does not take; its parameters are (%s)",
                    builtin->name, builtin->parameters);
}

struct value builtin_call(struct render *render, const struct builtin *builtin, struct value subject,
                          const struct arguments *arguments)
{
    struct call call = {.subject = subject, .given = arguments, .variant = builtin->variant};
    if (builtin->parameters[0] != ANY_ARGUMENTS[0])
        bind_arguments(render, builtin, &call);
    if (!render_spend(render, CALL_STEPS) || !render_enter(render))
        return value_of_kind(VALUE_NONE);
    const struct value result = builtin->run(render, &call);
    render_leave(render);
    return result;
}

struct value builtin_bind(struct render *render, const struct builtin *method, struct value subject)
{
    struct value holder = list_with_room(render, VALUE_LIST, 1);
    list_push(render, &holder, subject);
    return (struct value){.kind = VALUE_FUNCTION, .function = method, .block = holder.block};
}
