/* The methods of lists and dicts. Those that would change their object are listed without a function. */
#include "text/template/builtins/builtin.h"
#include "text/template/values/compare.h"
#include "text/template/values/dict.h"
#include "text/template/values/list.h"

static struct value method_copy(struct render *render, const struct call *call)
{
    (void)render;
    return call->subject;
}

static struct value method_index(struct render *render, const struct call *call)
{
    for (uint32_t i = 0; i < call->subject.length && render_spend(render, 1); i++) {
        if (compare_equal(render, call->subject.items[i], call->argument[0]))
            return value_integer(i);
    }
    return render_fail(render, TENON_ERR_INVALID, "index() did not find the value in the list");
}

static struct value method_count(struct render *render, const struct call *call)
{
    int64_t count = 0;
    for (uint32_t i = 0; i < call->subject.length && render_spend(render, 1); i++)
        count += compare_equal(render, call->subject.items[i], call->argument[0]);
    return value_integer(count);
}

static struct value method_get(struct render *render, const struct call *call)
{
    const struct value fallback = value_or(call->argument[1], value_of_kind(VALUE_NONE));
    return value_or(dict_get(render, call->subject, call->argument[0]), fallback);
}

static struct value method_view(struct render *render, const struct call *call)
{
    struct value view = list_as(dict_list(render, call->subject, call->variant), VALUE_VIEW);
    view.part = (uint8_t)call->variant;
    return view;
}

const struct builtin jinja_sequence_methods[] = {
    {"index", method_index, "value", 1, 0},
    {"count", method_count, "value", 1, 0},
    {"copy", method_copy, "", 0, 0},
    {.name = "append"},
    {.name = "clear"},
    {.name = "extend"},
    {.name = "insert"},
    {.name = "pop"},
    {.name = "remove"},
    {.name = "reverse"},
    {.name = "sort"},
    {0},
};

const struct builtin jinja_dict_methods[] = {
    {"get", method_get, "key default", 1, 0},
    {"items", method_view, "", 0, DICT_ITEMS},
    {"keys", method_view, "", 0, DICT_KEYS},
    {"values", method_view, "", 0, DICT_VALUES},
    {"copy", method_copy, "", 0, 0},
    {.name = "clear"},
    {.name = "pop"},
    {.name = "popitem"},
    {.name = "setdefault"},
    {.name = "update"},
    {0},
};
