/* Calls that are one JSON object, with the tool's name and its arguments in any order. */
#include "sdk/arch/markup/json.h"
#include "sdk/arch/markup/tags.h"

/* Leaves the arguments empty if there are none. Other members, such as "type" and "id", are skipped. */
static bool read_object(const tenon_parsing *parsing, tenon_slice body, tenon_call *call)
{
    tenon_slice name = {"", 0};
    tenon_slice arguments = {"", 0};
    if (!tenon_take(&body, "{"))
        return false;
    do {
        tenon_slice key;
        tenon_slice value;
        if (!tenon_take_json(&body, &key) || key.text[0] != '"' || !tenon_take_after_space(&body, ":") ||
            !tenon_take_json(&body, &value))
            return false;
        if (tenon_slice_is(key, "\"name\""))
            name = value;
        else if (tenon_slice_is(key, "\"arguments\"") || tenon_slice_is(key, "\"parameters\""))
            arguments = value;
    } while (tenon_take_after_space(&body, ","));

    if (!tenon_slice_is(body, "}") || (arguments.length > 0 && arguments.text[0] != '{'))
        return false;
    tenon_bytes_append(&call->arguments, arguments.text, arguments.length);
    return tenon_take(&name, "\"") && tenon_take_last(&name, "\"") && tenon_find_tool(parsing, name, &call->tool);
}

static bool read_tagged(tenon_parsing *parsing, tenon_slice body, tenon_call *call)
{
    if (!read_object(parsing, body, call))
        return false;
    if (call->arguments.length == 0)
        tenon_bytes_append_string(&call->arguments, "{}");
    return true;
}

/* With no tags to go by, an object that only has a name is more likely an answer. */
static bool read_bare(tenon_parsing *parsing, tenon_slice body, tenon_call *call)
{
    return read_object(parsing, body, call) && call->arguments.length > 0;
}

const tenon_call_tags tenon_json_calls = {
    .enclosure = {.open = "<tool_call>", .close = "</tool_call>"},
    .read = read_tagged,
    .before_name = "<tool_call>\n{\"name\": \"",
    .after_name = "\", \"arguments\": ",
    .after_arguments = "}\n</tool_call>",
    .separator = "\n",
};

const tenon_call_tags tenon_bare_calls = {
    .enclosure = {.open = "<|python_tag|>"},
    .read = read_bare,
    .before_name = "{\"name\": \"",
    .after_name = "\", \"parameters\": ",
    .after_arguments = "}",
};
