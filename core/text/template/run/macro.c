/* Calling a macro. */
#include "text/template/run/evaluate.h"
#include "text/template/values/compare.h"
#include "text/template/values/dict.h"
#include "text/template/values/list.h"
#include "text/template/values/strings.h"

/* Sets the parameters, missing ones to undefined, and gives the first that no positional argument reached. */
static const struct syntax *set_parameters(struct render *render, const struct syntax *macro,
                                           const struct arguments *arguments)
{
    const struct syntax *first_named = macro->items;
    uint32_t count = 0;
    for (; first_named && count < arguments->positional.length; first_named = first_named->next)
        scope_set(render, first_named->value, arguments->positional.items[count++]);
    for (const struct syntax *rest = first_named; rest && render_spend(render, 1); rest = rest->next)
        scope_set(render, rest->value,
                  value_or(dict_get(render, arguments->named, rest->value), value_undefined(rest->value)));

    if (macro->special_names & USES_VARARGS)
        scope_set(render, value_string("varargs"),
                  list_part(arguments->positional, count, arguments->positional.length));
    else if (count < arguments->positional.length)
        render_fail(render, TENON_ERR_INVALID, "the macro '%.*s' takes at most %u arguments, not %u",
                    QUOTED(macro->value), count, arguments->positional.length);
    return first_named;
}

static bool has_parameter(struct render *render, const struct syntax *parameters, struct value name)
{
    for (; parameters && render_spend(render, 1); parameters = parameters->next) {
        if (compare_equal(render, parameters->value, name))
            return true;
    }
    return false;
}

static void set_other_keywords(struct render *render, const struct syntax *macro, const struct syntax *first_named,
                               struct value named)
{
    const struct value caller = value_string("caller");
    const bool takes_caller = (macro->special_names & USES_CALLER) && !has_parameter(render, macro->items, caller);
    if (takes_caller)
        scope_set(render, caller, value_or(dict_get(render, named, caller), value_undefined(caller)));

    struct value others = value_of_kind(VALUE_LIST);
    for (uint32_t i = 0; i < named.length; i++) {
        const struct value name = value_need_string(render, dict_key(named, i), NULL);
        if (has_parameter(render, first_named, name) || (takes_caller && string_is(name, "caller")))
            continue;
        if (!(macro->special_names & USES_KWARGS))
            render_fail(render, TENON_ERR_INVALID, "the macro '%.*s' takes no keyword argument '%.*s'",
                        QUOTED(macro->value), QUOTED(name));
        dict_push_entry(render, &others, name, dict_value(named, i));
    }
    if (macro->special_names & USES_KWARGS)
        scope_set(render, value_string("kwargs"), dict_from_entries(render, others));
}

struct value macro_call(struct render *render, struct value macro, const struct arguments *arguments)
{
    const struct scope *enclosing = scope_of(render, macro);
    if (!render_enter(render))
        return value_of_kind(VALUE_NONE);
    struct scope scope;
    scope_open(render, &scope, enclosing);
    const struct syntax *first_named = set_parameters(render, macro.macro, arguments);
    set_other_keywords(render, macro.macro, first_named, arguments->named);

    /* Defaults are evaluated at each call, and see the other parameters. */
    for (const struct syntax *rest = first_named; rest && render_ok(render); rest = rest->next) {
        if (rest->subject && dict_get(render, arguments->named, rest->value).kind == VALUE_ABSENT)
            scope_set(render, rest->value, evaluate_expression(render, rest->subject));
    }
    const struct value outer_output = capture_begin(render);
    execute_statements(render, macro.macro->body);
    scope_close(render);
    render_leave(render);
    return capture_end(render, outer_output);
}
