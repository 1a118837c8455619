/* Filters on whatever can be iterated over. */
#include "sdk/checked.h"
#include "text/template/builtins/builtin.h"
#include "text/template/values/access.h"
#include "text/template/values/compare.h"
#include "text/template/values/dict.h"
#include "text/template/values/heap.h"
#include "text/template/values/letters.h"
#include "text/template/values/list.h"
#include "text/template/values/operators.h"
#include "text/template/values/print.h"
#include "text/template/values/strings.h"

enum selection { SELECT_PASSING = 1, SELECT_BY_ATTRIBUTE = 2 };

static struct value filter_length(struct render *render, const struct call *call)
{
    const struct value subject = call->subject;
    if (subject.kind == VALUE_STRING)
        return value_integer(string_count_characters(render, subject));
    if (subject.kind == VALUE_UNDEFINED)
        return value_integer(0);
    if (subject.kind == VALUE_LOOP)
        return access_attribute(render, subject, value_string("length"));
    if (value_is_sequence(subject) || subject.kind == VALUE_VIEW || subject.kind == VALUE_DICT)
        return value_integer(subject.length);
    return value_refuse(render, subject, "something with a length");
}

static struct value filter_list(struct render *render, const struct call *call)
{
    return list_from(render, call->subject);
}

static struct value filter_first(struct render *render, const struct call *call)
{
    return value_or(list_first_of(render, call->subject), value_undefined(value_string("first")));
}

static struct value filter_last(struct render *render, const struct call *call)
{
    const struct value subject = call->subject;
    return access_item(render, subject.kind == VALUE_STRING ? subject : list_from(render, subject), value_integer(-1));
}

static struct value filter_reverse(struct render *render, const struct call *call)
{
    const struct value none = value_of_kind(VALUE_NONE);
    if (call->subject.kind == VALUE_STRING)
        return access_slice(render, call->subject, none, none, value_integer(-1));
    const struct value reversed = list_reversed(render, list_from(render, call->subject));
    return call->subject.kind == VALUE_GENERATOR ? reversed : list_as(reversed, VALUE_GENERATOR);
}

static struct value filter_items(struct render *render, const struct call *call)
{
    if (call->subject.kind == VALUE_UNDEFINED)
        return value_of_kind(VALUE_GENERATOR);
    if (call->subject.kind != VALUE_DICT)
        return value_refuse(render, call->subject, "a dict to take the items of");
    return list_as(dict_list(render, call->subject, DICT_ITEMS), VALUE_GENERATOR);
}

static struct value filter_join(struct render *render, const struct call *call)
{
    const struct value items = list_from(render, call->subject);
    const struct value separator = print_to_string(render, value_or(call->argument[0], value_string("")));
    struct value joined = value_string("");
    for (uint32_t i = 0; i < items.length && render_spend(render, 1); i++) {
        if (i > 0)
            string_append(render, &joined, separator);
        print_value(render, &joined, access_path(render, items.items[i], call->argument[1]));
    }
    return joined;
}

static struct value filter_sum(struct render *render, const struct call *call)
{
    const struct value items = list_from(render, call->subject);
    struct value sum = value_or(call->argument[1], value_integer(0));
    for (uint32_t i = 0; i < items.length && render_spend(render, 1); i++)
        sum = operation_apply(render, OPERATION_ADD, sum, access_path(render, items.items[i], call->argument[0]));
    return sum;
}

/* map, select and their kin take anything false, None too, as empty. */
static struct value items_unless_false(struct render *render, struct value subject)
{
    return value_is_true(subject) ? list_from(render, subject) : value_of_kind(VALUE_LIST);
}

/* Applies the filter or test that the positional argument `at` names, with the arguments after it. */
static struct value apply_named(struct render *render, const struct arguments *given, uint32_t at, bool is_test,
                                struct value subject)
{
    const struct value name = given->positional.items[at];
    const struct builtin *builtin = is_test ? builtin_find(jinja_tests, name) : builtin_find_filter(name);
    if (!builtin)
        return builtin_refuse(render, is_test ? "test" : "filter", name);
    const struct arguments rest = {list_part(given->positional, at + 1, given->positional.length), given->named};
    if (!render_enter(render))
        return subject;
    const struct value result = builtin_call(render, builtin, subject, &rest);
    render_leave(render);
    return result;
}

static struct value filter_map(struct render *render, const struct call *call)
{
    const struct value items = items_unless_false(render, call->subject);
    const struct value path = dict_get(render, call->given->named, value_string("attribute"));
    const struct value fallback = dict_get(render, call->given->named, value_string("default"));
    const bool has_filter = call->given->positional.length > 0;
    if (!has_filter && path.kind == VALUE_ABSENT)
        return render_fail(render, TENON_ERR_INVALID, "map() needs a filter or an attribute");
    struct value mapped = list_with_room(render, VALUE_GENERATOR, items.length);
    for (uint32_t i = 0; i < items.length && render_spend(render, 4); i++)
        list_push(render, &mapped,
                  has_filter ? apply_named(render, call->given, 0, false, items.items[i])
                             : access_path_or(render, items.items[i], path, fallback));
    return mapped;
}

static struct value filter_select(struct render *render, const struct call *call)
{
    const struct value items = items_unless_false(render, call->subject);
    const struct value positional = call->given->positional;
    const uint32_t test_at = (call->variant & SELECT_BY_ATTRIBUTE) != 0;
    if (positional.length < test_at)
        return render_fail(render, TENON_ERR_INVALID, "selectattr() and rejectattr() need an attribute");
    struct value selected = value_of_kind(VALUE_GENERATOR);
    for (uint32_t i = 0; i < items.length && render_spend(render, 4); i++) {
        struct value verdict = test_at > 0 ? access_path(render, items.items[i], positional.items[0]) : items.items[i];
        if (positional.length > test_at)
            verdict = apply_named(render, call->given, test_at, true, verdict);
        if (value_is_true(verdict) == ((call->variant & SELECT_PASSING) != 0))
            list_push(render, &selected, items.items[i]);
    }
    return selected;
}

static struct value fold_case(struct render *render, struct value key, struct value case_sensitive)
{
    return key.kind == VALUE_STRING && !value_is_true(case_sensitive) ? letters_in_case(render, key, CASE_LOWER) : key;
}

static struct value keys_of(struct render *render, struct value items, struct value path, struct value case_sensitive)
{
    struct value keys = list_with_room(render, VALUE_LIST, items.length);
    for (uint32_t i = 0; i < items.length && render_spend(render, 1); i++)
        list_push(render, &keys, fold_case(render, access_path(render, items.items[i], path), case_sensitive));
    return keys;
}

static int falling(struct render *render, struct value a, struct value b)
{
    return compare_rising(render, b, a);
}

static struct value sort_by(struct render *render, struct value items, struct value keys, bool reverse)
{
    const uint32_t *order = compare_sort(render, keys.items, keys.length, 1, reverse ? falling : compare_rising);
    struct value sorted = list_with_room(render, VALUE_LIST, keys.length);
    for (uint32_t i = 0; order && i < keys.length; i++)
        list_push(render, &sorted, items.items[order[i]]);
    return sorted;
}

static struct value filter_sort(struct render *render, const struct call *call)
{
    struct value items = list_from(render, call->subject);

    /* The sort is stable, so "a,b" sorts by b and then by a. */
    for (struct value paths = call->argument[2]; render_ok(render);) {
        const uint32_t comma =
            paths.kind == VALUE_STRING ? string_find_last(render, paths, value_string(",")) : STRING_NOT_FOUND;
        const struct value path = comma == STRING_NOT_FOUND ? paths : string_part(paths, comma + 1, paths.length);
        const struct value keys = keys_of(render, items, path, call->argument[1]);
        items = sort_by(render, items, keys, value_is_true(call->argument[0]));
        if (comma == STRING_NOT_FOUND)
            break;
        paths = string_part(paths, 0, comma);
    }
    return items;
}

static struct value filter_dictsort(struct render *render, const struct call *call)
{
    const struct value by = value_need_string(render, call->argument[1], "key");
    if (call->subject.kind != VALUE_DICT)
        return value_refuse(render, call->subject, "a dict to sort");
    if (!string_is(by, "key") && !string_is(by, "value"))
        return render_fail(render, TENON_ERR_INVALID, "dictsort() sorts by 'key' or 'value', not '%.*s'", QUOTED(by));
    const struct value items = dict_list(render, call->subject, DICT_ITEMS);
    const struct value keys = keys_of(render, items, value_integer(string_is(by, "value")), call->argument[0]);
    return sort_by(render, items, keys, value_is_true(call->argument[2]));
}

static struct value filter_unique(struct render *render, const struct call *call)
{
    const struct value items = list_from(render, call->subject);
    const struct value keys = keys_of(render, items, call->argument[1], call->argument[0]);
    const uint32_t *order = compare_sort(render, keys.items, keys.length, 1, compare_keys);
    uint32_t *is_repeat = order ? heap_indices(render, keys.length) : NULL;
    struct value unique = value_of_kind(VALUE_GENERATOR);
    if (!is_repeat)
        return unique;
    for (uint32_t i = 1; i < keys.length; i++)
        is_repeat[order[i]] = compare_keys(render, keys.items[order[i - 1]], keys.items[order[i]]) == 0;
    for (uint32_t i = 0; i < keys.length; i++) {
        if (!is_repeat[i])
            list_push(render, &unique, items.items[i]);
    }
    return unique;
}

static struct value filter_extreme(struct render *render, const struct call *call)
{
    const struct value items = list_from(render, call->subject);
    const struct value keys = keys_of(render, items, call->argument[1], call->argument[0]);
    if (keys.length == 0)
        return value_undefined(value_string(""));
    uint32_t best = 0;
    for (uint32_t i = 1; i < keys.length; i++)
        best = operation_holds(render, call->variant, keys.items[i], keys.items[best]) ? i : best;
    return items.items[best];
}

static struct value filter_batch(struct render *render, const struct call *call)
{
    const struct value items = list_from(render, call->subject);
    const int64_t size = value_need_integer(render, call->argument[0], 0);
    if (size < 1)
        return render_fail(render, TENON_ERR_INVALID, "batch() needs a size of at least 1");
    struct value batches = value_of_kind(VALUE_GENERATOR);
    for (uint32_t start = 0; start < items.length && render_ok(render);) {
        const uint32_t end = (uint32_t)tenon_min(start + (uint64_t)size, items.length);
        struct value batch = list_part(items, start, end);
        while (value_is_given(call->argument[1]) && batch.length < size && render_spend(render, 1))
            list_push(render, &batch, call->argument[1]);
        list_push(render, &batches, batch);
        start = end;
    }
    return batches;
}

const struct builtin jinja_sequence_filters[] = {
    {"length", filter_length, "", 0, 0},
    {"count", filter_length, "", 0, 0},
    {"list", filter_list, "", 0, 0},
    {"first", filter_first, "", 0, 0},
    {"last", filter_last, "", 0, 0},
    {"reverse", filter_reverse, "", 0, 0},
    {"items", filter_items, "", 0, 0},
    {"join", filter_join, "d attribute", 0, 0},
    {"sum", filter_sum, "attribute start", 0, 0},
    {"map", filter_map, ANY_ARGUMENTS, 0, 0},
    {"select", filter_select, ANY_ARGUMENTS, 0, SELECT_PASSING},
    {"reject", filter_select, ANY_ARGUMENTS, 0, 0},
    {"selectattr", filter_select, ANY_ARGUMENTS, 0, SELECT_BY_ATTRIBUTE | SELECT_PASSING},
    {"rejectattr", filter_select, ANY_ARGUMENTS, 0, SELECT_BY_ATTRIBUTE},
    {"sort", filter_sort, "reverse case_sensitive attribute", 0, 0},
    {"dictsort", filter_dictsort, "case_sensitive by reverse", 0, 0},
    {"unique", filter_unique, "case_sensitive attribute", 0, 0},
    {"min", filter_extreme, "case_sensitive attribute", 0, OPERATION_LESS},
    {"max", filter_extreme, "case_sensitive attribute", 0, OPERATION_GREATER},
    {"batch", filter_batch, "linecount fill_with", 1, 0},
    {0},
};
