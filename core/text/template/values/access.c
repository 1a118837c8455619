#include "text/template/values/access.h"

#include "text/template/builtins/builtin.h"
#include "text/template/run/loop.h"
#include "text/template/values/dict.h"
#include "text/template/values/letters.h"
#include "text/template/values/list.h"
#include "text/template/values/number.h"
#include "text/template/values/strings.h"

static const struct builtin *methods_of(struct value subject)
{
    if (subject.kind == VALUE_DICT)
        return jinja_dict_methods;
    if (subject.kind == VALUE_STRING)
        return jinja_string_methods;
    return value_is_sequence(subject) ? jinja_sequence_methods : NULL;
}

struct value access_member(struct render *render, struct value subject, struct value name)
{
    if (subject.kind == VALUE_UNDEFINED)
        return value_refuse(render, subject, "an object");
    if (subject.kind == VALUE_NAMESPACE)
        return dict_get(render, subject.items[0], name);
    if (subject.kind == VALUE_LOOP)
        return loop_attribute(render, subject, name);
    const struct builtin *methods = methods_of(subject);
    render_spend(render, methods == jinja_string_methods ? 3 : 1);
    const struct builtin *method = methods ? builtin_find(methods, name) : NULL;
    if (!method)
        return value_of_kind(VALUE_ABSENT);

    /* The sandbox hides the methods that change their object. */
    return method->run ? builtin_bind(render, method, subject) : value_undefined(name);
}

struct value access_attribute(struct render *render, struct value subject, struct value name)
{
    struct value found = access_member(render, subject, name);
    if (found.kind == VALUE_ABSENT && subject.kind == VALUE_DICT)
        found = dict_get(render, subject, name);
    return value_or(found, value_undefined(name));
}

static struct value character_at(struct render *render, struct value string, int64_t index)
{
    const uint32_t start = string_offset_of(render, string, index);
    if (start >= string.length)
        return value_of_kind(VALUE_ABSENT);
    uint32_t end = start;
    string_next(string, &end);
    return string_part(string, start, end);
}

struct value access_item(struct render *render, struct value subject, struct value key)
{
    struct value found = value_of_kind(VALUE_ABSENT);
    if (subject.kind == VALUE_DICT) {
        found = dict_get(render, subject, key);
    } else if (subject.kind == VALUE_STRING && value_is_whole(key)) {
        found = character_at(render, subject, key.integer);
    } else if (value_is_sequence(subject) && value_is_whole(key)) {
        const int64_t index = key.integer < 0 ? key.integer + subject.length : key.integer;
        if (index >= 0 && index < subject.length)
            found = subject.items[index];
    }
    if (found.kind == VALUE_ABSENT)
        found = access_member(render, subject, key);
    return value_or(found, value_undefined(key));
}

static struct value item_or(struct render *render, struct value subject, struct value key, struct value fallback)
{
    const struct value found = access_item(render, subject, key);
    return found.kind == VALUE_UNDEFINED && value_is_given(fallback) ? fallback : found;
}

struct value access_path_or(struct render *render, struct value subject, struct value path, struct value fallback)
{
    if (path.kind != VALUE_STRING)
        return value_is_given(path) ? item_or(render, subject, path, fallback) : subject;
    for (uint32_t start = 0; start <= path.length && render_ok(render);) {
        const uint32_t dot = string_find(render, path, start, value_string("."));
        struct value key = string_part(path, start, dot == STRING_NOT_FOUND ? path.length : dot);
        start += key.length + 1;
        if (letters_are(render, key, CLASS_DIGIT))
            key = value_or(number_parse_integer(render, key, 10), key);
        subject = item_or(render, subject, key, fallback);
    }
    return subject;
}

struct value access_path(struct render *render, struct value subject, struct value path)
{
    return access_path_or(render, subject, path, value_of_kind(VALUE_ABSENT));
}

/* Needs no count of the characters, so the ends of a long string are cheap. */
static uint32_t bound_in_string(struct render *render, struct value string, struct value bound, uint32_t fallback)
{
    if (!value_is_given(bound))
        return fallback;
    const int64_t index = value_need_integer(render, bound, 0);
    const uint32_t offset = string_offset_of(render, string, index);
    return offset != STRING_NOT_FOUND ? offset : index < 0 ? 0 : string.length;
}

static int64_t bound_in_list(struct render *render, struct value bound, int64_t length, int64_t step, bool is_start)
{
    const int64_t lowest = step < 0 ? -1 : 0;
    const int64_t highest = lowest + length;
    if (!value_is_given(bound))
        return is_start == (step > 0) ? lowest : highest;
    int64_t index = value_need_integer(render, bound, 0);
    index += index < 0 ? length : 0;
    return index < lowest ? lowest : index > highest ? highest : index;
}

static struct value slice_list(struct render *render, struct value list, struct value start, struct value stop,
                               int64_t step)
{
    const int64_t first = bound_in_list(render, start, list.length, step, true);
    const int64_t end = bound_in_list(render, stop, list.length, step, false);
    if (step == 1)
        return list_part(list, (uint32_t)first, (uint32_t)end);
    step = step > UINT32_MAX ? UINT32_MAX : step < -(int64_t)UINT32_MAX ? -(int64_t)UINT32_MAX : step;
    const int64_t steps = (end - first) / step;
    struct value slice = list_with_room(render, list.kind, steps < 0 ? 0 : (uint64_t)steps + 1);
    for (int64_t i = first; (step > 0 ? i < end : i > end) && render_ok(render); i += step)
        list_push(render, &slice, list.items[i]);
    return slice;
}

struct value access_slice(struct render *render, struct value subject, struct value start, struct value stop,
                          struct value step)
{
    const int64_t stride = value_need_integer(render, step, 1);
    if (stride == 0)
        return render_fail(render, TENON_ERR_INVALID, "the step of a slice cannot be zero");
    if (value_is_sequence(subject))
        return slice_list(render, subject, start, stop, stride);
    if (subject.kind != VALUE_STRING)
        return value_refuse(render, subject, "a string or a list to slice");
    if (stride == 1) {
        const uint32_t first = bound_in_string(render, subject, start, 0);
        const uint32_t end = bound_in_string(render, subject, stop, subject.length);
        return string_part(subject, first, end > first ? end : first);
    }
    const struct value characters = slice_list(render, list_from(render, subject), start, stop, stride);
    struct value slice = string_part(subject, 0, 0);
    for (uint32_t i = 0; i < characters.length; i++)
        string_append(render, &slice, characters.items[i]);
    return slice;
}
