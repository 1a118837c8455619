#include "text/template/builtins/json_output.h"

#include <math.h>
#include <stdio.h>

#include "text/template/values/compare.h"
#include "text/template/values/dict.h"
#include "text/template/values/list.h"
#include "text/template/values/number.h"
#include "text/template/values/print.h"
#include "text/template/values/strings.h"

struct json_writer {
    struct render *render;
    struct value out;
    struct value indent; /* absent for one line */
    struct value item_separator;
    struct value key_separator;
    character_escaper *escaper;
    bool sort_keys;
    int64_t level;
};

static void escape_controls(int32_t character, char escape[ESCAPE_BYTES])
{
    static const char named[] = "\"\\\n\r\t\b\f";
    if (character >= ' ' && character != '"' && character != '\\')
        return;
    const char *found = character > 0 ? strchr(named, character) : NULL;
    if (found) {
        escape[0] = '\\';
        escape[1] = "\"\\nrtbf"[found - named];
    } else {
        snprintf(escape, ESCAPE_BYTES, "\\u%04x", (unsigned)character);
    }
}

static void escape_to_ascii(int32_t character, char escape[ESCAPE_BYTES])
{
    const unsigned beyond_plane = (unsigned)character - 0x10000;
    if (character < 0x7F)
        escape_controls(character, escape);
    else if (character < 0x10000)
        snprintf(escape, ESCAPE_BYTES, "\\u%04x", (unsigned)character);
    else
        snprintf(escape, ESCAPE_BYTES, "\\u%04x\\u%04x", 0xD800 + (beyond_plane >> 10 & 0x3FF),
                 0xDC00 + (beyond_plane & 0x3FF));
}

static void write_text(struct json_writer *writer, const char *text)
{
    string_append_text(writer->render, &writer->out, text);
}

/* A scalar without its quotes, as a key needs it too. */
static void write_bare(struct json_writer *writer, struct value value)
{
    if (value.kind == VALUE_STRING)
        print_escaped(writer->render, &writer->out, value, writer->escaper);
    else if (value.kind == VALUE_NONE)
        write_text(writer, "null");
    else if (value.kind == VALUE_BOOL)
        write_text(writer, value.integer ? "true" : "false");
    else if (value.kind == VALUE_FLOAT && !isfinite(value.real))
        write_text(writer, isnan(value.real) ? "NaN" : value.real < 0 ? "-Infinity" : "Infinity");
    else if (value_is_number(value))
        number_print(writer->render, &writer->out, value);
    else
        value_refuse(writer->render, value, "something that JSON can hold");
}

static void write_quoted(struct json_writer *writer, struct value value)
{
    write_text(writer, "\"");
    write_bare(writer, value);
    write_text(writer, "\"");
}

static void break_line(struct json_writer *writer)
{
    if (writer->indent.kind == VALUE_STRING) {
        write_text(writer, "\n");
        for (int64_t i = 0; i < writer->level && render_spend(writer->render, 1); i++)
            string_append(writer->render, &writer->out, writer->indent);
    }
}

static void write_value(struct json_writer *writer, struct value value);

static void write_members(struct json_writer *writer, struct value container)
{
    const bool is_dict = container.kind == VALUE_DICT;
    const uint32_t *order = NULL;
    if (is_dict && writer->sort_keys)
        order = compare_sort(writer->render, container.items, container.length, 2, compare_order);

    writer->level++;
    for (uint32_t i = 0; i < container.length && render_ok(writer->render); i++) {
        const uint32_t index = order ? order[i] : i;
        if (i > 0)
            string_append(writer->render, &writer->out, writer->item_separator);
        break_line(writer);
        if (is_dict) {
            write_quoted(writer, dict_key(container, index));
            string_append(writer->render, &writer->out, writer->key_separator);
        }
        write_value(writer, is_dict ? dict_value(container, index) : container.items[index]);
    }
    writer->level--;
    if (container.length > 0)
        break_line(writer);
}

static void write_value(struct json_writer *writer, struct value value)
{
    if (!render_enter(writer->render))
        return;
    if (value.kind == VALUE_DICT || value.kind == VALUE_LIST || value.kind == VALUE_TUPLE) {
        write_text(writer, value.kind == VALUE_DICT ? "{" : "[");
        write_members(writer, value);
        write_text(writer, value.kind == VALUE_DICT ? "}" : "]");
    } else if (value.kind == VALUE_STRING) {
        write_quoted(writer, value);
    } else {
        write_bare(writer, value);
    }
    render_leave(writer->render);
}

struct value filter_tojson(struct render *render, const struct call *call)
{
    const struct value indent = call->argument[1];
    struct json_writer writer = {
        .render = render,
        .out = value_string(""),
        .item_separator = value_string(value_is_given(indent) ? "," : ", "),
        .key_separator = value_string(": "),
        .escaper = value_is_true(call->argument[0]) ? escape_to_ascii : escape_controls,
        .sort_keys = value_is_true(call->argument[3]),
    };
    if (indent.kind == VALUE_STRING) {
        writer.indent = indent;
    } else if (value_is_given(indent)) {
        writer.indent = value_string("");
        string_append_repeated(render, &writer.indent, value_string(" "), value_need_integer(render, indent, 0));
    }
    if (value_is_given(call->argument[2])) {
        const struct value separators = list_from(render, call->argument[2]);
        if (separators.length != 2)
            return render_fail(render, TENON_ERR_INVALID, "tojson() needs two separators, not %u", separators.length);
        writer.item_separator = value_need_string(render, separators.items[0], NULL);
        writer.key_separator = value_need_string(render, separators.items[1], NULL);
    }
    write_value(&writer, call->subject);
    return writer.out;
}
