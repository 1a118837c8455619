/* Filters on text. */
#include "text/template/builtins/string_methods.h"
#include "text/template/values/access.h"
#include "text/template/values/format.h"
#include "text/template/values/letters.h"
#include "text/template/values/print.h"

enum markup_change { MARKUP_KEEP, MARKUP_DECLARE, MARKUP_ESCAPE, MARKUP_ESCAPE_AGAIN };

static struct value filter_string(struct render *render, const struct call *call)
{
    struct value string = print_to_string(render, call->subject);
    if (call->variant == MARKUP_KEEP)
        return string;
    if (call->variant != MARKUP_ESCAPE)
        string.markup = call->variant == MARKUP_DECLARE;
    return print_to_markup(render, string);
}

static struct value filter_format(struct render *render, const struct call *call)
{
    const struct arguments *given = call->given;
    return format_with_percent(render, print_to_string(render, call->subject),
                               given->named.length > 0 ? given->named : given->positional);
}

static struct value filter_indent(struct render *render, const struct call *call)
{
    struct value indent = call->argument[0];
    if (indent.kind != VALUE_STRING) {
        indent = value_string("");
        string_append_repeated(render, &indent, value_string(" "), value_need_integer(render, call->argument[0], 4));
    }
    struct value text = value_need_string(render, call->subject, NULL);
    string_append_text(render, &text, "\n");
    const struct value lines = string_lines(render, text, false);

    struct value out = string_part(text, 0, 0);
    for (uint32_t i = 0; i < lines.length && render_ok(render); i++) {
        const bool is_indented =
            i == 0 ? value_is_true(call->argument[1]) : lines.items[i].length > 0 || value_is_true(call->argument[2]);
        if (i > 0)
            string_append_bytes(render, &out, "\n", 1,
                                string_is_requested(text, (uint32_t)(lines.items[i].bytes - text.bytes) - 1));
        if (is_indented)
            string_append(render, &out, indent);
        string_append(render, &out, lines.items[i]);
    }
    return out;
}

static struct value filter_truncate(struct render *render, const struct call *call)
{
    const struct value none = value_of_kind(VALUE_NONE);
    const struct value string = value_need_string(render, call->subject, NULL);
    const struct value end = value_need_string(render, call->argument[2], "...");
    const int64_t length = value_need_integer(render, call->argument[0], 255);
    const int64_t leeway = value_need_integer(render, call->argument[3], 5);
    const int64_t end_length = string_count_characters(render, end);
    if (length < end_length || leeway < 0)
        return render_fail(render, TENON_ERR_INVALID, "truncate() has a negative leeway or no room for its ending");
    if (string_count_characters(render, string) - length <= leeway)
        return string;

    struct value kept = access_slice(render, string, none, value_integer(length - end_length), none);
    const uint32_t space = string_find_last(render, kept, value_string(" "));
    if (!value_is_true(call->argument[1]) && space != STRING_NOT_FOUND)
        kept = string_part(kept, 0, space);
    string_append(render, &kept, end);
    return kept;
}

static struct value filter_wordcount(struct render *render, const struct call *call)
{
    const struct value string = print_to_string(render, call->subject);
    int64_t count = 0;
    bool was_in_word = false;
    for (uint32_t offset = 0; offset < string.length && render_spend(render, 1);) {
        const bool is_in_word = letter_is_word(string_next(string, &offset));
        count += is_in_word && !was_in_word;
        was_in_word = is_in_word;
    }
    return value_integer(count);
}

const struct builtin jinja_text_filters[] = {
    {"string", filter_string, "", 0, MARKUP_KEEP},
    {"safe", filter_string, "", 0, MARKUP_DECLARE},
    {"escape", filter_string, "", 0, MARKUP_ESCAPE},
    {"e", filter_string, "", 0, MARKUP_ESCAPE},
    {"forceescape", filter_string, "", 0, MARKUP_ESCAPE_AGAIN},
    {"trim", string_method_strip, "chars", 0, SIDE_BOTH},
    {"lower", string_method_case, "", 0, CASE_LOWER},
    {"upper", string_method_case, "", 0, CASE_UPPER},
    {"capitalize", string_method_case, "", 0, CASE_CAPITALIZED},
    {"title", string_method_case, "", 0, CASE_WORDS},
    {"center", string_method_pad, "width", 0, SIDE_BOTH},
    {"replace", string_method_replace, "old new count", 2, true},
    {"format", filter_format, ANY_ARGUMENTS, 0, 0},
    {"indent", filter_indent, "width first blank", 0, 0},
    {"truncate", filter_truncate, "length killwords end leeway", 0, 0},
    {"wordcount", filter_wordcount, "", 0, 0},
    {0},
};
