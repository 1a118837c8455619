#include "text/template/values/print.h"

#include <stdio.h>

#include "text/template/values/dict.h"
#include "text/template/values/letters.h"
#include "text/template/values/number.h"
#include "text/template/values/strings.h"

#define ESCAPE_STEPS 6

void print_escaped(struct render *render, struct value *out, struct value string, character_escaper *escaper)
{
    uint32_t copied = 0;
    render_spend(render, string.length / 2);
    for (uint32_t offset = 0; offset < string.length && render_ok(render);) {
        const uint32_t start = offset;
        char escape[ESCAPE_BYTES] = "";
        escaper(string_next(string, &offset), escape);
        if (escape[0] == '\0')
            continue;
        render_spend(render, ESCAPE_STEPS);
        string_append(render, out, string_part(string, copied, start));
        string_append_bytes(render, out, escape, strlen(escape), string_is_requested(string, start));
        copied = offset;
    }
    string_append(render, out, string_part(string, copied, string.length));
}

static void escape_in_double_quotes(int32_t character, char escape[ESCAPE_BYTES])
{
    static const char named[] = "\\\n\r\t";
    const char *found = character > 0 && character <= '\\' ? strchr(named, character) : NULL;
    if (found)
        snprintf(escape, ESCAPE_BYTES, "\\%c", "\\nrt"[found - named]);
    else if (!letter_is_printable(character))
        snprintf(escape, ESCAPE_BYTES,
                 character < 0x100     ? "\\x%02x"
                 : character < 0x10000 ? "\\u%04x"
                                       : "\\U%08x",
                 (unsigned)character);
}

static void escape_in_single_quotes(int32_t character, char escape[ESCAPE_BYTES])
{
    if (character == '\'')
        snprintf(escape, ESCAPE_BYTES, "\\'");
    else
        escape_in_double_quotes(character, escape);
}

static void escape_for_html(int32_t character, char escape[ESCAPE_BYTES])
{
    if (character == '&' || character == '<' || character == '>')
        snprintf(escape, ESCAPE_BYTES, "&%s;", character == '&' ? "amp" : character == '<' ? "lt" : "gt");
    else if (character == '"' || character == '\'')
        snprintf(escape, ESCAPE_BYTES, "&#%d;", character);
}

static void print_quoted(struct render *render, struct value *out, struct value string)
{
    const bool is_double = memchr(string.bytes, '\'', string.length) && !memchr(string.bytes, '"', string.length);
    string_append_text(render, out, string.markup ? "Markup(" : "");
    string_append_text(render, out, is_double ? "\"" : "'");
    print_escaped(render, out, string, is_double ? escape_in_double_quotes : escape_in_single_quotes);
    string_append_text(render, out, is_double ? "\"" : "'");
    string_append_text(render, out, string.markup ? ")" : "");
}

static void print_items(struct render *render, struct value *out, struct value items, const char *open,
                        const char *close)
{
    string_append_text(render, out, open);
    for (uint32_t i = 0; i < items.length && render_ok(render); i++) {
        string_append_text(render, out, i > 0 ? ", " : "");
        if (items.kind == VALUE_DICT) {
            print_repr(render, out, dict_key(items, i));
            string_append_text(render, out, ": ");
        }
        print_repr(render, out, items.kind == VALUE_DICT ? dict_value(items, i) : items.items[i]);
    }
    string_append_text(render, out, close);
}

void print_repr(struct render *render, struct value *out, struct value value)
{
    static const char *const view_openers[] = {
        [DICT_KEYS] = "dict_keys([", [DICT_VALUES] = "dict_values([", [DICT_ITEMS] = "dict_items(["};
    if (!render_enter(render))
        return;
    switch (value.kind) {
    case VALUE_UNDEFINED:
    case VALUE_NONE:
        string_append_text(render, out, value_type_name(value));
        break;
    case VALUE_BOOL:
        string_append_text(render, out, value.integer ? "True" : "False");
        break;
    case VALUE_INTEGER:
    case VALUE_FLOAT:
        number_print(render, out, value);
        break;
    case VALUE_STRING:
        print_quoted(render, out, value);
        break;
    case VALUE_LIST:
        print_items(render, out, value, "[", "]");
        break;
    case VALUE_TUPLE:
        print_items(render, out, value, "(", value.length == 1 ? ",)" : ")");
        break;
    case VALUE_DICT:
        print_items(render, out, value, "{", "}");
        break;
    case VALUE_NAMESPACE:
        print_items(render, out, value.items[0], "<Namespace {", "}>");
        break;
    case VALUE_VIEW:
        print_items(render, out, value, view_openers[value.part], "])");
        break;
    case VALUE_GENERATOR:
    case VALUE_FUNCTION:
        /* Python adds the object's address. */
        string_append_text(render, out, value.kind == VALUE_FUNCTION ? "<function>" : "<generator>");
        break;
    default:
        render_fail(render, TENON_ERR_UNSUPPORTED, "printing a %s is not supported", value_type_name(value));
    }
    render_leave(render);
}

void print_value(struct render *render, struct value *out, struct value value)
{
    if (value.kind == VALUE_STRING)
        string_append(render, out, value);
    else if (value.kind != VALUE_UNDEFINED)
        print_repr(render, out, value);
}

struct value print_to_string(struct render *render, struct value value)
{
    if (value.kind == VALUE_STRING)
        return value;
    struct value string = value_string("");
    print_value(render, &string, value);
    return string;
}

struct value print_to_markup(struct render *render, struct value value)
{
    if (value.markup)
        return value;
    struct value markup = value_string("");
    print_escaped(render, &markup, print_to_string(render, value), escape_for_html);
    markup.markup = true;
    return markup;
}
