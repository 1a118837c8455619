/* Gemma 4's reasoning and calls. A call is call:NAME{key:value,…}: JSON with bare keys and a quote of its own. */
#include "parser.h"

#include "sdk/arch/markup/json.h"
#include "sdk/arch/markup/tags.h"

#define QUOTE "<|\"|>"

static bool copy_value(tenon_slice *rest, tenon_bytes *json, int depth);

static bool copy_scalar(tenon_slice *rest, tenon_bytes *json)
{
    tenon_slice text;
    if (tenon_take(rest, QUOTE)) {
        if (!tenon_take_through(rest, QUOTE, &text))
            return false;
        tenon_append_json_string(json, text);
        return true;
    }
    const char *constant = tenon_take_python_constant(rest);
    if (constant)
        return tenon_bytes_append_string(json, constant);
    return tenon_take_json(rest, &text) && tenon_bytes_append(json, text.text, text.length);
}

static bool starts_value(tenon_slice rest)
{
    static const char *const starts[] = {QUOTE, "\"", "{", "[", "-", "true", "false", "null"};
    tenon_take_space(&rest);
    for (size_t i = 0; i < TENON_COUNT(starts); i++) {
        if (tenon_take(&rest, starts[i]))
            return true;
    }
    return tenon_take_python_constant(&rest) || (rest.length > 0 && rest.text[0] >= '0' && rest.text[0] <= '9');
}

/* A bare key may have colons in it, as "xml:lang" does. It ends at the one before a value. */
static bool copy_key(tenon_slice *rest, tenon_bytes *json)
{
    tenon_take_space(rest);
    tenon_slice key = *rest;
    if (tenon_take(&key, QUOTE) || tenon_take(&key, "\""))
        return copy_scalar(rest, json) && tenon_take_after_space(rest, ":");
    do {
        if (!tenon_take_through(rest, ":", NULL))
            return false;
    } while (!starts_value(*rest));
    key.length -= rest->length + 1;
    tenon_append_json_string(json, tenon_slice_trimmed(key));
    return !tenon_slice_has(key, ",") && !tenon_slice_has(key, QUOTE);
}

static bool copy_items(tenon_slice *rest, tenon_bytes *json, bool has_keys, int depth)
{
    do {
        if (has_keys && !(copy_key(rest, json) && tenon_bytes_append_string(json, ": ")))
            return false;
        if (!copy_value(rest, json, depth))
            return false;
    } while (tenon_take_after_space(rest, ",") && tenon_bytes_append_string(json, ", "));
    return true;
}

static bool copy_value(tenon_slice *rest, tenon_bytes *json, int depth)
{
    const bool is_object = tenon_take_after_space(rest, "{");
    if (!is_object && !tenon_take(rest, "["))
        return copy_scalar(rest, json);
    if (depth == TENON_MOST_JSON_DEPTH)
        return false;
    const char *close = is_object ? "}" : "]";
    tenon_bytes_append_string(json, is_object ? "{" : "[");
    if (!tenon_take_after_space(rest, close) &&
        !(copy_items(rest, json, is_object, depth + 1) && tenon_take(rest, close)))
        return false;
    return tenon_bytes_append_string(json, close);
}

static bool read_call(tenon_parsing *parsing, tenon_slice body, tenon_call *call)
{
    if (!tenon_take(&body, "call:"))
        return false;
    tenon_slice name;
    tenon_slice after_name = body;
    if (!tenon_take_through(&after_name, "{", &name) ||
        !tenon_find_tool(parsing, tenon_slice_trimmed(name), &call->tool))
        return false;
    tenon_take_bytes(&body, name.length);
    return copy_value(&body, &call->arguments, 0) && body.length == 0;
}

static const void *open_tags(tenon_source *source)
{
    static const tenon_reasoning_tags thought = {
        .open = "<|channel>thought", .close = "<channel|>", .gap = "", .requested = "<|think|>"};
    static const tenon_value_syntax syntax = {.size = sizeof syntax,
                                              .flags = TENON_SYNTAX_BARE_KEYS | TENON_SYNTAX_SORTED_KEYS |
                                                       TENON_SYNTAX_COMPACT,
                                              .string_quote = QUOTE};
    static const tenon_call_tags calls = {
        .enclosure = {.open = "<|tool_call>", .close = "<tool_call|>", .quote_open = QUOTE, .quote_close = QUOTE},
        .read = read_call,
        .before_name = "<|tool_call>call:",
        .after_name = "",
        .after_arguments = "<tool_call|>",
        .syntax = &syntax,
        .separator = "",
    };
    static const tenon_tags tags = {.reasoning = &thought, .calls = &calls};
    (void)source;
    return &tags;
}

const tenon_parser parser = TENON_TAG_PARSER(open_tags);
