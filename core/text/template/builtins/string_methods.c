#include "text/template/builtins/string_methods.h"

#include "text/template/values/access.h"
#include "text/template/values/format.h"
#include "text/template/values/letters.h"
#include "text/template/values/list.h"
#include "text/template/values/print.h"

#define DEFAULT_WIDTH 80
#define MUST_BE_FOUND 4 /* beside enum sides */

struct value string_method_case(struct render *render, const struct call *call)
{
    return letters_in_case(render, print_to_string(render, call->subject), call->variant);
}

struct value string_method_strip(struct render *render, const struct call *call)
{
    return string_strip(render, print_to_string(render, call->subject), call->argument[0], call->variant);
}

static int64_t padding_for(struct render *render, struct value string, int64_t width)
{
    const int64_t length = string_count_characters(render, string);
    return width > length ? width - length : 0;
}

struct value string_method_pad(struct render *render, const struct call *call)
{
    const struct value string = print_to_string(render, call->subject);
    const struct value fill = value_need_string(render, call->argument[1], " ");
    const int64_t width = value_need_integer(render, call->argument[0], DEFAULT_WIDTH);
    const int64_t padding = padding_for(render, string, width);
    int64_t before = call->variant == SIDE_LEFT ? padding : 0;
    if (call->variant == SIDE_BOTH)
        before = padding / 2 + (padding & width & 1);

    struct value padded = value_string("");
    string_append_repeated(render, &padded, fill, before);
    string_append(render, &padded, string);
    string_append_repeated(render, &padded, fill, padding - before);
    return padded;
}

static struct value method_zfill(struct render *render, const struct call *call)
{
    const struct value string = call->subject;
    const uint32_t sign = string.length > 0 && (string.bytes[0] == '-' || string.bytes[0] == '+');
    struct value padded = string_part(string, 0, sign);
    string_append_repeated(render, &padded, value_string("0"),
                           padding_for(render, string, value_need_integer(render, call->argument[0], 0)));
    string_append(render, &padded, string_part(string, sign, string.length));
    return padded;
}

/* Where to search on after a match. An empty piece matches once between any two characters. */
static uint32_t after_match(struct value string, uint32_t found, struct value piece)
{
    if (piece.length > 0)
        return found + piece.length;
    if (found == string.length)
        return STRING_NOT_FOUND;
    string_next(string, &found);
    return found;
}

struct value string_method_replace(struct render *render, const struct call *call)
{
    const struct value string = print_to_string(render, call->subject);
    struct value pieces[2];
    for (int i = 0; i < 2; i++)
        pieces[i] = call->variant ? print_to_string(render, call->argument[i])
                                  : value_need_string(render, call->argument[i], NULL);
    uint64_t left = (uint64_t)value_need_integer(render, call->argument[2], -1);

    struct value out = value_string("");
    uint32_t copied = 0;
    for (uint32_t from = 0; left > 0 && render_ok(render); left--) {
        const uint32_t found = string_find(render, string, from, pieces[0]);
        if (found == STRING_NOT_FOUND)
            break;
        string_append(render, &out, string_part(string, copied, found));
        string_append(render, &out, pieces[1]);
        copied = found + pieces[0].length;
        from = after_match(string, found, pieces[0]);
    }
    string_append(render, &out, string_part(string, copied, string.length));
    return out;
}

struct value string_lines(struct render *render, struct value string, bool keep_ends)
{
    struct value lines = value_of_kind(VALUE_LIST);
    uint32_t start = 0;
    render_spend(render, string.length / 2);
    for (uint32_t offset = 0; offset < string.length && render_ok(render);) {
        const uint32_t end = offset;
        if (!letter_is_line_break(string_next(string, &offset)))
            continue;
        offset += string_has_at(string, end, value_string("\r\n"));
        list_push(render, &lines, string_part(string, start, keep_ends ? offset : end));
        start = offset;
    }
    if (start < string.length)
        list_push(render, &lines, string_part(string, start, string.length));
    return lines;
}

static struct value method_splitlines(struct render *render, const struct call *call)
{
    return string_lines(render, call->subject, value_is_true(call->argument[0]));
}

static uint32_t find_from(struct render *render, struct value string, struct value piece, enum sides side)
{
    return side == SIDE_LEFT ? string_find(render, string, 0, piece) : string_find_last(render, string, piece);
}

/* Takes one word from that side of `*rest`, which starts or ends with it. */
static struct value take_word(struct render *render, struct value *rest, enum sides side)
{
    const struct value whole = *rest;
    uint32_t cut = side == SIDE_LEFT ? 0 : whole.length;
    for (uint32_t next = cut; cut != (side == SIDE_LEFT ? whole.length : 0) && render_spend(render, 1); cut = next) {
        if (letter_is_space(side == SIDE_LEFT ? string_next(whole, &next) : string_previous(whole, &next)))
            break;
    }
    *rest = side == SIDE_LEFT ? string_part(whole, cut, whole.length) : string_part(whole, 0, cut);
    return side == SIDE_LEFT ? string_part(whole, 0, cut) : string_part(whole, cut, whole.length);
}

static struct value split_at_spaces(struct render *render, struct value rest, uint64_t cuts, enum sides side)
{
    struct value words = value_of_kind(VALUE_LIST);
    for (; render_ok(render); cuts--) {
        rest = string_strip(render, rest, value_of_kind(VALUE_NONE), side);
        if (rest.length > 0)
            list_push(render, &words, cuts > 0 ? take_word(render, &rest, side) : rest);
        if (rest.length == 0 || cuts == 0)
            break;
    }
    return words;
}

static struct value split_at(struct render *render, struct value rest, struct value separator, uint64_t cuts,
                             enum sides side)
{
    struct value parts = value_of_kind(VALUE_LIST);
    if (separator.length == 0)
        render_fail(render, TENON_ERR_INVALID, "cannot split at an empty separator");
    for (; cuts > 0 && render_ok(render); cuts--) {
        const uint32_t found = find_from(render, rest, separator, side);
        if (found == STRING_NOT_FOUND)
            break;
        const struct value before = string_part(rest, 0, found);
        const struct value after = string_part(rest, found + separator.length, rest.length);
        list_push(render, &parts, side == SIDE_LEFT ? before : after);
        rest = side == SIDE_LEFT ? after : before;
    }
    list_push(render, &parts, rest);
    return parts;
}

static struct value method_split(struct render *render, const struct call *call)
{
    const uint64_t cuts = (uint64_t)value_need_integer(render, call->argument[1], -1);
    const struct value separator = value_need_string(render, call->argument[0], "");
    const struct value parts = value_is_given(call->argument[0])
                                   ? split_at(render, call->subject, separator, cuts, call->variant)
                                   : split_at_spaces(render, call->subject, cuts, call->variant);
    return call->variant == SIDE_LEFT ? parts : list_reversed(render, parts);
}

static struct value method_partition(struct render *render, const struct call *call)
{
    const struct value string = call->subject;
    const struct value separator = value_need_string(render, call->argument[0], NULL);
    uint32_t start = find_from(render, string, separator, call->variant);
    uint32_t end = start + separator.length;
    if (start == STRING_NOT_FOUND)
        start = end = call->variant == SIDE_LEFT ? string.length : 0;
    struct value parts = list_pair(render, string_part(string, 0, start), string_part(string, start, end));
    list_push(render, &parts, string_part(string, end, string.length));
    return parts;
}

/* The part between the optional start and end, which follow the first argument. */
static struct value searched_part(struct render *render, const struct call *call)
{
    return access_slice(render, call->subject, call->argument[1], call->argument[2], value_of_kind(VALUE_NONE));
}

static struct value method_find(struct render *render, const struct call *call)
{
    const struct value piece = value_need_string(render, call->argument[0], NULL);
    const struct value part = searched_part(render, call);
    const uint32_t found = find_from(render, part, piece, call->variant & SIDE_BOTH);
    if (found != STRING_NOT_FOUND) {
        const uint32_t offset = (uint32_t)(part.bytes - call->subject.bytes) + found;
        return value_integer(string_count_characters(render, string_part(call->subject, 0, offset)));
    }
    if (call->variant & MUST_BE_FOUND)
        return render_fail(render, TENON_ERR_INVALID, "'%.*s' is not in the string", QUOTED(piece));
    return value_integer(-1);
}

static struct value method_count(struct render *render, const struct call *call)
{
    const struct value piece = value_need_string(render, call->argument[0], NULL);
    const struct value part = searched_part(render, call);
    int64_t count = 0;
    for (uint32_t at = 0; render_ok(render) && (at = string_find(render, part, at, piece)) != STRING_NOT_FOUND; count++)
        at = after_match(part, at, piece);
    return value_integer(count);
}

static bool has_affix(struct render *render, struct value string, struct value affix, enum sides side)
{
    affix = value_need_string(render, affix, NULL);
    return affix.length <= string.length && render_spend(render, 1 + affix.length / BYTES_PER_STEP) &&
           string_has_at(string, side == SIDE_LEFT ? 0 : string.length - affix.length, affix);
}

static struct value method_has_affix(struct render *render, const struct call *call)
{
    const struct value part = searched_part(render, call);
    const struct value affixes = call->argument[0];
    if (affixes.kind != VALUE_TUPLE)
        return value_bool(has_affix(render, part, affixes, call->variant));
    bool found = false;
    for (uint32_t i = 0; !found && i < affixes.length && render_spend(render, 1); i++)
        found = has_affix(render, part, affixes.items[i], call->variant);
    return value_bool(found);
}

static struct value method_remove_affix(struct render *render, const struct call *call)
{
    const struct value string = call->subject;
    const uint32_t cut = has_affix(render, string, call->argument[0], call->variant) ? call->argument[0].length : 0;
    return call->variant == SIDE_LEFT ? string_part(string, cut, string.length)
                                      : string_part(string, 0, string.length - cut);
}

static struct value method_join(struct render *render, const struct call *call)
{
    const struct value items = list_from(render, call->argument[0]);
    struct value joined = value_string("");
    for (uint32_t i = 0; i < items.length && render_spend(render, 1); i++) {
        if (i > 0)
            string_append(render, &joined, call->subject);
        string_append(render, &joined, value_need_string(render, items.items[i], NULL));
    }
    return joined;
}

static struct value method_format(struct render *render, const struct call *call)
{
    return format_with_braces(render, call->subject, call->given);
}

static struct value method_is_class(struct render *render, const struct call *call)
{
    return value_bool(letters_are(render, call->subject, call->variant));
}

const struct builtin jinja_string_methods[] = {
    {"strip", string_method_strip, "chars", 0, SIDE_BOTH},
    {"lstrip", string_method_strip, "chars", 0, SIDE_LEFT},
    {"rstrip", string_method_strip, "chars", 0, SIDE_RIGHT},
    {"split", method_split, "sep maxsplit", 0, SIDE_LEFT},
    {"rsplit", method_split, "sep maxsplit", 0, SIDE_RIGHT},
    {"splitlines", method_splitlines, "keepends", 0, 0},
    {"partition", method_partition, "sep", 1, SIDE_LEFT},
    {"rpartition", method_partition, "sep", 1, SIDE_RIGHT},
    {"startswith", method_has_affix, "prefix start end", 1, SIDE_LEFT},
    {"endswith", method_has_affix, "suffix start end", 1, SIDE_RIGHT},
    {"removeprefix", method_remove_affix, "prefix", 1, SIDE_LEFT},
    {"removesuffix", method_remove_affix, "suffix", 1, SIDE_RIGHT},
    {"replace", string_method_replace, "old new count", 2, false},
    {"find", method_find, "sub start end", 1, SIDE_LEFT},
    {"rfind", method_find, "sub start end", 1, SIDE_RIGHT},
    {"index", method_find, "sub start end", 1, SIDE_LEFT | MUST_BE_FOUND},
    {"rindex", method_find, "sub start end", 1, SIDE_RIGHT | MUST_BE_FOUND},
    {"count", method_count, "sub start end", 1, 0},
    {"join", method_join, "iterable", 1, 0},
    {"format", method_format, ANY_ARGUMENTS, 0, 0},
    {"lower", string_method_case, "", 0, CASE_LOWER},
    {"upper", string_method_case, "", 0, CASE_UPPER},
    {"swapcase", string_method_case, "", 0, CASE_SWAPPED},
    {"capitalize", string_method_case, "", 0, CASE_CAPITALIZED},
    {"title", string_method_case, "", 0, CASE_TITLE},
    {"center", string_method_pad, "width fillchar", 1, SIDE_BOTH},
    {"ljust", string_method_pad, "width fillchar", 1, SIDE_RIGHT},
    {"rjust", string_method_pad, "width fillchar", 1, SIDE_LEFT},
    {"zfill", method_zfill, "width", 1, 0},
    {"isspace", method_is_class, "", 0, CLASS_SPACE},
    {"isalpha", method_is_class, "", 0, CLASS_ALPHA},
    {"isdigit", method_is_class, "", 0, CLASS_DIGIT},
    {"isdecimal", method_is_class, "", 0, CLASS_DIGIT},
    {"isalnum", method_is_class, "", 0, CLASS_ALNUM},
    {"isascii", method_is_class, "", 0, CLASS_ASCII},
    {"islower", method_is_class, "", 0, CLASS_LOWER},
    {"isupper", method_is_class, "", 0, CLASS_UPPER},
    {0},
};
