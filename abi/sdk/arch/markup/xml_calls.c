/* Calls that look like XML. Nothing in them is escaped, and only the tool's schema tells 1 from "1". */
#include <string.h>

#include "sdk/arch/markup/json.h"
#include "sdk/arch/markup/tags.h"

/* Whether `text` spells a JSON value other than a string. */
static bool spells_value(tenon_slice text, tenon_slice *json)
{
    text = tenon_slice_trimmed(text);
    const char *constant = tenon_take_python_constant(&text);
    if (constant)
        *json = (tenon_slice){constant, strlen(constant)};
    else if (!tenon_take_json(&text, json) || json->text[0] == '"')
        return false;
    return text.length == 0;
}

static bool read_parameter(tenon_parsing *parsing, tenon_slice *rest, tenon_call *call)
{
    tenon_slice key;
    tenon_slice text;
    if (!tenon_take_through(rest, ">", &key) || !tenon_take_through(rest, "</parameter>", &text))
        return false;
    tenon_take(&text, "\n");
    tenon_take_last(&text, "\n");

    tenon_slice json;
    tenon_append_json_string(&call->arguments, key);
    tenon_bytes_append_string(&call->arguments, ": ");
    if (spells_value(text, &json) &&
        !parsing->is_string(parsing, call->tool, key.text, key.length, json.text, json.length))
        tenon_bytes_append(&call->arguments, json.text, json.length);
    else
        tenon_append_json_string(&call->arguments, text);
    return true;
}

static bool read_function(tenon_parsing *parsing, tenon_slice body, tenon_call *call)
{
    tenon_slice name;
    if (!tenon_take(&body, "<function=") || !tenon_take_through(&body, ">", &name) ||
        !tenon_find_tool(parsing, name, &call->tool))
        return false;
    tenon_bytes_append_string(&call->arguments, "{");
    for (const char *comma = ""; tenon_take_after_space(&body, "<parameter="); comma = ", ") {
        tenon_bytes_append_string(&call->arguments, comma);
        if (!read_parameter(parsing, &body, call))
            return false;
    }
    tenon_bytes_append_string(&call->arguments, "}");
    return tenon_slice_is(body, "</function>");
}

static const tenon_value_syntax syntax = {
    .size = sizeof syntax, .member_open = "<parameter=", .member_middle = ">\n", .member_close = "\n</parameter>\n"};

const tenon_call_tags tenon_xml_calls = {
    .enclosure =
        {.open = "<tool_call>", .close = "</tool_call>", .quote_open = "<parameter=", .quote_close = "</parameter>"},
    .read = read_function,
    .before_name = "<tool_call>\n<function=",
    .after_name = ">\n",
    .after_arguments = "</function>\n</tool_call>",
    .syntax = &syntax,
    .separator = "\n",
};
