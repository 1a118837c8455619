/* The global functions of Jinja and of transformers. */
#include <inttypes.h>
#include <stdio.h>

#include "sdk/os/calendar.h"
#include "text/template/builtins/builtin.h"
#include "text/template/values/dict.h"
#include "text/template/values/heap.h"
#include "text/template/values/list.h"
#include "text/template/values/print.h"
#include "text/template/values/strings.h"

#define CALENDAR_STEPS 100

static uint64_t range_length(int64_t start, int64_t stop, int64_t step)
{
    if (step > 0 ? start >= stop : start <= stop)
        return 0;
    const uint64_t distance = step > 0 ? (uint64_t)stop - (uint64_t)start : (uint64_t)start - (uint64_t)stop;
    return (distance - 1) / (step > 0 ? (uint64_t)step : -(uint64_t)step) + 1;
}

static struct value function_range(struct render *render, const struct call *call)
{
    const bool has_start = call->argument[1].kind != VALUE_ABSENT;
    const int64_t start = has_start ? value_need_integer(render, call->argument[0], 0) : 0;
    const int64_t stop = value_need_integer(render, call->argument[has_start], 0);
    const int64_t step = value_need_integer(render, call->argument[2], 1);
    if (step == 0)
        return render_fail(render, TENON_ERR_INVALID, "the step of a range cannot be zero");
    const uint64_t length = range_length(start, stop, step);
    if (length > TEMPLATE_MAX_RANGE)
        return render_fail(render, TENON_ERR_LIMIT, "a range has %" PRIu64 " items, and the limit is %d", length,
                           TEMPLATE_MAX_RANGE);
    struct value range = list_with_room(render, VALUE_RANGE, length);
    if (range.block) {
        for (; range.length < length; range.length++)
            range.items[range.length] = value_integer((int64_t)((uint64_t)start + range.length * (uint64_t)step));
        range.block->used = range.length;
    }
    return range;
}

static void push_pairs(struct render *render, struct value *entries, struct value pairs)
{
    for (uint32_t i = 0; i < pairs.length && render_spend(render, 1); i++) {
        const struct value pair = list_from(render, pairs.items[i]);
        if (pair.length == 2)
            list_extend(render, entries, pair);
        else
            render_fail(render, TENON_ERR_INVALID, "a dict is made of pairs, and one has %u items", pair.length);
    }
}

static struct value function_dict(struct render *render, const struct call *call)
{
    const struct value sources = call->given->positional;
    struct value entries = value_of_kind(VALUE_LIST);
    if (sources.length > 1)
        return render_fail(render, TENON_ERR_INVALID, "dict() and namespace() take one positional argument at most");
    if (sources.length == 1 && sources.items[0].kind == VALUE_DICT)
        list_extend(render, &entries, dict_entries(sources.items[0]));
    else if (sources.length == 1)
        push_pairs(render, &entries, list_from(render, sources.items[0]));
    list_extend(render, &entries, dict_entries(call->given->named));
    return call->variant == VALUE_DICT ? dict_from_entries(render, entries) : namespace_from_entries(render, entries);
}

/* The subject is a pair: what to give now, and what to give from then on. */
static struct value call_joiner(struct render *render, const struct call *call)
{
    (void)render;
    struct value *pair = call->subject.items;
    const struct value now = pair[0];
    pair[0] = pair[1];
    return now;
}

static struct value function_joiner(struct render *render, const struct call *call)
{
    static const struct builtin joiner = {"joiner", call_joiner, "", 0, 0};
    const struct value separator = value_or(call->argument[0], value_string(", "));
    return builtin_bind(render, &joiner, list_pair(render, value_string(""), separator));
}

static struct value function_raise_exception(struct render *render, const struct call *call)
{
    const struct value message = print_to_string(render, call->argument[0]);
    return render_fail(render, TENON_ERR_INVALID, "%.*s", (int)message.length, message.bytes);
}

/* Python fills in these three itself; its time has no zone. */
static void spell_directive(const tenon_local_time *now, const char *directive, char *text, size_t size)
{
    if (strcmp(directive, "%f") == 0)
        snprintf(text, size, "%06d", now->microsecond);
    else if (strcmp(directive, "%z") == 0 || strcmp(directive, "%Z") == 0)
        text[0] = '\0';
    else
        tenon_spell_time(now, directive, text, size);
}

static struct value function_strftime_now(struct render *render, const struct call *call)
{
    const struct value format = value_need_string(render, call->argument[0], NULL);
    const tenon_local_time now = tenon_local_time_now();
    struct value out = value_string("");
    for (uint32_t at = 0; at < format.length && render_spend(render, CALENDAR_STEPS);) {
        uint32_t percent = string_find(render, format, at, value_string("%"));
        percent = percent == STRING_NOT_FOUND ? format.length : percent;
        string_append(render, &out, string_part(format, at, percent));
        if (percent == format.length)
            break;

        char directive[12] = "";
        at = percent + 1;
        while (at < format.length && at - percent < 4 && strchr("-_^#EO0123456789", format.bytes[at]))
            at++;
        at += at < format.length && (unsigned char)format.bytes[at] < 0x80;
        memcpy(directive, format.bytes + percent, at - percent);
        char text[128];
        spell_directive(&now, directive, text, sizeof text);
        string_append_bytes(render, &out, text, strlen(text), string_is_requested(format, percent));
    }
    return out;
}

static struct value function_unsupported(struct render *render, const struct call *call)
{
    return builtin_refuse(render, "function", value_string(call->variant ? "cycler" : "lipsum"));
}

const struct builtin jinja_functions[] = {
    {"range", function_range, "start stop step", 1, 0},
    {"dict", function_dict, ANY_ARGUMENTS, 0, VALUE_DICT},
    {"namespace", function_dict, ANY_ARGUMENTS, 0, VALUE_NAMESPACE},
    {"joiner", function_joiner, "sep", 0, 0},
    {"raise_exception", function_raise_exception, "message", 1, 0},
    {"strftime_now", function_strftime_now, "format", 1, 0},
    {"cycler", function_unsupported, ANY_ARGUMENTS, 0, true},
    {"lipsum", function_unsupported, ANY_ARGUMENTS, 0, false},
    {0},
};
