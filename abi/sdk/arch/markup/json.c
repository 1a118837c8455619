#include "sdk/arch/markup/json.h"

#include <string.h>

static bool take_one_of(tenon_slice *rest, const char *bytes)
{
    if (rest->length == 0 || rest->text[0] == '\0' || !strchr(bytes, rest->text[0]))
        return false;
    tenon_take_bytes(rest, 1);
    return true;
}

static bool take_digits(tenon_slice *rest)
{
    const size_t before = rest->length;
    while (take_one_of(rest, "0123456789"))
        continue;
    return rest->length < before;
}

static bool take_number(tenon_slice *rest)
{
    tenon_take(rest, "-");
    if (!tenon_take(rest, "0") && !take_digits(rest))
        return false;
    if (tenon_take(rest, ".") && !take_digits(rest))
        return false;
    if (!take_one_of(rest, "eE"))
        return true;
    take_one_of(rest, "+-");
    return take_digits(rest);
}

static bool take_hex_digits(tenon_slice *rest, int count)
{
    while (count > 0 && take_one_of(rest, "0123456789abcdefABCDEF"))
        count--;
    return count == 0;
}

/* Half of a surrogate pair is no character, and most readers refuse it. */
static bool take_escape(tenon_slice *rest)
{
    if (!tenon_take(rest, "u"))
        return take_one_of(rest, "\"\\/bfnrt");
    if (!take_one_of(rest, "dD"))
        return take_hex_digits(rest, 4);
    if (take_one_of(rest, "01234567"))
        return take_hex_digits(rest, 2);
    return take_one_of(rest, "89abAB") && take_hex_digits(rest, 2) && tenon_take(rest, "\\u") &&
           take_one_of(rest, "dD") && take_one_of(rest, "cdefCDEF") && take_hex_digits(rest, 2);
}

static bool take_rest_of_string(tenon_slice *rest)
{
    while (rest->length > 0) {
        const unsigned char byte = (unsigned char)tenon_take_bytes(rest, 1).text[0];
        if (byte == '"')
            return true;
        if (byte < ' ' || (byte == '\\' && !take_escape(rest)))
            return false;
    }
    return false;
}

static bool take_key(tenon_slice *rest)
{
    return tenon_take_after_space(rest, "\"") && take_rest_of_string(rest) && tenon_take_after_space(rest, ":");
}

static bool take_value(tenon_slice *rest, int depth)
{
    if (tenon_take_after_space(rest, "\""))
        return take_rest_of_string(rest);
    const bool is_object = tenon_take(rest, "{");
    if (!is_object && !tenon_take(rest, "["))
        return tenon_take(rest, "true") || tenon_take(rest, "false") || tenon_take(rest, "null") || take_number(rest);

    const char *close = is_object ? "}" : "]";
    if (depth == TENON_MOST_JSON_DEPTH)
        return false;
    if (tenon_take_after_space(rest, close))
        return true;
    do {
        if ((is_object && !take_key(rest)) || !take_value(rest, depth + 1))
            return false;
    } while (tenon_take_after_space(rest, ","));
    return tenon_take(rest, close);
}

bool tenon_take_json(tenon_slice *rest, tenon_slice *value)
{
    tenon_take_space(rest);
    *value = *rest;
    const bool is_valid = take_value(rest, 0);
    value->length -= rest->length;
    return is_valid;
}

bool tenon_is_json_object(tenon_slice text)
{
    tenon_slice value;
    return tenon_take_json(&text, &value) && value.text[0] == '{' && tenon_slice_trimmed(text).length == 0;
}

const char *tenon_take_python_constant(tenon_slice *rest)
{
    if (tenon_take(rest, "True"))
        return "true";
    if (tenon_take(rest, "False"))
        return "false";
    return tenon_take(rest, "None") ? "null" : NULL;
}

void tenon_append_json_string(tenon_bytes *json, tenon_slice text)
{
    static const char escaped[] = "\"\\\n\r\t";
    static const char letters[] = "\"\\nrt";
    tenon_bytes_append_string(json, "\"");
    for (size_t i = 0; i < text.length; i++) {
        const unsigned char byte = (unsigned char)text.text[i];
        const char *known = memchr(escaped, byte, sizeof escaped - 1);
        if (known)
            tenon_bytes_print(json, "\\%c", letters[known - escaped]);
        else if (byte < ' ')
            tenon_bytes_print(json, "\\u%04x", byte);
        else
            tenon_bytes_append(json, &byte, 1);
    }
    tenon_bytes_append_string(json, "\"");
}
